#include "methods/memory/sampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <vector>

namespace longtau::memory {
namespace {

constexpr int steps = 100;  // of H, between 0 and 1
constexpr int octaves = 7;  // scales 1 to 64; beyond them the bias is below 0.01

using Biases = std::array<double, octaves>;

/// The covariance of halve(x), from that of x.
std::vector<double> halved(const std::vector<double>& covariance) {
  constexpr std::array weights{1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0};
  std::vector<double> result((covariance.size() - 2) / 2);
  for (int lag = 0; lag < std::ssize(result); ++lag) {
    for (int i = -3; i <= 3; ++i) result[lag] += weights[i + 3] / 64 * covariance[std::abs(2 * lag + i)];
  }
  return result;
}

Biases biases_of(double hurst, bool summed) {
  // Differences of fractional Brownian motion behave as if its covariance were -|lag|^(2H).
  const auto power = [&](int lag) { return std::pow(std::abs(lag), 2 * hurst); };
  std::vector<double> covariance(6 << octaves);
  for (int lag = 0; lag < std::ssize(covariance); ++lag) {
    covariance[lag] = summed ? -power(lag) : power(lag - 1) - 2 * power(lag) + power(lag + 1);
  }
  const auto energy = [&] { return 6 * covariance[0] - 8 * covariance[1] + 2 * covariance[2]; };
  Biases biases{};
  for (double& bias : biases) {
    const double fine = energy();
    covariance = halved(covariance);
    bias = 1 + std::log2(energy() / fine) / 2 - (summed ? 1 + hurst : hurst);
  }
  return biases;
}

}  // namespace

double sampling_bias(double exponent, bool summed, double scale) {
  static const auto table = [] {
    std::array<std::array<Biases, steps>, 2> all{};
    for (int step = 1; step < steps; ++step) {
      for (const bool walk : {false, true}) all[walk][step] = biases_of(static_cast<double>(step) / steps, walk);
    }
    return all;
  }();
  const int octave = std::ilogb(scale);
  if (octave >= octaves || exponent < -0.1) return 0;
  return table[summed][std::lround(steps * std::clamp(summed ? exponent - 1 : exponent, 0.05, 0.99))][octave];
}

}  // namespace longtau::memory

#include "methods/likelihood/cycles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

#include "methods/likelihood/window.hpp"
#include "numerics/linear.hpp"
#include "numerics/regression.hpp"

namespace longtau::likelihood {
namespace {

using std::numbers::pi;

constexpr std::size_t most_cycles = 24;
/// A line is compared with up to this many frequencies on each side, beyond the two that it spills into.
constexpr std::size_t most_neighbours = 32;
constexpr std::size_t spill = 2;
/// A slower cycle has too few frequencies below it to be told from a steep spectrum.
constexpr std::size_t fewest_repeats = 6;
/// The chance of a false line at the j-th frequency is this over j, which adds up to a thousandth.
constexpr double false_line = 1e-4;
constexpr double doubtful_line = 0.1;
/// The chance below which a harmonic counts.
constexpr double weak_harmonic = 0.01;
/// A line this strong, against the mean of the four slowest waves about it, is in one noise of H = 0.9 in a thousand.
constexpr double strong_trend = 100;

double median(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + std::ssize(copy) / 2;
  std::ranges::nth_element(copy, middle);
  return *middle;
}

/// The probability that a smooth spectrum gives the j-th frequency so much power over its neighbours.
double chance_of(std::span<const double> power, std::size_t j) {
  if (j >= power.size()) return 1;
  const std::size_t below = std::min(most_neighbours, std::max<std::size_t>(3, j / 2));
  const std::size_t above = std::min(below, power.size() - std::min(power.size(), j + spill + 1));
  double level = median(power.subspan(j - spill - below, below));
  if (above > 0) level = std::max(level, median(power.subspan(j + spill + 1, above)));
  // The median of 2k exponential variables is about as precise as the mean of k, and ln 2 times as large.
  const double k = static_cast<double>(below + above) / 2;
  return std::pow(1 + power[j] * std::numbers::ln2 / level / k, -k);
}

/// The index of the strongest line, or 0. One that is doubtful by itself may be borne out by its next two harmonics.
std::size_t strongest_line(std::span<const double> power) {
  std::size_t best = 0;
  for (std::size_t j = fewest_repeats; j < power.size(); ++j) {
    if (best > 0 && power[j] <= power[best]) continue;
    // Most frequencies fail this quick test. A line passes it unless two more lines are as near.
    const std::size_t reach = std::min<std::size_t>(j - spill - 1, 8);
    const auto is_low = [&](double other) { return 12 * other < power[j]; };
    if (std::ranges::count_if(power.subspan(j - spill - reach, reach), is_low) + 2 < static_cast<int>(reach)) continue;
    double chance = chance_of(power, j) * static_cast<double>(j);
    if (!(chance < doubtful_line)) continue;
    for (const std::size_t at : {2 * j, 3 * j})
      chance *= std::min({weak_harmonic, chance_of(power, at - 1), chance_of(power, at), chance_of(power, at + 1)}) /
                weak_harmonic;
    if (chance < false_line) best = j;
  }
  return best;
}

/// Calls `visit(t, cos(omega t), sin(omega t))` for each known sample.
template <class Visit>
void along(std::span<const double> values, double omega, Visit visit) {
  const double turn_cos = std::cos(omega), turn_sin = std::sin(omega);
  double c = 1, s = 0;
  for (std::size_t t = 0; t < values.size(); ++t) {
    if (!std::isnan(values[t])) visit(t, c, s);
    c = c * turn_cos - std::exchange(s, s * turn_cos + c * turn_sin) * turn_sin;
  }
}

/// The least squares of a constant, a sinusoid, and the same sinusoid times the time from the middle over the length.
std::vector<double> fit_sinusoid(std::span<const double> values, double omega) {
  constexpr std::size_t size = 5;
  std::array<double, size * size> normal{};
  std::array<double, size> right{};
  const auto length = static_cast<double>(values.size());
  along(values, omega, [&](std::size_t t, double c, double s) {
    const double time = static_cast<double>(t) / length - 0.5;
    const std::array<double, size> terms{c, s, time * c, time * s, 1};
    for (std::size_t i = 0; i < size; ++i) {
      right[i] += terms[i] * values[t];
      for (std::size_t j = 0; j < size; ++j) normal[i * size + j] += terms[i] * terms[j];
    }
  });
  return least_squares(normal, right);
}

/// Returns the frequency, which Newton's method refines: a phase that drifts in time is an error of frequency.
double subtract_sinusoid(std::span<double> values, double omega) {
  const auto length = static_cast<double>(values.size());
  std::vector<double> fit = fit_sinusoid(values, omega);
  for (int round = 0; round < 4; ++round) {
    const double drift = (fit[2] * fit[1] - fit[3] * fit[0]) / (fit[0] * fit[0] + fit[1] * fit[1]);
    if (!(std::abs(drift) > 1e-3)) break;
    omega += std::clamp(drift, -pi, pi) / length;
    fit = fit_sinusoid(values, omega);
  }
  along(values, omega, [&](std::size_t t, double c, double s) {
    values[t] -= fit[0] * c + fit[1] * s + (static_cast<double>(t) / length - 0.5) * (fit[2] * c + fit[3] * s);
  });
  return omega;
}

}  // namespace

std::vector<double> remove_cycles(Noise& noise) {
  const Window window(noise, true);
  const double spacing = 2 * pi / static_cast<double>(window.weights().size());
  std::vector<double> periods, power(window.weights().size() / 2 + 1);
  std::size_t taken = 0;
  const auto measure = [&] {
    std::ranges::transform(window.transform(noise.values), power.begin(), [](auto z) { return std::norm(z); });
  };
  const auto take_out = [&](double omega) {
    omega = subtract_sinusoid(noise.values, omega);
    average_over(noise.bridges, noise.values);
    const auto same = [&](double period) { return std::abs(2 * pi / period - omega) < spill * spacing; };
    if (std::ranges::none_of(periods, same)) periods.push_back(2 * pi / omega);
    ++taken;
    measure();
    return omega;
  };
  measure();
  for (std::size_t line = 0; taken < most_cycles && (line = strongest_line(power)) > 0;) {
    const double omega = take_out(spacing * static_cast<double>(line));
    // Its harmonics are sought in known places, until three in a row are not there.
    for (double multiple = 2, last = 1; multiple <= last + 3 && multiple * omega < pi && taken < most_cycles;
         ++multiple) {
      const auto at = static_cast<std::size_t>(std::max(std::round(multiple * omega / spacing), 1.0 * fewest_repeats));
      if (chance_of(power, at) < weak_harmonic) take_out((last = multiple) * omega);
    }
  }
  return periods;
}

bool remove_trend(Noise& noise) {
  constexpr std::size_t blocks = 32, waves = 4;
  std::vector<double> times, means;
  const std::size_t length = noise.values.size();
  for (std::size_t block = 0; block < blocks; ++block) {
    double sum = 0, time = 0, count = 0;
    for (std::size_t t = block * length / blocks; t < (block + 1) * length / blocks; ++t) {
      if (std::isnan(noise.values[t])) continue;
      sum += noise.values[t];
      time += static_cast<double>(t);
      ++count;
    }
    if (count == 0) continue;
    times.push_back(time / count);
    means.push_back(sum / count);
  }
  if (times.size() < blocks / 2) return false;
  const Line line = fit_line(times, means);
  const auto count = static_cast<double>(times.size());
  double slow = 0;
  for (std::size_t wave = 1; wave <= waves; ++wave) {
    std::complex<double> sum;
    for (std::size_t i = 0; i < times.size(); ++i) {
      sum += (means[i] - line(times[i])) * std::polar(1.0, 2 * pi * static_cast<double>(wave * i) / count);
    }
    slow += std::norm(sum) / count / waves;
  }
  if (!(count * std::pow(line.slope * static_cast<double>(length), 2) / 12 > strong_trend * slow)) return false;
  for (std::size_t t = 0; t < length; ++t) noise.values[t] -= line(static_cast<double>(t));
  return true;
}

}  // namespace longtau::likelihood

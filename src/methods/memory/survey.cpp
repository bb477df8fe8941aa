#include "methods/memory/survey.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "methods/memory/interior.hpp"

namespace longtau::memory {
namespace {

constexpr std::size_t fewest_samples = 14;    // of the coarsest smoothed series
constexpr std::size_t ranked_samples = 4096;  // the series is smoothed to at most this many before it is ranked

/// The mean is taken out so that a missing increment, which adds nothing, leaves no step behind.
std::vector<double> running_sum(std::span<const double> increments) {
  double total = 0, count = 0;
  for (const double x : increments) {
    if (std::isnan(x)) continue;
    total += x;
    ++count;
  }
  const double mean = total / count;
  std::vector<double> values(increments.begin(), increments.end());
  double sum = 0;
  for (double& x : values) {
    if (!std::isnan(x)) x = sum += x - mean;
  }
  return values;
}

/// Equal values share their mean rank, and NaN stays NaN.
std::vector<double> ranks_of(std::span<const double> series) {
  std::vector<double> sorted;
  std::ranges::copy_if(series, std::back_inserter(sorted), [](double x) { return !std::isnan(x); });
  std::ranges::sort(sorted);
  std::vector<double> ranks(series.begin(), series.end());
  for (double& x : ranks) {
    if (std::isnan(x)) continue;
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), x);
    x = static_cast<double>((first - sorted.begin()) + (last - sorted.begin()));
  }
  return ranks;
}

std::vector<Octave> ranked_octaves(std::span<const double> smoothed, double scale) {
  std::vector<Octave> octaves;
  const double finest = 8 * scale;  // by which the bias of sampling has died away
  for (auto ranks = ranks_of(smoothed); ranks.size() >= fewest_samples; ranks = halve(ranks), scale *= 2) {
    if (scale >= finest) octaves.push_back(plain_octave(ranks, scale));
  }
  return octaves;
}

}  // namespace

Survey survey(std::span<const double> samples, Reading reading) {
  Survey result{.walk = reading != Reading::series, .whole = reading != Reading::increments};
  double largest = 0;
  std::size_t known = 0;
  for (const double x : samples) {
    if (std::isnan(x)) continue;
    ++known;
    largest = std::max(largest, std::abs(x));
    result.whole = result.whole && x == std::nearbyint(x);
  }
  result.known = static_cast<double>(known);
  if (largest == 0) return result;

  auto smoothed = reading == Reading::increments ? halve(running_sum(samples)) : halve(samples);
  // Fourth powers are taken later, which the user's units must not overflow. A power of two changes no digit.
  const int magnitude = result.whole && largest < 0x1p53 ? 0 : std::ilogb(largest);
  const double unit = std::ldexp(1, -std::max(magnitude, -1000));
  for (double& x : smoothed) x *= unit;
  const double round_off = 1e-14 * largest * unit;

  for (double scale = 2; smoothed.size() >= fewest_samples; smoothed = halve(smoothed), scale *= 2) {
    if (result.ranked.empty() && smoothed.size() <= ranked_samples) result.ranked = ranked_octaves(smoothed, scale);
    const Octave plain = plain_octave(smoothed, scale);
    if (plain.count > 0 && std::sqrt(plain.energy) > round_off) {
      result.plain.push_back(plain);
      result.interior.push_back(interior_octave(smoothed, scale, result.whole));
    }
  }
  return result;
}

}  // namespace longtau::memory

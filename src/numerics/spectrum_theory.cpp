#include "numerics/spectrum_theory.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "numerics/aliases.hpp"

namespace longtau {
namespace {

using std::numbers::pi;

/// Fractional noise has the slope 1 - 2 H. Aliasing is taken at the nearest H from here to 1, since it grows without
/// bound towards H = 0, and it fades out over `fade` in H beyond 0 and 1.
constexpr double lowest_hurst = 0.035;
constexpr double fade = 0.5;
/// The squared correlations of an ordinate under Hann's window with all those of its own segment, and with all those of
/// a segment that overlaps it by half.
constexpr double within_segment = 35.0 / 18;
constexpr double across_segments = 1.0 / 12;
/// Bands further apart than this do not covary.
constexpr std::size_t band_reach = 3;

}  // namespace

double band_departure(const SpectrumPlan& plan, std::size_t band, double slope, bool walk) {
  const SpectrumPlan::Band& own = plan.bands[band];
  const double f = own.frequency;
  const double hurst = ((walk ? -1 : 1) - slope) / 2;
  const double power = 1 + 2 * std::clamp(hurst, lowest_hurst, 1.0);
  const double averaging = walk ? 0 : 2 * std::log(std::sin(pi * f) / (pi * f));
  const double sampling = averaging + std::log1p(std::pow(f, power) * Aliases(power)(f));
  const double presence = std::clamp(1 - std::max(-hurst, hurst - 1) / fade, 0.0, 1.0);

  // The window spreads an ordinate with a variance of 1/3, and the band's frequency is a geometric mean.
  const double centre = static_cast<double>(own.first + own.last) / 2;
  const auto width = static_cast<double>(own.last + 1 - own.first);
  const double bounded = std::clamp(slope, -3.0, 3.0);
  const double spreading = bounded * (bounded - 1) / 6 + bounded * bounded * (width * width - 1) / 24;
  return presence * sampling + spreading / (centre * centre);
}

double steepest_slope(bool walk) { return (walk ? -1 : 1) - 2 * lowest_hurst; }

double short_memory_density(double frequency, std::span<const double> autocovariance) {
  // Clenshaw's recurrence for a sum of cosines.
  const double cosine = std::cos(2 * pi * frequency);
  double next = 0;
  double after = 0;
  for (std::size_t lag = autocovariance.size(); lag > 1; --lag)
    after = std::exchange(next, 2 * autocovariance[lag - 1] + 2 * cosine * next - after);
  return autocovariance.empty() ? 0 : 2 * (autocovariance[0] + cosine * next - after);
}

BandCovariance::BandCovariance(const SpectrumPlan& plan, std::span<const double> segments, double stretches) {
  filters_.reserve(plan.bands.size());
  for (const SpectrumPlan::Band& band : plan.bands) {
    const SpectrumPlan::Tier& tier = plan.tiers[band.tier];
    const double count = segments[band.tier];
    const double overlaps = tier.hop < tier.length ? std::max(count - stretches, 0.0) : 0;
    const double duration = tier.duration();
    const auto width = static_cast<double>(band.last + 1 - band.first);
    const double window = within_segment * within_segment / (4 * pi);
    // The ordinates at 0 and at half the sampling rate are real, and so have half the degrees of freedom.
    const double freedom = plan.sides(band) / 2;
    filters_.push_back(
        {static_cast<double>(band.first + band.last) / 2 / duration,
         (window + (width * width - 1) / 12) / (duration * duration),
         freedom * duration * count * count / (within_segment * count + 2 * across_segments * overlaps)});
  }
}

double BandCovariance::covariance(const Filter& a, const Filter& b) {
  const double variance = a.variance + b.variance;
  const double distance = a.centre - b.centre;
  return std::exp(-distance * distance / (2 * variance)) / std::sqrt(2 * pi * variance * a.samples * b.samples);
}

std::vector<double> BandCovariance::variances() const {
  std::vector<double> result(filters_.size());
  std::ranges::transform(filters_, result.begin(), [](const Filter& filter) { return covariance(filter, filter); });
  return result;
}

double BandCovariance::variance(std::span<const double> weights) const {
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t j = i - std::min(i, band_reach); j <= i && weights[i] != 0; ++j) {
      if (weights[j] != 0) sum += (j < i ? 2 : 1) * weights[i] * weights[j] * covariance(filters_[i], filters_[j]);
    }
  }
  return sum;
}

}  // namespace longtau

/// What the bands of a spectrum are expected to be for fractional noise, and how they scatter for any Gaussian series.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "numerics/spectrum.hpp"

namespace longtau {

/// The logarithm of a band's expected density over the pure power law of `slope`: what sampling and the window do to
/// fractional noise, or to fractional motion if `walk`. The first fades out beyond the slopes that these can have.
double band_departure(const SpectrumPlan& plan, std::size_t band, double slope, bool walk);

/// The highest slope that is taken for that of fractional noise or motion.
double steepest_slope(bool walk);

/// The one-sided density at `frequency` of a noise whose autocovariance is 0 beyond the few lags that are given.
double short_memory_density(double frequency, std::span<const double> autocovariance);

/// Of the logarithms of the densities.
class BandCovariance {
 public:
  /// `segments` are those of each tier, which lie in so many unbroken `stretches`.
  BandCovariance(const SpectrumPlan& plan, std::span<const double> segments, double stretches);

  std::vector<double> variances() const;
  /// Of the sum of `weights` times the logarithms.
  double variance(std::span<const double> weights) const;

 private:
  /// A band as a Gaussian filter over frequency.
  struct Filter {
    double centre;
    double variance;
    double samples;  ///< that it has in effect averaged over
  };
  static double covariance(const Filter& a, const Filter& b);

  std::vector<Filter> filters_;
};

}  // namespace longtau

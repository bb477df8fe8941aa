/// Whole series in which NaN marks a missing sample.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace longtau {

/// The first of the longest runs without a gap.
std::span<const double> longest_stretch(std::span<const double> series);

/// Of the samples that are known.
struct Spread {
  std::size_t count = 0;
  double mean = 0;
  double range = 0;

  /// A sample without offset or unit, so that its powers neither cancel nor underflow.
  double operator()(double x) const { return (x - mean) / range; }
};

/// Throws Failure, calling the series `what`, if fewer than `least` samples are known or if they are all the same.
Spread spread_of(std::span<const double> series, std::size_t least, std::string_view what = "the series");

}  // namespace longtau

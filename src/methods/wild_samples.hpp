/// A few samples that stand far out from their neighbours, as faults of an instrument do.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace longtau {

struct WildRule {
  /// How far a sample must lie from the median of the 11 around it, in typical steps between samples. For white noise
  /// the default is nine standard deviations, which no normal sample reaches.
  double threshold = 8;
  /// Those that continue the tail of the other samples are not wild. Leaving them out would bias a heavy-tailed series,
  /// since only the peaks that stand alone are found.
  bool spares_tail = true;
  /// More than this share of the known samples, and more than three, are no accident but the law of the series.
  double greatest_share = 0.02;
};

/// The places of the wild samples, rising; none if there are too many. NaN marks a missing sample.
///
/// The typical step is that of the whole series or of the neighbourhood, whichever is larger. So a level shift, a burst
/// of volatility, the peak of a cascade and the events of a series that is mostly zero are not wild.
std::vector<std::size_t> find_wild_samples(std::span<const double> series, WildRule rule = {});

/// Turns them into NaN, and returns how many they were.
std::size_t drop_wild_samples(std::span<double> series, WildRule rule = {});

}  // namespace longtau

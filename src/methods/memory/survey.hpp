/// Everything that the verdict rests on, gathered in a few passes over the series.
#pragma once

#include <span>
#include <vector>

#include "methods/memory/octave.hpp"

namespace longtau::memory {

/// How a series is to be read. The increments of a walk are summed first, so all exponents are those of its values.
enum class Reading { series, walk, increments };

struct Survey {
  bool walk = false;
  bool whole = false;  ///< every sample is a whole number
  double known = 0;    ///< samples that are not missing
  /// Each list runs from fine to coarse, and is empty if the series is too short, constant or a straight line.
  std::vector<Octave> plain;     ///< of the whole series
  std::vector<Octave> interior;  ///< at the same scales, where the series moves freely
  std::vector<Octave> ranked;    ///< of its ranks, which bursts cannot dominate; at long scales only
};

/// NaN marks a missing sample.
Survey survey(std::span<const double> samples, Reading reading);

}  // namespace longtau::memory

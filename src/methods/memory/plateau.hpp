/// Runs of octaves that share one exponent.
#pragma once

#include <span>

#include "longtau/fields.hpp"
#include "methods/memory/octave.hpp"

namespace longtau::memory {

/// The fractional Gaussian noise, or the fractional Brownian motion, that fits some octaves best.
struct Plateau {
  std::span<const Octave> octaves;
  double exponent = not_a_number;
  double error = infinity;
  bool summed = false;  ///< a walk, not a noise

  Plateau() = default;
  explicit Plateau(std::span<const Octave> members);

  /// The exponent without memory for such a series.
  double neutral() const { return summed ? 1.5 : 0.5; }
  /// H - 1/2 of the noise that makes, or drives, the series.
  double departure() const { return exponent - neutral(); }
  /// Standard errors between the exponent and `value`, after an allowance for the bias of the method.
  double distance(double value) const;
  /// The sum of Octave::misfit().
  double misfit(double slack = 0) const;
  double unevenness() const;
  Interval scales() const;
};

/// Those of `octaves` whose scale lies in [from, to].
std::span<const Octave> between(std::span<const Octave> octaves, double from, double to = infinity);

/// The longest run that ends with the last of `octaves` and whose exponents agree. If finer octaves disagree, what
/// disturbs them also reaches the first one that seems to agree, so that one is left out too.
Plateau last_plateau(std::span<const Octave> octaves);

}  // namespace longtau::memory

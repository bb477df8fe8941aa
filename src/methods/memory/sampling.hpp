/// What sampling in discrete time does to the exponent of an exact power law.
#pragma once

namespace longtau::memory {

/// The expected Octave::exponent at `scale`, less `exponent`, for fractional Gaussian noise (`exponent` = H) or, if
/// `summed`, its running sum (1 + H). It is negative, and falls off like scale^-(1 + 2H). H is taken to lie in [0.05,
/// 0.99]; a clearly negative exponent belongs to neither family, and has none.
double sampling_bias(double exponent, bool summed, double scale);

}  // namespace longtau::memory

/// Spectra with two parameters, fitted to the exponents of some octaves.
#pragma once

#include <span>

#include "methods/memory/octave.hpp"

namespace longtau::memory {

struct FiniteRangeFit {
  double misfit = 0;  ///< the sum of Octave::misfit()
  double time = 0;    ///< in samples, beyond which nothing is remembered
};

/// The spectrum (1 + (w S)^2)/(1 + (w T)^2), over w^2 if `summed`. It is that of a linear diffusion, of random level
/// shifts and of regime switching, each seen through any amount of white noise, and of every ARMA(1, 1) process with
/// positive roots. Nothing in it has long memory.
FiniteRangeFit fit_finite_range(std::span<const Octave> octaves, bool summed);

/// The least misfit of long memory seen through white noise: 1 + (w T)^(1 - 2H) with H in [1/2, 1], over w^2 if
/// `summed`.
double noisy_memory_misfit(std::span<const Octave> octaves, bool summed);

}  // namespace longtau::memory

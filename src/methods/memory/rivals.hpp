/// Long memory against relaxations and level shifts, by the likelihood of the spectrum.
#pragma once

#include "methods/likelihood/band_spectrum.hpp"

namespace longtau::memory {

/// Of each account without long memory; NaN where it could not be tested.
struct RivalPvalues {
  double one_relaxation = not_a_number;
  double two_relaxations = not_a_number;
  double level_shifts = not_a_number;
  double diffusion = not_a_number;
};

struct SpectralEvidence {
  enum class Finding {
    long_memory,      ///< it fits, and the rivals are rejected
    short_memory,     ///< a rival with short times fits, and long memory is excluded
    slow_relaxation,  ///< the same for a rival whose spectrum still rises at the longest periods
    either,           ///< long memory fits, and so does a rival
    weak,             ///< H is not clearly other than 1/2, nor clearly near it
    neither,          ///< no account fits
  };

  Finding finding = Finding::neither;
  RivalPvalues pvalues;
  double hurst = not_a_number;  ///< of the fractional noise that makes or drives the series, if a spectrum with it fits
  double error = not_a_number;
  bool departs = false;        ///< that spectrum fits, and its H is clearly not 1/2
  bool slow = false;           ///< that spectrum has a time that is not short
  double shortest_period = 2;  ///< of those that were fitted, in samples
};

/// What is known of a series besides its spectrum.
struct Traits {
  bool walk = false;
  bool jumps = false;  ///< its slow part moves in a few jumps, and its fast part evenly
  bool noisy = false;  ///< white noise is to be expected, from coarse rounding or from heavy tails
};

SpectralEvidence weigh_spectrum(const likelihood::BandSpectrum& spectrum, Traits traits);

}  // namespace longtau::memory

/// Spectra made of relaxations, with or without long memory under them, and their fits.
///
/// Each is a base times a ratio of factors 1 + (T omega)^2, in discrete time. The factors below the line are poles and
/// those above are zeros. A pole and a zero are one relaxation seen through white noise, and a lone pole is an AR(1).
/// A time T may exceed the series, so that a pole sums it and a zero takes its differences. Two of the poles may
/// ring, as those of an AR(2) can: their times are then complex conjugates.
#pragma once

#include <cstddef>
#include <vector>

#include "methods/likelihood/spectral_fit.hpp"

namespace longtau::memory {

enum class Base { white, fgn, fbm, arfima };

/// A model fitted to a series. Its parameters are H, which is held at 1/2 on a white base, and then the logarithms of
/// the times: a pole, a zero, a pole and so on. The first two poles ring if the first is the larger: the mean of the
/// two is then the logarithm of their modulus, and the difference sets their angle.
struct FittedSpectrum {
  likelihood::SpectralModel model;
  likelihood::SpectralFit fit;
  std::size_t factors = 0;

  double hurst() const { return fit.parameters[0]; }
  double deviance() const { return fit.deviance; }
  /// Of a factor, counted from 1.
  double log_time(std::size_t factor) const;
  /// The spectrum at a period, in samples.
  double at(double period) const;
};

/// Fits of ever more factors, each of which sets out from those before it.
class RelaxationFits {
 public:
  /// `guide`, if given, is another such sequence whose fits are tried as starts too. Both arguments must outlive it.
  RelaxationFits(const likelihood::SpectralLikelihood& likelihood, double length, Base base, Interval hurst,
                 RelaxationFits* guide = nullptr);

  /// The best fit with this many factors.
  FittedSpectrum with(std::size_t factors);
  /// The best with three factors, of which the second pole has at least this time.
  FittedSpectrum with_slow_pole(double time);

 private:
  likelihood::SpectralModel model_with(std::size_t factors);

  const likelihood::SpectralLikelihood& likelihood_;
  Interval log_times_;
  Base base_;
  Interval hurst_;
  RelaxationFits* guide_;
  std::vector<FittedSpectrum> fits_;
};

/// A `base` with memory plus white noise on the values or on the positions of a
/// `walk`. The noise has at most `loudest` times the power of the rest at a period of 2 pi samples.
FittedSpectrum fit_memory_in_noise(const likelihood::SpectralLikelihood& likelihood, Base base, Interval hurst,
                                   bool walk, double loudest);

/// ARFIMA(1, d, 0) plus any amount of white noise.
FittedSpectrum fit_relaxing_memory_in_noise(const likelihood::SpectralLikelihood& likelihood, Interval hurst,
                                            double length);

/// The family of `memory`, with its exponent turning to the nearest one without memory beyond a time that is fitted
/// too.
FittedSpectrum fit_with_end(const likelihood::SpectralLikelihood& likelihood, const FittedSpectrum& memory,
                            double length);

}  // namespace longtau::memory

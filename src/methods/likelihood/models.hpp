/// Families of spectra. Each is known up to its scale, and its first parameter is H if it has one.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "longtau/fields.hpp"

namespace longtau::likelihood {

/// An angular frequency, with the functions of it that spectra need.
struct Frequency {
  explicit Frequency(double angular);

  double omega;
  double difference;  ///< the gain of taking differences, 4 sin^2(omega / 2)
  double log_omega, log_difference;
  double log_alias_below, log_alias_above;  ///< of 2 pi - omega and 2 pi + omega
};

using Parameters = std::vector<double>;
using Spectrum = std::function<void(const Parameters&, std::span<const Frequency>, std::span<double>)>;

struct SpectralModel {
  std::vector<Interval> bounds;
  std::vector<Parameters> starts;  ///< a fit sets out from the best few
  Spectrum spectrum;
};

/// The values of H that fractional noise is fitted with.
inline constexpr Interval hurst_range{0.001, 0.999};

/// The spectrum of fractional Gaussian noise, up to a factor that depends on H. Above H = 1 it goes on as that of
/// fractional Brownian motion averaged over each step.
void fgn_shape(double hurst, std::span<const Frequency> frequencies, std::span<double> out);

/// Fractional Gaussian noise of unit variance.
SpectralModel fgn();

/// The same plus white noise, which is added to the positions if the spectrum is that of a `walk`'s steps. The second
/// parameter is the share of the white noise in the sum of the two variances.
SpectralModel fgn_in_noise(bool walk);

/// Fractional Brownian motion taken as a noise, so that H is 1 more than that of its steps.
SpectralModel fbm();

/// ARFIMA(p, d, q), with H = d + 1/2 in `range`. The partial autocorrelations of both polynomials follow H, each
/// as its inverse hyperbolic tangent.
SpectralModel arfima(std::size_t ar_order, std::size_t ma_order, Interval range);

}  // namespace longtau::likelihood

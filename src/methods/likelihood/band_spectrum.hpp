/// The periodogram of a series in a few dozen bands, which is all that the spectral likelihood needs of it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "longtau/archive.hpp"
#include "methods/likelihood/models.hpp"
#include "methods/likelihood/noise.hpp"
#include "methods/likelihood/window.hpp"
#include "simd/targets.hpp"

namespace longtau::likelihood {

struct BandSpectrum {
  Bands bands;
  std::uint64_t length = 0;  ///< of the noise; the size of the bands if it was not padded, and nothing leaks
  bool differenced = false;
  bool tapered = false;
  double unit = 1;
  /// How many independent frequencies each band is worth. Padding, taper, gaps and clusters of large values make
  /// them fewer than it holds.
  std::vector<double> counts;
  std::vector<double> power;     ///< the mean periodogram in each band, in the square of `unit`
  std::vector<double> response;  ///< Window::response(), or empty where that is quickly made again from `length`

  void archive(Archive& a) { a(bands.size, bands.edges, length, differenced, tapered, unit, counts, power, response); }
};

/// A differenced series is always tapered. `highest`, if given, is an angular frequency at which a band is to end.
BandSpectrum band_spectrum(const Noise& noise, bool tapered, double highest = 0);

/// What a model expects of the bands of a series.
class Expectation {
 public:
  explicit Expectation(const BandSpectrum& spectrum);

  std::span<const Frequency> frequencies() const { return frequencies_; }
  /// The mean spectrum in each band, of what was transformed.
  std::vector<double> spectrum(const SpectralModel& model, const Parameters& x) const;
  /// The mean periodogram in each band.
  std::vector<double> power(const SpectralModel& model, const Parameters& x) const;

 private:
  /// The mean over a band is the value at its middle, plus these multiples of how its neighbours differ from that.
  struct Curvature {
    double below = 0, above = 0;
  };

  bool differenced_;
  std::vector<Frequency> frequencies_;
  std::vector<Curvature> curvatures_;
  simd::Buffer columns_;  ///< of the response, each padded to whole vectors
};

}  // namespace longtau::likelihood

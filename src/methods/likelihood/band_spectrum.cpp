#include "methods/likelihood/band_spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "longtau/error.hpp"
#include "methods/likelihood/spectral_fit.hpp"
#include "numerics/fft.hpp"
#include "simd/short_vectors.hpp"

namespace longtau::likelihood {
namespace {

using Coefficients = std::vector<std::complex<double>>;

/// Beyond this length, storing the response of a series without gaps is cheaper than a second transform of its window.
constexpr std::size_t longest_made_again = 1 << 17;
/// Gaps can make the errors of the bands cancel in part; by more than this only through the noise of its estimate.
constexpr double least_effect_of_gaps = 0.6;
/// A band with less than this share of the strongest one's power holds only rounding.
constexpr double faintest_band = 1e-26;

/// The series whose coefficients are these, times a gain for each band.
std::vector<double> filtered(const Coefficients& coefficients, const Bands& bands, std::span<const double> gains) {
  Coefficients scaled(coefficients.size());
  for (std::size_t b = 0; b < bands.count(); ++b) {
    for (std::size_t j = bands.edges[b]; j < bands.edges[b + 1]; ++j) scaled[j] = gains[b] * coefficients[j];
  }
  std::vector<double> series(bands.size);
  Fft(Fft::Type::to_real, bands.size)(reinterpret_cast<double*>(scaled.data()), series.data());
  return series;
}

/// The factor by which gaps raise the variance of H above what the counts say.
/// The score for H is a quadratic form x'Bx, with the variance 2 E[(Bx)' C (Bx)] for a Gaussian series of covariance C.
/// The series itself stands in for the expectation, here and in what the variance would be without gaps.
double effect_of_gaps(const BandSpectrum& spectrum, const Window& window, const Coefficients& coefficients) {
  constexpr double step = 1e-4;
  const Bands& bands = spectrum.bands;
  const SpectralModel pilot = arfima(bands.count() > 12 ? 1 : 0, 0, {-0.5, 2});
  Parameters x = SpectralLikelihood({&spectrum, 1}).fit(pilot).parameters;
  const Expectation expectation(spectrum);
  const std::vector<double> source = expectation.spectrum(pilot, x), expected = expectation.power(pilot, x);
  x[0] += step;
  std::vector<double> gains = expectation.power(pilot, x);
  for (std::size_t b = 0; b < bands.count(); ++b) gains[b] = std::log(gains[b] / expected[b]) / step;
  const std::vector<double>& counts = spectrum.counts;
  const double mean = std::transform_reduce(gains.begin(), gains.end(), counts.begin(), 0.0) /
                      std::reduce(counts.begin(), counts.end());
  for (std::size_t b = 0; b < bands.count(); ++b)
    gains[b] = (gains[b] - mean) * counts[b] / bands.width(b) / expected[b];

  std::vector<double> probe = filtered(coefficients, bands, gains);
  window.apply_transpose(probe);
  const Coefficients transform = real_fft(probe);
  const std::vector<double> probe_power = bands.means([&](std::size_t j) { return std::norm(transform[j]); });
  double variance = 0, nominal = 0;
  for (std::size_t b = 0; b < bands.count(); ++b) {
    variance += bands.width(b) * source[b] * probe_power[b];
    nominal += bands.width(b) * gains[b] * gains[b] * expected[b] * spectrum.power[b];
  }
  const double effect = variance / nominal / static_cast<double>(bands.size) / std::pow(window.sum_of_squares(), 2);
  return std::max(least_effect_of_gaps, effect);
}

/// Where large values come in clusters, as in returns, products of the whitened series e at a lag have the variance
/// E[e(t)^2 e(t + lag)^2], which exceeds the Gaussian one. Element i is their ratio, for the lags below 2^(i + 1).
std::vector<double> effects_of_clusters(const BandSpectrum& spectrum, const Noise& noise,
                                        const Coefficients& coefficients) {
  std::vector<double> whitening = spectrum.power;
  for (double& gain : whitening) gain = 1 / std::sqrt(gain);
  std::vector<double> energy = filtered(coefficients, spectrum.bands, whitening);
  energy.resize(noise.values.size());
  std::vector<float> known(energy.size());
  for (std::size_t t = 0; t < known.size(); ++t) known[t] = std::isnan(noise.values[t]) ? 0 : 1;
  for (const Bridge& bridge : noise.bridges) std::ranges::fill(std::span(known).subspan(bridge.first, bridge.count), 0);
  for (std::size_t t = 0; t < known.size(); ++t) energy[t] *= energy[t] * known[t];
  const double mean = std::reduce(energy.begin(), energy.end()) / std::reduce(known.begin(), known.end(), 0.0);

  std::vector<double> effects;
  double products = 0, pairs = 0;
  for (std::size_t blocks = energy.size() / 2; blocks > 0; blocks /= 2) {
    for (std::size_t i = 0; i < blocks; ++i) {
      products += energy[2 * i] * energy[2 * i + 1];
      pairs += static_cast<double>(known[2 * i]) * known[2 * i + 1];
      energy[i] = energy[2 * i] + energy[2 * i + 1];
      known[i] = known[2 * i] + known[2 * i + 1];
    }
    // A Gaussian series gives 1, with a standard deviation of 2 / sqrt(pairs). Two of those are put down to chance.
    effects.push_back(pairs > 0 ? std::max(1.0, products / pairs / (mean * mean) - 4 / std::sqrt(pairs)) : 1);
  }
  return effects;
}

}  // namespace

BandSpectrum band_spectrum(const Noise& noise, bool tapered, double highest) {
  tapered = tapered || noise.differenced;
  const Window window(noise, tapered);
  const std::size_t size = window.weights().size();
  BandSpectrum spectrum;
  spectrum.bands = Bands(size, std::lround(highest / (2 * std::numbers::pi) * static_cast<double>(size)));
  spectrum.length = noise.values.size();
  spectrum.differenced = noise.differenced;
  spectrum.tapered = tapered;
  spectrum.unit = noise.unit;

  const Coefficients coefficients = window.transform(noise.values);
  const double scale = 1 / window.sum_of_squares();
  spectrum.power = spectrum.bands.means([&](std::size_t j) { return scale * std::norm(coefficients[j]); });
  const double floor = faintest_band * std::ranges::max(spectrum.power);
  if (!(floor > 0)) throw Failure("nothing fluctuates: the series is constant, or a cycle repeated exactly");
  for (double& power : spectrum.power) power = std::max(power, floor);

  const bool gaps = noise.has_gaps();
  if (gaps || spectrum.length > longest_made_again) spectrum.response = window.response(spectrum.bands);
  const std::vector<double> clusters = effects_of_clusters(spectrum, noise, coefficients);
  for (std::size_t b = 0; b < spectrum.bands.count(); ++b) {
    // What is smooth in the logarithm of the frequency rests on the lags up to about one over it.
    const int octave =
        std::clamp(std::ilogb(1 / spectrum.bands.frequency(b)), 0, static_cast<int>(clusters.size()) - 1);
    spectrum.counts.push_back(spectrum.bands.width(b) / clusters[octave]);
  }
  const double effect = gaps ? effect_of_gaps(spectrum, window, coefficients) : window.redundancy();
  for (double& count : spectrum.counts) count /= effect;
  return spectrum;
}

Expectation::Expectation(const BandSpectrum& spectrum) : differenced_(spectrum.differenced) {
  const Bands& bands = spectrum.bands;
  const std::size_t count = bands.count();
  frequencies_.reserve(count);
  for (std::size_t b = 0; b < count; ++b) frequencies_.emplace_back(bands.frequency(b));
  curvatures_.resize(count);
  for (std::size_t b = 1; b + 1 < count; ++b) {
    const double below = (bands.width(b - 1) + bands.width(b)) / 2, above = (bands.width(b) + bands.width(b + 1)) / 2;
    const double variance = (bands.width(b) * bands.width(b) - 1) / 12;
    curvatures_[b] = {variance / (below + above) / below, variance / (below + above) / above};
  }
  if (spectrum.length == bands.size) return;
  const std::vector<double> response =
      spectrum.response.empty() ? Window(spectrum.length, spectrum.tapered).response(bands) : spectrum.response;
  if (response.size() != count * count) throw Failure("a stored spectrum does not match its bands");
  const std::size_t rows = (count + simd::max_width - 1) / simd::max_width * simd::max_width;
  columns_.assign(rows * count, 0);
  for (std::size_t b = 0; b < count; ++b) {
    for (std::size_t c = 0; c < count; ++c) columns_[c * rows + b] = response[b * count + c];
  }
}

std::vector<double> Expectation::spectrum(const SpectralModel& model, const Parameters& x) const {
  std::vector<double> values(frequencies_.size());
  model.spectrum(x, frequencies_, values);
  for (std::size_t b = 0; differenced_ && b < values.size(); ++b) values[b] *= frequencies_[b].difference;
  double previous = values.front();
  for (std::size_t b = 1; b + 1 < values.size(); ++b) {
    const double middle = values[b];
    values[b] += curvatures_[b].below * (previous - middle) + curvatures_[b].above * (values[b + 1] - middle);
    previous = middle;
  }
  return values;
}

std::vector<double> Expectation::power(const SpectralModel& model, const Parameters& x) const {
  std::vector<double> source = spectrum(model, x);
  if (columns_.empty()) return source;
  const std::size_t count = source.size();
  std::vector<double> power(columns_.size() / count);
  simd::combine_columns(columns_.data(), source, power);
  power.resize(count);
  // Where bridges leave next to nothing of a band, their approximation could leave less than nothing.
  for (std::size_t b = 0; b < count; ++b) power[b] = std::max(power[b], 1e-6 * source[b]);
  return power;
}

}  // namespace longtau::likelihood

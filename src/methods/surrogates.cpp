#include "methods/surrogates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "longtau/fields.hpp"
#include "methods/stretches.hpp"
#include "numerics/fft.hpp"

namespace longtau {
namespace {

std::vector<std::size_t> known_places(std::span<const double> series) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (!std::isnan(series[i])) places.push_back(i);
  }
  return places;
}

/// The series without offset or unit, with straight lines across its gaps and level ones beyond its ends.
std::vector<double> bridged(std::span<const double> series, std::span<const std::size_t> places, const Spread& spread) {
  std::vector<double> x(series.size(), spread(series[places.back()]));
  std::fill_n(x.begin(), places.front(), spread(series[places.front()]));
  for (std::size_t k = 0; k + 1 < places.size(); ++k) {
    const std::size_t from = places[k], to = places[k + 1];
    for (std::size_t i = from; i < to; ++i) {
      x[i] = std::lerp(spread(series[from]), spread(series[to]),
                       static_cast<double>(i - from) / static_cast<double>(to - from));
    }
  }
  return x;
}

}  // namespace

// Fisher and Yates, written out because std::shuffle differs between standard libraries.
void shuffle_known(std::span<double> series, Rng& rng) {
  std::vector<double> known;
  std::ranges::copy_if(series, std::back_inserter(known), [](double x) { return !std::isnan(x); });
  std::array<double, 256> uniforms{};
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (i % uniforms.size() == 0) rng.uniforms(uniforms);
    std::swap(known[i], known[static_cast<std::size_t>(uniforms[i % uniforms.size()] * static_cast<double>(i + 1))]);
  }
  auto next = known.begin();
  for (double& x : series) {
    if (!std::isnan(x)) x = *next++;
  }
}

void iaaft(std::span<double> series, Rng& rng) {
  constexpr int most_rounds = 200;
  const Spread spread = spread_of(series, 4);
  const std::vector<std::size_t> places = known_places(series);
  std::vector<double> amplitudes;
  for (const auto& z : real_fft(bridged(series, places, spread))) amplitudes.push_back(std::sqrt(std::norm(z)));
  std::vector<double> sorted(places.size());
  std::ranges::transform(places, sorted.begin(), [&](std::size_t i) { return series[i]; });
  std::ranges::sort(sorted);

  shuffle_known(series, rng);
  std::vector<double> x = bridged(series, places, spread);
  std::vector<std::pair<double, std::size_t>> ranked(places.size());
  double last_mismatch = infinity;
  for (int round = 0; round < most_rounds; ++round) {
    auto spectrum = real_fft(x);
    double mismatch = 0;
    for (std::size_t j = 0; j < spectrum.size(); ++j) {
      const double amplitude = std::sqrt(std::norm(spectrum[j]));
      mismatch += (amplitude - amplitudes[j]) * (amplitude - amplitudes[j]);
      spectrum[j] = amplitude > 0 ? spectrum[j] * (amplitudes[j] / amplitude) : amplitudes[j];
    }
    if (mismatch >= 0.999 * last_mismatch) break;
    last_mismatch = mismatch;

    x = inverse_real_fft(spectrum, x.size());
    std::ranges::transform(places, ranked.begin(), [&](std::size_t i) { return std::pair(x[i], i); });
    std::ranges::sort(ranked);
    for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
      series[ranked[rank].second] = sorted[rank];
      x[ranked[rank].second] = spread(sorted[rank]);
    }
  }
}

}  // namespace longtau

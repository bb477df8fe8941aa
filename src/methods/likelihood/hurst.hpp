/// H by maximum likelihood, from one series or jointly from many. docs/methods/likelihood.md has the method.
///
///     const Replica replica = summarise(samples, settings);
///     const Estimate estimate = estimate_hurst({&replica, 1}, settings);
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "methods/likelihood/band_spectrum.hpp"

namespace longtau::likelihood {

/// `fbm` is only ever chosen, for a walk that was given as a series.
enum class Family { fgn, fgn_noise, arfima, fbm };

struct Settings {
  Reading reading = Reading::series;
  Wild wild = Wild::keep;
  std::optional<Family> family;         ///< or else the simplest that fits, after cycles and a trend are taken out
  std::optional<std::size_t> ar_order;  ///< of ARFIMA; or else chosen
  std::optional<std::size_t> ma_order;
  /// The samples are measured positions, so a choice of family allows for noise on them that is too weak to show.
  bool noise_likely = false;
};

/// All replicas together must have so many known samples, and each at least three.
inline constexpr std::size_t fewest_samples = 10;

/// The user is told of a fit with a p-value below this.
inline constexpr double poor_fit = 0.01;

/// What the likelihood needs of one series.
struct Replica {
  std::vector<double> samples;  ///< of a series short enough for the exact likelihood
  BandSpectrum spectrum;        ///< of a longer one
  std::vector<double> periods;  ///< of the cycles that were taken out, in samples
  std::uint64_t known = 0;
  std::uint64_t wild = 0;  ///< samples and steps that were left out
  bool detrended = false;
  bool scores = false;  ///< a distortion was undone, so that the unit is lost

  void archive(Archive& a) { a(samples, spectrum, periods, known, wild, detrended, scores); }
};

/// NaN marks a missing sample. Throws Failure if the series is too short or constant.
Replica summarise(std::span<const double> samples, const Settings& settings);

struct Estimate {
  Family family = Family::fgn;
  std::size_t ar_order = 0, ma_order = 0;
  double hurst = not_a_number, hurst_error = not_a_number;
  double noise = not_a_number, noise_error = not_a_number;  ///< the standard deviation of the observation noise
  double hurst_under_noise = not_a_number;  ///< if there are signs of observation noise, too weak to choose it
  double fit_pvalue = not_a_number;
  double shortest_period = 2;    ///< in samples; more if no family fits the highest frequencies
  bool at_limit = false;         ///< the likelihood still rises where the family's range of H ends
  bool replicas_differ = false;  ///< by more than their errors, so that the error comes from their scatter

  /// Such as "fgn" or "arfima(1,d,0)".
  std::string family_name() const;
};

/// Throws Failure if there are too few samples.
Estimate estimate_hurst(std::span<const Replica> replicas, const Settings& settings);

}  // namespace longtau::likelihood

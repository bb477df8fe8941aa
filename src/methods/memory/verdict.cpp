#include "methods/memory/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "longtau/error.hpp"
#include "methods/likelihood/cycles.hpp"
#include "methods/memory/diffusion.hpp"
#include "methods/memory/even_steps.hpp"
#include "methods/memory/jumps.hpp"
#include "methods/memory/plateau.hpp"
#include "methods/memory/thresholds.hpp"
#include "methods/normal_scores.hpp"
#include "methods/wild_samples.hpp"

namespace longtau::memory {
namespace {

using likelihood::Noise;
using Spectral = SpectralEvidence::Finding;
using Interior = InteriorEvidence::Finding;

/// Whether neighbours are anticorrelated. Normal scores may then hide the memory under the white noise that they add.
bool alternates(const Noise& noise) {
  double sum = 0, squares = 0;
  for (std::size_t t = 1; t < noise.values.size(); ++t) {
    const double product = noise.values[t - 1] * noise.values[t];
    if (std::isnan(product)) continue;
    sum += product;
    squares += product * product;
  }
  return !noise.differenced && sum < -threshold::significant_errors * std::sqrt(squares);
}

bool is_coarse(std::span<const double> samples) {
  double ties = 0;
  for (std::size_t t = 1; t < samples.size(); ++t) ties += samples[t] == samples[t - 1] ? 1 : 0;
  return ties > threshold::coarse_ties * static_cast<double>(samples.size());
}

bool has_cycle_or_trend(Noise noise) {
  return !likelihood::remove_cycles(noise).empty() || likelihood::remove_trend(noise);
}

struct Spectrum {
  SpectralEvidence evidence;
  bool even = false;  ///< whether the fluctuations are spread in time about as those of a Gaussian series
};

/// Of what is left when cycles and a trend are taken out, and the values made Gaussian. `result` notes what was done.
Spectrum spectrum_of(std::span<const double> samples, Reading reading, likelihood::Wild wild, Judgement& result) {
  const bool walk = reading != Reading::series;
  const auto prepared = [&](std::span<const double> series) {
    Noise noise = likelihood::noise_of(series, reading, 2, wild);
    result.periods = likelihood::remove_cycles(noise);
    result.detrended = !walk && likelihood::remove_trend(noise);
    return noise;
  };
  const Noise plain = prepared(samples);
  result.wild += plain.wild;
  Noise noise = plain;
  const bool removed = !result.periods.empty() || result.detrended;
  if ((walk || removed) && !noise.differenced) result.scores = take_normal_scores(noise.values);
  // A cycle or a trend that was not simply added comes back in the scores. It is then taken out of the samples' own.
  if (!walk && (!removed || (result.scores && has_cycle_or_trend(noise)))) {
    std::vector<double> scores(samples.begin(), samples.end());
    if (take_normal_scores(scores)) {
      result.scores = true;
      noise = prepared(scores);
    }
  }

  const Reading steps = walk || noise.differenced ? Reading::steps : Reading::series;
  const std::vector<Octave> octaves = survey(noise.values, steps, Survey::Parts::plain).plain;
  const bool even_nearby =
      Plateau(octaves).unevenness() < (result.scores ? threshold::gaussian_unevenness : threshold::moderate_unevenness);
  const bool even_afar =
      !(Plateau(between(octaves, threshold::far_scale)).unevenness() > threshold::moderate_unevenness);
  const bool jumps = !walk && even_nearby && moves_in_jumps(noise.differenced ? samples : noise.values);
  const bool noisy = !walk && (is_coarse(samples) || (result.scores && alternates(noise)));
  const auto weigh = [&](const Noise& values) {
    return weigh_spectrum(likelihood::band_spectrum(values, true), {walk, jumps, noisy});
  };
  Spectrum spectrum{weigh(noise), even_nearby && even_afar};
  // Normal scores add white noise, unless they undo a distortion. That can hide antipersistence, and in the steps of a
  // confined walk it can imitate it. There the values have the last word.
  const SpectralEvidence& of_scores = spectrum.evidence;
  const bool found = of_scores.finding == Spectral::long_memory;
  if (result.scores && (walk ? !(found && of_scores.hurst > 0.5) : !found && alternates(noise))) {
    const SpectralEvidence of_values = weigh(plain);
    const bool inconclusive = of_values.finding == Spectral::neither || of_values.finding == Spectral::weak;
    // A strong distortion whitens the values, so they cannot exclude memory that the scores may hold. In a walk that is
    // memory without a slow time, which confinement would need.
    const bool whitened = walk ? of_scores.departs && of_scores.hurst < 0.5 && !of_scores.slow &&
                                     of_values.finding != Spectral::long_memory
                               : of_values.finding == Spectral::short_memory;
    if (whitened) {
      if (found) spectrum.evidence.finding = Spectral::either;
    } else if (found || !inconclusive) {
      spectrum.evidence = of_values;
      result.scores = false;
    }
  }
  return spectrum;
}

/// Steps whose size follows the level blur the spectrum of a walk. Without that, it may exclude long memory after all.
std::optional<Spectrum> short_memory_of_even_steps(std::span<const double> walk, likelihood::Wild wild,
                                                   Judgement& result) {
  const std::vector<double> evened = with_even_steps(walk);
  if (evened.empty()) return std::nullopt;
  Judgement notes;
  const Spectrum spectrum = spectrum_of(evened, Reading::walk, wild, notes);
  if (spectrum.evidence.finding != Spectral::short_memory) return std::nullopt;
  result.scores = notes.scores;
  return spectrum;
}

/// Whether the values themselves scale at the longest scales, or are too bursty to say that they do not.
bool may_scale(const Survey& survey) {
  if (survey.plain.empty()) return false;
  const double top = survey.plain.back().scale;
  const Plateau longest(between(survey.plain, top / threshold::longest_scales));
  return !(Plateau(between(survey.plain, top / threshold::long_scales)).unevenness() <
           threshold::gaussian_unevenness) ||
         (longest.exponent > 0.5 && longest.distance(0.5) > threshold::significant_errors);
}

/// The questions are asked in the order of docs/methods/memory.md.
Reason decide(const Spectrum& spectrum, const InteriorEvidence& interior, const Survey& survey, bool walk) {
  const Spectral finding = spectrum.evidence.finding;
  const bool relaxations = spectrum.evidence.pvalues.two_relaxations >= threshold::rival_rejected;
  const bool diffusion = interior.finding == Interior::brownian;
  // A nonlinear drift bends the spectrum of a diffusion into what can pass for a weak power law.
  const bool bent = diffusion && !(std::abs(spectrum.evidence.hurst - 0.5) > threshold::excluded_departure);
  if (finding == Spectral::long_memory && spectrum.even && !bent) return Reason::power_law;
  if (interior.finding == Interior::driven && (!spectrum.even || !relaxations)) return Reason::driven;
  if (finding == Spectral::short_memory) {
    if (interior.finding == Interior::driven) return Reason::rival_remains;
    if (walk || spectrum.even) return Reason::short_memory;
    if (diffusion) return may_scale(survey) ? Reason::diffusion : Reason::short_memory;
    // Between walls, the noise that drives a series shows only in the short periods.
    return spectrum.evidence.shortest_period > 2 ? Reason::bursts : Reason::short_memory;
  }
  if (diffusion && may_scale(survey) && (!spectrum.even || (!walk && (finding != Spectral::either || bent))))
    return Reason::diffusion;
  if (finding == Spectral::slow_relaxation) return Reason::level_shifts;
  if (finding == Spectral::neither) return Reason::no_fit;
  if (finding == Spectral::weak) return Reason::imprecise;
  return spectrum.even ? Reason::rival_remains : Reason::bursts;
}

}  // namespace

Judgement judge(std::span<const double> samples, Reading reading, likelihood::Wild wild) {
  Judgement result;
  std::vector<double> tamed;
  if (wild == likelihood::Wild::drop) {
    tamed.assign(samples.begin(), samples.end());
    result.wild = drop_wild_samples(tamed);
    samples = tamed;
    wild = likelihood::Wild::drop_steps;
  }
  result.survey = survey(samples, reading);
  if (result.survey.known < threshold::fewest_for_hurst) return result;
  result.reason = Reason::featureless;
  if (result.survey.plain.empty()) return result;
  Spectrum spectrum;
  try {
    spectrum = spectrum_of(samples, reading, wild, result);
  } catch (const Failure&) {
    return result;
  }
  const bool walk = reading != Reading::series;
  const InteriorEvidence interior = weigh_interior(result.survey, walk);
  const bool enough = result.survey.known >= threshold::fewest_samples;
  result.reason = enough ? decide(spectrum, interior, result.survey, walk) : Reason::too_short;
  if (reading == Reading::walk && result.verdict() == Verdict::undecided && interior.finding != Interior::driven) {
    if (const auto evened = short_memory_of_even_steps(samples, wild, result)) {
      spectrum = *evened;
      result.reason = Reason::short_memory;
    }
  }
  result.pvalues = spectrum.evidence.pvalues;
  // A diffusion that is Gaussian, up to a change of variable, is one relaxation.
  const bool linear = spectrum.even && interior.finding == Interior::unclear;
  result.pvalues.diffusion = linear ? result.pvalues.one_relaxation : interior.pvalue;

  // Where the two agree on an even series, the spectrum is the more precise. It also allows for missing steps, which
  // count as mean ones in the interior and lower its exponent.
  const double apart = std::abs(spectrum.evidence.hurst - interior.hurst);
  const bool by_spectrum = reading == Reading::steps && result.survey.known < static_cast<double>(samples.size())
                               ? apart < threshold::lowered_by_missing_steps
                               : spectrum.even && spectrum.evidence.error < interior.error &&
                                     apart < threshold::significant_errors * interior.error;
  if ((result.reason == Reason::driven && !by_spectrum) || result.reason == Reason::diffusion) {
    result.hurst = interior.hurst;
    result.error = interior.error;
    result.scales = interior.scales;
    return result;
  }
  result.scales = {spectrum.evidence.shortest_period, static_cast<double>(samples.size())};
  // The exponent of bursts says nothing of a noise that drives them, nor does that of a power law that was excluded.
  const bool excluded = result.verdict() == Verdict::none || result.verdict() == Verdict::spurious;
  if (excluded ? std::abs(spectrum.evidence.hurst - 0.5) < threshold::excluded_departure
               : result.reason != Reason::bursts && (spectrum.even || spectrum.evidence.shortest_period == 2)) {
    result.hurst = spectrum.evidence.hurst;
    result.error = spectrum.evidence.error;
  }
  return result;
}

}  // namespace longtau::memory

#include "methods/likelihood/hurst.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "longtau/error.hpp"
#include "methods/likelihood/cycles.hpp"
#include "methods/likelihood/exact.hpp"
#include "methods/likelihood/pooling.hpp"
#include "methods/likelihood/posterior.hpp"
#include "methods/normal_scores.hpp"
#include "methods/wild_samples.hpp"
#include "numerics/distributions.hpp"

namespace longtau::likelihood {
namespace {

/// The exact likelihood costs the square of the length, or with gaps the cube. Beyond these, bands are as good.
constexpr std::size_t longest_exact = 128;
constexpr std::size_t longest_exact_with_gaps = 64;
/// The bands of a short series have a small bias, which more of them than this would take for short memory.
constexpr std::size_t most_short_spectra = 8;
constexpr std::size_t fewest_for_short_memory = 50;

/// Each parameter costs ln(samples) in deviance, and a family costs this much more than plain fractional noise. A
/// needless parameter multiplies the error by three to thirty, so it may be chosen only once in a thousand series.
constexpr double cost_of_noise = 5;
constexpr double cost_of_arfima = 8;
/// ARFIMA(0, d, 0) has no more parameters, and a wrong choice of it does less harm.
constexpr double cost_of_plain_arfima = 5;
/// Measured positions have noise with this probability. Their H is then that of both families together, unless the
/// gain in deviance makes the noise certain. It is named and reported where its probability makes it evident.
constexpr double prior_of_noise = 0.5;
constexpr double certain_noise = 25;
constexpr double evident_noise = 0.9;
/// Fractional Brownian motion has no further parameter either, but a rough one imitates a walk in noise. It is tried
/// only where another family has found at least this H.
constexpr double cost_of_fbm = 7;
constexpr double least_walk = 1.1;
/// Any H is imitated by H - 1 with a slow relaxation. A negative H is real, as for the steps of a confined walk, but
/// rare.
constexpr double cost_of_negative_hurst = 8;
constexpr Interval positive_hurst{0, 2}, negative_hurst{-0.5, 0};
constexpr std::size_t highest_order = 2;
/// Families within this much of the best, a twentieth as likely, widen the error by how far their H lies from its.
constexpr double plausible_deviance = 6;
/// Observation noise that gains this much, as it does in one clean series of twenty, is worth a word.
constexpr double suspect_noise = 2.7;
/// Below this p-value the highest frequencies are given up, two octaves at a time, while so many samples' worth remain.
constexpr double rejected = 1e-4;
constexpr double fewest_in_band = 200;

struct Candidate {
  Estimate estimate;
  SpectralModel model;
  Parameters mode;
  std::optional<Posterior> posterior;  ///< where it was needed
  double criterion = 0;                ///< the deviance less that of fractional noise, plus the cost of the parameters

  /// Whether it is fitted to the bands of short series too, having no exact likelihood.
  bool on_bands() const { return estimate.family == Family::arfima || estimate.family == Family::fbm; }
};

/// The families fitted to the frequencies up to a highest one.
class Contest {
 public:
  Contest(const ExactLikelihood& exact, std::span<const BandSpectrum> spectra, std::size_t long_ones,
          const Settings& settings, double shortest_period)
      : exact_(exact),
        long_(spectra.first(long_ones), 2 * std::numbers::pi / shortest_period),
        settings_(settings),
        shortest_period_(shortest_period) {
    if (spectra.size() > long_ones) with_short_.emplace(spectra);
  }

  double samples_in_bands() const { return bands().samples(); }

  Estimate decide(double samples) {
    if (settings_.family == Family::arfima) {
      add_arfima(true);
    } else if (settings_.family) {
      candidates_.push_back(fractional(settings_.family == Family::fgn_noise, true));
    } else {
      add_all(samples);
    }
    Candidate best = std::ranges::min(candidates_, {}, &Candidate::criterion);
    if (!settings_.family && !best.on_bands() && settings_.noise_likely && gain_of_noise_ < certain_noise) {
      best = with_or_without_noise(best.criterion);
    } else if (!settings_.family && !best.on_bands() && exact_.empty()) {
      const double criterion = best.criterion;
      best = fractional(best.estimate.family == Family::fgn_noise, true);
      best.criterion = criterion;
    }
    Estimate result = best.estimate;
    result.shortest_period = shortest_period_;
    result.fit_pvalue = fit_pvalue(best);
    const double factor = scatter(best);
    result.replicas_differ = factor > 1;
    result.hurst_error = factor * error_among_families(best);
    result.noise_error *= factor;
    if (!settings_.family && !settings_.noise_likely && result.family == Family::fgn &&
        gain_of_noise_ > suspect_noise) {
      result.hurst_under_noise = candidates_[1].estimate.hurst;
    }
    return result;
  }

 private:
  const SpectralLikelihood& bands() const { return with_short_ ? *with_short_ : long_; }

  Evaluation evaluate(const Candidate& candidate, const Parameters& x) const {
    if (candidate.on_bands()) return bands().evaluate(candidate.model, x);
    Evaluation sum = long_.evaluate(candidate.model, x);
    if (!exact_.empty()) sum += exact_.evaluate(x);
    return sum;
  }

  static void take(const SpectralFit& fit, Candidate& candidate) {
    const Interval range = candidate.model.bounds[0];
    candidate.mode = fit.parameters;
    candidate.criterion = fit.deviance;
    candidate.estimate.hurst = fit.parameters[0];
    candidate.estimate.hurst_error = std::min(fit.errors[0], 0.5);
    candidate.estimate.at_limit = fit.parameters[0] == range.from || fit.parameters[0] == range.to;
  }

  /// Its criterion is its deviance. Unless `final`, the maximum of the likelihood will do for an estimate.
  Candidate fractional(bool noisy, bool final) const {
    Candidate result{{}, noisy ? fgn_in_noise(settings_.reading != Reading::series) : fgn(), {}};
    Estimate& estimate = result.estimate;
    estimate.family = noisy ? Family::fgn_noise : Family::fgn;
    if (exact_.empty()) {
      const SpectralFit fit = long_.fit(result.model);
      take(fit, result);
      const auto inside = [&](std::size_t i) {
        return std::min(result.mode[i], 1 - result.mode[i]) > (noisy ? 6 : 3) * fit.errors[i];
      };
      // Near its upper end the likelihood of H is cut off, not skew, so the median misses by less than the maximum.
      if (!final || (!noisy && (result.mode[0] < 0.5 || inside(0)))) return result;
      if (inside(0) && inside(1)) {
        const double share = result.mode[1];
        estimate.noise = std::sqrt(share / (1 - share)) * std::exp(evaluate(result, result.mode).log_scale);
        estimate.noise_error = noise_error(result, fit);
        return result;
      }
    }
    const Posterior& found = result.posterior.emplace(posterior_of(result));
    if (!exact_.empty()) result.mode = found.mode;
    result.criterion = found.deviance;
    estimate.hurst = found.hurst;
    estimate.hurst_error = found.hurst_error;
    estimate.noise = found.noise;
    estimate.noise_error = found.noise_error;
    return result;
  }

  Posterior posterior_of(const Candidate& candidate) const {
    if (candidate.posterior) return *candidate.posterior;
    return posterior([&](const Parameters& x) { return evaluate(candidate, x); },
                     candidate.estimate.family == Family::fgn_noise);
  }

  /// Replaces the first two candidates by their mixture, which has the `criterion` of the better.
  Candidate with_or_without_noise(double criterion) {
    const Posterior noisy = posterior_of(candidates_[1]);
    const Mixture mixture(posterior_of(candidates_[0]), noisy, prior_of_noise);
    const bool named = mixture.probability > evident_noise;
    Candidate result = candidates_[named ? 1 : 0];
    candidates_.erase(candidates_.begin(), candidates_.begin() + 2);
    result.criterion = criterion;
    result.estimate.hurst = mixture.hurst;
    result.estimate.hurst_error = mixture.hurst_error;
    result.estimate.noise = named ? noisy.noise : not_a_number;
    result.estimate.noise_error = named ? noisy.noise_error : not_a_number;
    return result;
  }

  /// From the noise one error along the ridge of the likelihood, and the error of the scale itself.
  double noise_error(const Candidate& candidate, const SpectralFit& fit) const {
    SpectralModel held = candidate.model;
    const double share = fit.parameters[1] + fit.errors[1];
    held.bounds[1] = {share, share};
    held.starts = {{fit.parameters[0], share}};
    const Evaluation moved = long_.evaluate(held, long_.fit(held).parameters);
    const double noise = candidate.estimate.noise;
    return std::hypot(std::sqrt(share / (1 - share)) * std::exp(moved.log_scale) - noise,
                      noise / std::sqrt(2 * moved.weight));
  }

  Candidate autoregressive(std::size_t ar, std::size_t ma, Interval range, double price) const {
    Candidate result{{.family = Family::arfima, .ar_order = ar, .ma_order = ma}, arfima(ar, ma, range), {}};
    take(bands().fit(result.model), result);
    result.estimate.at_limit = result.mode[0] == positive_hurst.to;
    result.criterion += price + (result.mode[0] <= 0 ? cost_of_negative_hurst : 0);
    return result;
  }

  /// Unless `all`, only the orders that add up to at most 1, with a positive H. The others cost so much that they
  /// cannot count while fractional noise fits.
  void add_arfima(bool all, double offset = 0) {
    const double cost = std::log(std::max(bands().samples(), 8.0));
    for (std::size_t ar = settings_.ar_order.value_or(0); ar <= settings_.ar_order.value_or(highest_order); ++ar) {
      for (std::size_t ma = settings_.ma_order.value_or(0); ma <= settings_.ma_order.value_or(highest_order); ++ma) {
        const bool affordable = candidates_.empty() || static_cast<double>(10 * (ar + ma)) < bands().samples();
        if ((!all && ar + ma > 1) || !affordable) continue;
        double price = offset + cost * static_cast<double>(ar + ma);
        if (!settings_.family) price += ar + ma == 0 ? cost_of_plain_arfima : cost_of_arfima;
        auto own = std::ranges::find_if(candidates_, [&](const Candidate& other) {
          return other.estimate.family == Family::arfima && other.estimate.ar_order == ar &&
                 other.estimate.ma_order == ma;
        });
        if (own == candidates_.end()) own = candidates_.insert(own, autoregressive(ar, ma, positive_hurst, price));
        if (all)
          *own = std::ranges::min(*own, autoregressive(ar, ma, negative_hurst, price), {}, &Candidate::criterion);
      }
    }
  }

  void add_all(double samples) {
    candidates_ = {fractional(false, false), fractional(true, false)};
    const double plain = std::exchange(candidates_[0].criterion, 0);
    gain_of_noise_ = plain - candidates_[1].criterion;
    candidates_[1].criterion = std::log(exact_.empty() ? long_.samples() : samples) - gain_of_noise_;
    candidates_[1].criterion += settings_.noise_likely ? 0 : cost_of_noise;
    if (bands().samples() < std::max(exact_.empty() ? 0 : samples / 2, 0.75 * fewest_for_short_memory)) return;
    const double offset = -(exact_.empty() ? plain : bands().fit(fgn()).deviance);
    add_arfima(false, offset);
    const Candidate& best = *std::ranges::min_element(candidates_, {}, &Candidate::criterion);
    if (best.estimate.family == Family::fgn && !(fit_pvalue(best) < 0.1)) return;
    add_arfima(true, offset);
    // The roughest walks would imitate strong memory, so a walk is tried only once the series seems to be one.
    const double hurst = std::ranges::min_element(candidates_, {}, &Candidate::criterion)->estimate.hurst;
    if (settings_.reading != Reading::series || hurst < least_walk) return;
    Candidate walk{{.family = Family::fbm}, fbm(), {}};
    take(bands().fit(walk.model), walk);
    walk.criterion += offset + cost_of_fbm;
    candidates_.push_back(std::move(walk));
  }

  double fit_pvalue(const Candidate& candidate) const {
    if (candidate.on_bands()) return bands().fit_pvalue(candidate.model, candidate.mode);
    const double of_long = long_.fit_pvalue(candidate.model, candidate.mode);
    const double of_short = exact_.empty() ? not_a_number : exact_.fit_pvalue(candidate.mode);
    if (std::isnan(of_long) || std::isnan(of_short)) return std::fmin(of_long, of_short);
    return chi_squared_tail(-2 * std::log(std::max(of_long * of_short, 1e-300)), 4);
  }

  double error_among_families(const Candidate& best) const {
    double total = 1, variance = std::pow(best.estimate.hurst_error, 2);
    for (const Candidate& other : candidates_) {
      const double excess = other.criterion - best.criterion;
      if (excess <= 0 || excess > plausible_deviance) continue;
      // A parameter that does nothing can have any error, which says nothing against the simpler family.
      const double shift = other.estimate.hurst - best.estimate.hurst;
      const double error = std::min(other.estimate.hurst_error, best.estimate.hurst_error + std::abs(shift));
      total += std::exp(-excess / 2);
      variance += std::exp(-excess / 2) * (error * error + shift * shift);
    }
    return std::sqrt(variance / total);
  }

  double scatter(const Candidate& best) const {
    constexpr double step = 5e-4;
    std::vector<double> scores = evaluate(best, best.mode).each, informations(scores.size());
    if (scores.size() < 2) return 1;
    Parameters lower = best.mode, upper = best.mode;
    lower[0] -= step;
    upper[0] += step;
    const std::vector<double> below = evaluate(best, lower).each, above = evaluate(best, upper).each;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      informations[i] = (below[i] + above[i] - 2 * scores[i]) / (2 * step * step);
      scores[i] = (below[i] - above[i]) / (4 * step);
    }
    return excess_scatter(scores, informations);
  }

  const ExactLikelihood& exact_;
  SpectralLikelihood long_;
  std::optional<SpectralLikelihood> with_short_;
  const Settings& settings_;
  double shortest_period_;
  std::vector<Candidate> candidates_;
  double gain_of_noise_ = 0;  ///< in deviance
};

/// A few wild samples are no distortion.
std::vector<double> scores_if_distorted(std::span<const double> samples, const Settings& settings) {
  if (settings.family || settings.reading != Reading::series) return {};
  std::vector<double> scores = undistorted(samples);
  if (scores.empty() || settings.wild != Wild::drop) return scores;
  std::vector<double> tame(samples.begin(), samples.end());
  if (drop_wild_samples(tame) > 0 && undistorted(tame).empty()) scores.clear();
  return scores;
}

}  // namespace

std::string Estimate::family_name() const {
  if (family == Family::arfima) return fmt::format("arfima({},d,{})", ar_order, ma_order);
  return family == Family::fbm ? "fbm" : family == Family::fgn ? "fgn" : "fgn_noise";
}

Replica summarise(std::span<const double> samples, const Settings& settings) {
  samples = trimmed(samples);
  Replica replica;
  replica.known = std::ranges::count_if(samples, [](double x) { return !std::isnan(x); });
  if (replica.known <= (replica.known == samples.size() ? longest_exact : longest_exact_with_gaps)) {
    replica.samples.assign(samples.begin(), samples.end());
    if (settings.wild == Wild::drop) replica.wild = drop_wild_samples(replica.samples);
    noise_of(replica.samples, settings.reading == Reading::walk ? Reading::walk : Reading::steps, 3);  // or it throws
    return replica;
  }
  const std::vector<double> scores = scores_if_distorted(samples, settings);
  replica.scores = !scores.empty();
  Noise noise = noise_of(replica.scores ? scores : samples, settings.reading, fewest_samples, settings.wild);
  replica.wild = noise.wild;
  if (!settings.family) {
    replica.periods = remove_cycles(noise);
    replica.detrended = settings.reading == Reading::series && remove_trend(noise);
  }
  replica.spectrum = band_spectrum(noise, !settings.family || settings.family == Family::arfima);
  return replica;
}

Estimate estimate_hurst(std::span<const Replica> replicas, const Settings& settings) {
  ExactLikelihood exact(settings.reading);
  std::vector<BandSpectrum> spectra;
  std::size_t samples = 0;
  for (const Replica& replica : replicas) {
    samples += replica.known;
    replica.samples.empty() ? spectra.push_back(replica.spectrum) : exact.add(replica.samples);
  }
  if (samples < fewest_samples) {
    throw Failure(
        fmt::format("the series is too short: it has {} values and needs at least {}", samples, fewest_samples));
  }
  const std::size_t long_ones = spectra.size();
  const bool told_arfima = settings.family == Family::arfima;
  if (told_arfima || (!settings.family && replicas.size() - long_ones <= most_short_spectra)) {
    for (const Replica& replica : replicas) {
      if (replica.samples.empty() || replica.known < (told_arfima ? fewest_samples : fewest_for_short_memory)) continue;
      spectra.push_back(band_spectrum(noise_of(replica.samples, settings.reading, fewest_samples), false));
    }
  }
  if (told_arfima && spectra.empty()) {
    throw Failure(fmt::format("ARFIMA needs a series of at least {} values, and all are shorter", fewest_samples));
  }

  const Estimate whole = Contest(exact, spectra, long_ones, settings, 2).decide(static_cast<double>(samples));
  if (settings.family || !exact.empty() || !(whole.fit_pvalue < rejected)) return whole;
  Estimate narrowed = whole;
  for (double period = 8; narrowed.fit_pvalue < rejected; period *= 4) {
    Contest contest(exact, spectra, long_ones, settings, period);
    if (contest.samples_in_bands() < fewest_in_band * static_cast<double>(long_ones)) break;
    narrowed = contest.decide(static_cast<double>(samples));
  }
  return narrowed;
}

}  // namespace longtau::likelihood

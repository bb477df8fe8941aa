#include "methods/reconstruct/hidden/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "methods/reconstruct/hidden/bias.hpp"
#include "methods/reconstruct/hidden/describe.hpp"
#include "methods/reconstruct/hidden/level_filter.hpp"
#include "methods/reconstruct/hidden/sign_filter.hpp"
#include "methods/reconstruct/thresholds.hpp"

namespace longtau::reconstruction {
namespace {

/// Ever longer excerpts of a series, made of evenly spread stretches, and at last the series itself.
class Stages {
 public:
  Stages(std::span<const double> series, double steps) {
    constexpr std::size_t length = 2000;
    constexpr std::size_t growth = 8;
    for (auto every = static_cast<std::size_t>(steps) / threshold::screened_steps; every > 2; every /= growth) {
      std::vector<double>& kept = excerpts_.emplace_back();
      for (std::size_t first = 0; first < series.size(); first += every * length) {
        const auto stretch = series.subspan(first, std::min(length, series.size() - first));
        kept.insert(kept.end(), stretch.begin(), stretch.end());
        kept.push_back(not_a_number);
      }
    }
    all_.assign(excerpts_.begin(), excerpts_.end());
    all_.push_back(series);
  }

  std::span<const double> first() const { return all_.front(); }

  /// Takes `fit`, which is of the first stage, through the others for as long as its drift is not rejected.
  template <class Refine>
  HiddenFit follow(HiddenFit fit, Refine refine) const {
    for (std::size_t i = 1; i < all_.size() && fit.test.drift_pvalue >= threshold::rejected; ++i)
      fit = refine(all_[i], fit);
    return fit;
  }

 private:
  std::vector<std::vector<double>> excerpts_;
  std::vector<std::span<const double>> all_;
};

/// The blocks must far outnumber the parameters whose information they give.
std::size_t richest_pieces(const StepMoments& moments, const LevelGrid& grid) {
  const std::size_t blocks = static_cast<std::size_t>(moments.steps) / moments.block();
  return std::min(std::bit_floor(std::clamp<std::size_t>(blocks / 64, 1, 16)), grid.most_pieces());
}

/// The least variance of the noise, in squared steps, that a search starts from: near zero its logarithm has no slope.
constexpr double least_start = 0.02;

bool is_plain(const Form& form) { return form.order == 0 && !form.student; }

struct Orders {
  int lowest = 0;
  int highest = 0;
};

class Search {
 public:
  Search(const FirstLook& look, const Options& options)
      : look_(look),
        options_(options),
        moments_(look.series),
        orders_{options.order.value_or(0), options.order.value_or(threshold::searched_order)},
        space_(look.fit.steps, std::sqrt(moments_.kick + 2 * moments_.noise),
               richest_pieces(moments_, look.fit.steps.grid), orders_.highest),
        stages_(look.series, moments_.steps),
        filter_(stages_.first(), space_) {}

  std::vector<Reconstruction> run() {
    const HiddenFit simple = grow(filter_, {maximise(filter_, space_, {}, first_guess())}, {});
    const bool forced = options_.sampling == Sampling::continuous;
    const bool direct_fits = look_.direct.fit.pvalue >= threshold::fits && look_.rounding == 0;
    const double rate = relaxation(describe({.reported = simple.optimum}, space_, look_, 1).bins, 1);
    if (forced || (options_.sampling == Sampling::automatic && !options_.order && rate < threshold::full_relaxation &&
                   (direct_fits || rate > threshold::slow_relaxation))) {
      keep(in_continuous_time(simple.optimum, rate));
      if (forced || found_.back().fit.pvalue >= threshold::fits) return found_;
    }
    if (direct_fits) return found_;

    const HiddenFit best = stages_.follow(explore(filter_, simple), [&](auto series, const HiddenFit& fit) {
      const SignFilter filter(series, space_);
      return explore(filter, refit(filter, fit));
    });

    // Where the law of the sizes is wrong, normal kicks without persistence still give the mean step. Heavy tails and
    // persistence can imitate such a fault well enough to be merely doubtful, but with a drift that means nothing.
    const bool suspect = best.optimum.form.order > 0 || best.test.worst == Misfit::volatility;
    std::optional<HiddenFit> plain;
    if (best.test.pvalue < (suspect ? threshold::fits : threshold::rejected) && !options_.order &&
        sees_noise(simple.optimum) && !is_plain(best.optimum.form)) {
      plain = stages_.follow(checked(filter_, simple), [&](auto series, const HiddenFit& fit) {
        const SignFilter filter(series, space_);
        return checked(filter, grow(filter, refit(filter, fit), {}));
      });
    }
    const bool outdone = plain && plain->test.drift_pvalue > std::max(best.test.pvalue, threshold::rejected);
    if (sees_noise(best.optimum) && !outdone) keep(best);
    if (plain) keep(*plain);
    return found_;
  }

 private:
  template <class Function>
  void set_curve(Parameters& parameters, std::size_t first, std::size_t pieces, Function value) const {
    std::vector<double> values;
    for (const CellPoint& at : space_.steps.centres) values.push_back(value(at));
    std::ranges::copy(space_.project(values, pieces), &parameters[first]);
  }

  Parameters first_guess() const {
    const double square = space_.unit * space_.unit;
    Parameters guess(space_.size());
    // Noise steepens the standard drift as much as it inflates the steps.
    set_curve(guess, space_.drift(0), 1,
              [&](CellPoint at) { return look_.standard(at) / space_.unit * moments_.kick / square; });
    set_curve(guess, space_.log_variance(0), 0, [&](CellPoint) { return std::log(moments_.kick / square); });
    guess[space_.log_noise()] = std::log(std::max(moments_.noise / square, least_start));
    return guess;
  }

  /// Strong asymmetry gives the likelihood several peaks, and the direct account lies near the right one.
  Parameters direct_guess(const Form& form, Parameters guess) const {
    set_curve(guess, space_.drift(0), form.drift_pieces,
              [&](CellPoint at) { return look_.fit.drift(at) / space_.unit; });
    set_curve(guess, space_.log_variance(0), form.variance_pieces,
              [&](CellPoint at) { return -2 * std::log(look_.fit.precision(at) * space_.unit); });
    const Kicks kicks = look_.fit.kicks().shortened(1);
    for (std::size_t pattern = 0; pattern < std::size_t{1} << space_.depth; ++pattern) {
      const double up = kicks.after[2 + pattern % 2].chance();
      guess[space_.log_odds(pattern)] = std::log(up / (1 - up));
    }
    guess[space_.log_noise()] = std::max(guess[space_.log_noise()], std::log(2 * least_start));
    return guess;
  }

  bool sees_noise(const Optimum& optimum) const {
    std::vector<double> weights(space_.size());
    weights[space_.log_noise()] = 1;
    return look_.rounding > 0 || std::pow(optimum.error(weights), -2) > threshold::new_effect;
  }

  HiddenFit refit(const Likelihood& likelihood, HiddenFit fit) const {
    fit.optimum = maximise(likelihood, space_, fit.optimum.form, fit.optimum.parameters);
    return fit;
  }

  HiddenFit checked(const SignFilter& filter, const HiddenFit& fit) const {
    const Form& form = fit.optimum.form;
    const bool exact = is_plain(form) && form.variance_pieces == 0 && look_.rounding == 0;
    Corrected corrected = exact ? Corrected{fit.optimum, check_fit(filter, fit.optimum)}
                                : correct_bias(filter, look_.rounding, space_, fit.optimum);
    const FitTest test = with_test(fit, corrected).test;
    if (test.size_pvalue < threshold::fits && test.drift_pvalue >= threshold::rejected) {
      const double kept = corrected.optimum.factor[0] / fit.optimum.factor[0];  // by the correction of the bias
      corrected.optimum.factor = sandwich_factor(filter, fit.optimum);
      for (double& x : corrected.optimum.factor) x *= kept;
    }
    return with_test(fit, std::move(corrected));
  }

  static HiddenFit with_test(HiddenFit fit, Corrected corrected) {
    fit.reported = std::move(corrected.optimum);
    fit.test = corrected.test;
    // In these forms the drift rests on the law of the sizes as well.
    if (!is_plain(fit.optimum.form) || fit.continuous) {
      fit.test.drift_pvalue = fit.test.pvalue;
      fit.test.drift_worst = fit.test.worst;
    }
    return fit;
  }

  /// Changes the pieces and the order for as long as that pays. It looks one order ahead, or up to `least_reach`.
  HiddenFit grow(const Likelihood& likelihood, HiddenFit fit, Orders orders, int least_reach = 2) const {
    for (int round = 0; round < 5; ++round) {
      const Form form = fit.optimum.form;
      const int reach = std::clamp(std::max(form.order + 1, least_reach), orders.lowest, orders.highest);
      Proposal next = propose(likelihood, space_, fit.optimum, orders.lowest, reach);
      fit.persistence_pvalue = next.persistence_pvalue;
      if (next.form.order < orders.lowest) next.form.order = orders.lowest;
      if (next.form == form) break;
      // The expansion is rough far from a maximum, and a logarithm of the noise that it throws far does not come back.
      next.parameters[space_.log_noise()] = fit.optimum.parameters[space_.log_noise()];
      next.parameters[space_.tail()] = fit.optimum.parameters[space_.tail()];
      const bool gains_persistence = form.order == 0 && next.form.order > 0;
      if (gains_persistence) next.parameters = direct_guess(next.form, next.parameters);
      Optimum trial = maximise(likelihood, space_, next.form, next.parameters);
      if (gains_persistence) {
        Form wider = form;
        wider.order = next.form.order;
        Parameters start = fit.optimum.parameters;
        start[space_.log_noise()] = next.parameters[space_.log_noise()];
        trial = std::ranges::max(trial, maximise(likelihood, space_, wider, start), {}, &Optimum::merit);
      }
      if (trial.merit() <= fit.optimum.merit() && form.order >= orders.lowest) break;
      fit.optimum = std::move(trial);
    }
    return fit;
  }

  Optimum with_heavy_tails(const Likelihood& likelihood, Optimum optimum) const {
    optimum.form.student = true;
    optimum.parameters[space_.tail()] = 2;
    return maximise(likelihood, space_, optimum.form, optimum.parameters);
  }

  /// Grows `fit`, and tries heavy tails if the sizes then fail the test.
  HiddenFit choose_law(const SignFilter& filter, const HiddenFit& fit, Orders orders) const {
    HiddenFit best = checked(filter, grow(filter, fit, orders));
    if (best.test.size_pvalue >= threshold::fits || fit.optimum.form.student) return best;
    // Persistence may have been taken on only to imitate them.
    Optimum heavy = with_heavy_tails(filter, fit.optimum);
    if (heavy.merit() <= fit.optimum.merit()) return best;
    if (heavy.merit() < best.optimum.merit()) heavy = with_heavy_tails(filter, best.optimum);
    if (heavy.merit() < best.optimum.merit()) return best;
    return checked(filter, grow(filter, {heavy}, orders));
  }

  /// Low orders come first, since each further one doubles the work and mends no fault in the sizes.
  HiddenFit explore(const SignFilter& filter, const HiddenFit& fit) const {
    const int low = std::max({fit.optimum.form.order, orders_.lowest, std::min(2, orders_.highest)});
    HiddenFit best = choose_law(filter, fit, {orders_.lowest, low});
    const bool hopeless = best.test.size_pvalue < threshold::hopeless &&
                          (best.optimum.form.student || best.test.worst == Misfit::volatility);
    if (hopeless || best.optimum.form.order == orders_.highest) return best;
    const HiddenFit higher =
        grow(filter, best, {std::max(best.optimum.form.order, orders_.lowest), orders_.highest}, low + 1);
    return higher.optimum.form == best.optimum.form ? best : checked(filter, higher);
  }

  HiddenFit in_continuous_time(const Optimum& discrete, double rate) const {
    const Curve log_variance = space_.log_variance_curve(discrete.parameters);
    std::vector<double> kicks;
    for (const Coefficients& bin : look_.direct.bins) {
      if (!space_.steps.grid.holds(bin.y)) continue;
      kicks.push_back(space_.unit * std::exp(log_variance(space_.steps.grid.locate(bin.y)) / 2));
    }
    const double kick = std::ranges::min(kicks);

    // The start is exact for a linear drift.
    const double kept = 1 - std::clamp(rate, 1e-3, threshold::full_relaxation);
    Parameters start = discrete.parameters;
    for (std::size_t j = 0; j < space_.basis.size(); ++j) {
      start[space_.drift(j)] *= -std::log(kept) / (1 - kept);
      start[space_.log_variance(j)] += std::log(-2 * std::log(kept) / (1 - kept * kept));
    }
    const Curve drift = space_.drift_curve(start);
    const Curve variance = space_.log_variance_curve(start);
    set_curve(start, space_.drift(0), 1, drift);
    set_curve(start, space_.log_variance(0), 0, variance);

    const auto settle = [&](std::span<const double> series, HiddenFit fit) {
      const LevelFilter filter(series, space_, kick);
      double& log_noise = fit.optimum.parameters[space_.log_noise()];
      if (log_noise < std::log(least_start)) log_noise = std::log(least_start);
      fit.optimum.form.noise = true;
      fit = grow(filter, refit(filter, fit), {});
      if (!sees_noise(fit.optimum)) {
        fit.optimum.form.noise = false;
        fit.optimum.parameters[space_.log_noise()] = Space::no_noise;
        fit = refit(filter, fit);
      }
      return with_test(fit, {fit.optimum, check_fit(filter, fit.optimum)});
    };
    return stages_.follow(settle(stages_.first(), {{.parameters = start}, true}), settle);
  }

  void keep(const HiddenFit& fit) { found_.push_back(describe(fit, space_, look_, options_.dt)); }

  const FirstLook& look_;
  const Options& options_;
  const StepMoments moments_;
  const Orders orders_;
  const Space space_;
  const Stages stages_;
  const SignFilter filter_;
  std::vector<Reconstruction> found_;
};

}  // namespace

std::vector<Reconstruction> hidden_accounts(const FirstLook& look, const Options& options) {
  if (options.order > threshold::given_order) return {};
  return Search(look, options).run();
}

}  // namespace longtau::reconstruction

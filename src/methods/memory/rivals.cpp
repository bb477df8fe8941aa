#include "methods/memory/rivals.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "methods/memory/relaxations.hpp"
#include "methods/memory/thresholds.hpp"
#include "numerics/distributions.hpp"

namespace longtau::memory {
namespace {

using Finding = SpectralEvidence::Finding;

// The numbers of factors in the rivals. Each is seen through white noise and an AR(1).
constexpr std::size_t one_relaxation = 3, two_relaxations = 5, three_relaxations = 7;
constexpr double any_noise = 1e12;

/// Sums and differences change the exponent by whole numbers, and leave the noise behind them as it is.
double departure_of(double exponent) { return std::remainder(exponent - 0.5, 1); }

/// The accounts of the frequencies up to a highest one.
class Comparison {
 public:
  Comparison(const likelihood::BandSpectrum& spectrum, Traits traits, double shortest_period)
      : likelihood_({&spectrum, 1}, 2 * std::numbers::pi / shortest_period),
        far_({&spectrum, 1}, 2 * std::numbers::pi / std::max(shortest_period, threshold::far_scale)),
        walk_(traits.walk),
        jumps_(traits.jumps),
        noisy_(traits.noisy),
        length_(static_cast<double>(spectrum.length)),
        cost_(std::log(likelihood_.samples())),
        shortest_period_(shortest_period),
        rivals_(likelihood_, length_, Base::white, {0.5, 0.5}),
        arfima_(likelihood_, length_, Base::arfima, {-0.5, 2}, &rivals_) {}

  double samples() const { return likelihood_.samples(); }

  /// After weigh(): whether a rival fits, but needs so many factors that fewer frequencies may exclude more.
  bool intricate() const { return intricate_; }

  SpectralEvidence weigh() {
    fit_memories();
    const auto [chosen, memory_fits] = simplest_memory();
    const FittedSpectrum& memory = chosen->spectrum;
    const auto [shift, error, mean_error] = among_families(*chosen);
    const double departure = departure_of(memory.hurst());
    const bool departs = std::abs(departure) > threshold::method_bias + threshold::significant_errors * error &&
                         0.5 + departure > threshold::roughest_memory;
    // Against memory that needs nothing on top, the rival does without its AR(1) too.
    const std::size_t two = departs && memory.factors == 0 ? two_relaxations - 1 : two_relaxations;
    SpectralEvidence result{.pvalues = pvalues(two, departs ? departure : 0), .shortest_period = shortest_period_};
    result.departs = memory_fits && departs;
    for (std::size_t k = 1; k <= memory.factors; ++k)
      result.slow = result.slow || memory.log_time(k) > std::log(threshold::longest_short_time);
    // Next to a whole exponent, H could as well be near 0 as near 1.
    const bool whole = std::abs(departure) + threshold::significant_errors * error >= 0.5;
    const bool plain = &memory == &memories_.front().spectrum || (memory.hurst() > 0.5 && memory.hurst() < 1);
    if (memory_fits && (plain || !whole)) {
      result.hurst = 0.5 + departure + shift;
      result.error = std::hypot(mean_error, memory.fit.parameters.size() > 1 ? threshold::family_error : 0);
    }

    const RivalPvalues& p = result.pvalues;
    const bool rejected = std::max({p.one_relaxation, p.two_relaxations, p.level_shifts}) < threshold::rival_rejected;
    const FittedSpectrum rival = simplest_rival();
    // Where a rival is the better account, H may well be 1/2.
    if (result.departs && fits(rival) && yields(memory, rival))
      result.error = std::hypot(result.error, departure / threshold::excluding_errors);
    const bool scales =
        coloured(rival) && rival.at(length_) > threshold::scaling_rise * rival.at(length_ / threshold::scaling_periods);
    const bool rival_holds =
        scales ? has_one_slow_time(rival) && std::max(p.one_relaxation, p.level_shifts) >= threshold::rival_rejected
               : !rejected;
    // Many factors can bend a spectrum that gives no H around anything, such as the lines of a slow cycle.
    const bool telling = !std::isnan(result.hurst) || memory.factors < one_relaxation;
    if (memory_fits && departs && telling && rejected && lasts(memory) &&
        memory.deviance() < rivals_.with(two).deviance() + threshold::allowed_deficit) {
      result.finding = Finding::long_memory;
    } else if (rival_holds && fits(rival) && (!(memory_fits && departs) || yields(memory, rival)) &&
               excludes_memory(rival, scales)) {
      result.finding = scales ? Finding::slow_relaxation : Finding::short_memory;
    } else if (memory_fits && departs) {
      result.finding = Finding::either;
      intricate_ = fits(rival) && rival.factors > one_relaxation && rival.deviance() < memory.deviance();
    } else if (fits(rival) && !rejected) {
      result.finding = Finding::weak;
      intricate_ = rival.factors > one_relaxation;
      if (scales && !walk_ && !jumps_) allow_for_confinement(result, memory);
    }
    return result;
  }

 private:
  struct Memory {
    FittedSpectrum spectrum;
    double criterion;
  };

  void fit_memories() {
    const auto add = [&](const FittedSpectrum& spectrum, double cost) {
      const auto more = static_cast<double>(spectrum.fit.parameters.size() - 1);
      memories_.push_back({spectrum, spectrum.deviance() + cost + cost_ * more});
    };
    const auto least = [&] { return std::ranges::min_element(memories_, {}, &Memory::criterion)->criterion; };
    std::size_t next = one_relaxation;
    RelaxationFits fgn(likelihood_, length_, Base::fgn, likelihood::hurst_range, &rivals_);
    for (std::size_t factors = 0; factors <= two_relaxations; ++factors) {
      if (factors < one_relaxation) add(fgn.with(factors), factors == 0 ? 0 : threshold::cost_of_family);
      add(arfima_.with(factors), threshold::cost_of_family + (factors == 0 ? cost_ : 0));
      // The two bases differ by about one factor, so fractional noise gets many only where ARFIMA needs them.
      if (factors > one_relaxation && memories_.back().criterion < least() + threshold::plausible_deviance) {
        for (; next <= std::min(factors, two_relaxations - 1); ++next) add(fgn.with(next), threshold::cost_of_family);
      }
    }
    if (!walk_)
      add(RelaxationFits(likelihood_, length_, Base::fbm, likelihood::hurst_range).with(0), threshold::cost_of_family);
    // Noise is the likelier account of what a pole or a zero imitates. Where it is expected it costs
    // no parameter, unless the series may be white, when it would leave H open.
    const FittedSpectrum plain = fgn.with(0);
    const bool known = noisy_ && std::abs(plain.hurst() - 0.5) > threshold::significant_errors * plain.fit.errors[0];
    for (const Base base : {Base::fgn, Base::arfima}) {
      add(fit_memory_in_noise(likelihood_, base, {likelihood::hurst_range.from, 2}, walk_, any_noise),
          threshold::cost_of_family / 2 - (known ? cost_ : 0));
    }
  }

  /// The best by its criterion, and whether it fits. If it does not, one that fits and is nearly as good takes its
  /// place.
  std::pair<const Memory*, bool> simplest_memory() {
    std::vector<const Memory*> ranked;
    for (const Memory& memory : memories_) ranked.push_back(&memory);
    std::ranges::stable_sort(ranked, {}, &Memory::criterion);
    for (const Memory* memory : ranked) {
      if (memory->criterion > ranked.front()->criterion + threshold::plausible_deviance) break;
      if (fits(memory->spectrum) && !outdone(memory->spectrum)) return {memory, true};
    }
    return {ranked.front(), false};
  }

  /// Each rival is the case H = 1/2 of a spectrum with memory, so that the root of the gain in deviance is about
  /// normal. Where the `departure` of H is not zero, the test is against that side alone.
  RivalPvalues pvalues(std::size_t two, double departure) {
    const auto on_side = [&](const FittedSpectrum& spectrum) {
      return departure * departure_of(spectrum.hurst()) >= 0 ? spectrum.deviance() : infinity;
    };
    const auto pvalue = [&](const FittedSpectrum& rival) {
      double best = on_side(arfima_.with(rival.factors));
      for (const Memory& memory : memories_) {
        if (memory.spectrum.factors <= rival.factors) best = std::min(best, on_side(memory.spectrum));
      }
      const double gain = rival.deviance() - best;
      const double of_ratio = gain > 0 ? normal_tail(std::sqrt(gain)) * (departure == 0 ? 2 : 1) : 1;
      return fits(rival) ? of_ratio : std::min(of_ratio, fit_pvalue(rival));
    };
    // What excludes two relaxations also excludes those that are a case of them.
    const double of_two = pvalue(rivals_.with(two));
    const double limit = of_two < threshold::rival_rejected ? of_two : 1;
    return {std::min(limit, pvalue(rivals_.with(one_relaxation))), of_two,
            std::min(limit, pvalue(rivals_.with_slow_pole(length_ / threshold::most_level_shifts)))};
  }

  double fit_pvalue(const FittedSpectrum& spectrum) const {
    return likelihood_.fit_pvalue(spectrum.model, spectrum.fit.parameters);
  }
  bool fits(const FittedSpectrum& spectrum) const { return !(fit_pvalue(spectrum) < threshold::misfit); }

  /// Whether three relaxations fit better than their parameters explain, which shows a smooth misfit best.
  bool outdone(const FittedSpectrum& memory) {
    const double gain = memory.deviance() - rivals_.with(three_relaxations).deviance();
    const auto degrees = static_cast<double>(three_relaxations - memory.fit.parameters.size());
    return gain > 0 && chi_squared_tail(gain, degrees) < threshold::misfit;
  }

  /// Whether the long periods show half the departure on their own, and it does not end beyond some time.
  bool lasts(const FittedSpectrum& memory) const {
    if (far_.samples() == 0) return false;
    likelihood::SpectralModel model = memory.model;
    model.starts = {memory.fit.parameters};
    for (std::size_t k = 1; k <= memory.factors; ++k) {
      const double value = memory.fit.parameters[k];
      if (memory.log_time(k) < std::log(threshold::longest_short_time)) model.bounds[k] = {value, value};
    }
    const double departure = departure_of(memory.hurst());
    const likelihood::SpectralFit far = far_.fit(model);
    const double shown = (departure + far.parameters[0] - memory.hurst()) * std::copysign(1, departure);
    return shown > std::max(std::abs(departure) / 2, threshold::far_errors * far.errors[0]) &&
           fit_with_end(likelihood_, memory, length_).deviance() > memory.deviance() - threshold::ending_deviance;
  }

  /// What the families that fit nearly as well as the chosen one say of its H.
  struct Consensus {
    double shift = 0;       ///< to their mean, weighted by their likelihood and their precision
    double error = 0;       ///< of the chosen H
    double mean_error = 0;  ///< of that mean
  };
  Consensus among_families(const Memory& chosen) const {
    const auto& [best, least] = chosen;
    double total = 0, shifts = 0, squares = 0, precision = 0, pull = 0;
    for (const auto& [spectrum, criterion] : memories_) {
      if (criterion > least + threshold::plausible_deviance) continue;
      const double shift = std::remainder(spectrum.hurst() - best.hurst(), 1), own = spectrum.fit.errors[0];
      const double error = std::min(own, best.fit.errors[0] + std::abs(shift));
      const double weight = std::exp((least - criterion) / 2);
      total += weight;
      shifts += weight * shift;
      squares += weight * (error * error + shift * shift);
      // Beyond a whole exponent, H begins again from the other end.
      if (std::abs(departure_of(best.hurst()) + shift) > 0.5) continue;
      precision += weight / (own * own);
      pull += weight / (own * own) * shift;
    }
    const double mean = pull / precision;
    const auto error_at = [&](double at) {
      return std::min(0.5, std::sqrt((squares - 2 * at * shifts) / total + at * at));
    };
    return {mean, error_at(0), error_at(mean)};
  }

  /// Under loud noise, H can be that of the noise itself, while confined fractional motion makes the slow part.
  void allow_for_confinement(SpectralEvidence& evidence, const FittedSpectrum& memory) const {
    const FittedSpectrum confined =
        fit_relaxing_memory_in_noise(likelihood_, {threshold::roughest_excluded, 1}, length_);
    if (confined.deviance() > memory.deviance() + threshold::excluding_deviance) return;
    const double reach = std::abs(confined.hurst() - evidence.hurst) / threshold::excluding_errors;
    evidence.error = std::max(evidence.error, std::min(0.5, confined.fit.errors[0] + reach));
  }

  /// It has at least a pole and a zero, so that memory is excluded with as much on top of it. Where
  /// octaves were given up, it has a further pole for what is left of their short memory.
  FittedSpectrum simplest_rival() {
    std::size_t best = shortest_period_ > 2 ? 3 : 2;
    const auto criterion = [&](std::size_t factors) {
      return rivals_.with(factors).deviance() + cost_ / 2 * static_cast<double>(factors);
    };
    for (std::size_t factors = best + 1; factors <= two_relaxations; ++factors) {
      if (criterion(factors) < criterion(best)) best = factors;
    }
    return rivals_.with(best);
  }

  bool coloured(const FittedSpectrum& rival) {
    return rivals_.with(0).deviance() > rival.deviance() + threshold::coloured_deviance;
  }

  /// Several slow relaxations are how long memory looks, and no simpler an account of scaling.
  static bool has_one_slow_time(const FittedSpectrum& rival) {
    return rival.factors == 2 || (rival.factors == 3 && std::min(rival.log_time(1), rival.log_time(3)) <
                                                            std::log(threshold::longest_short_time));
  }

  /// By this much more than its further parameters explain.
  static bool beats(const FittedSpectrum& rival, const FittedSpectrum& memory,
                    double margin = threshold::excluding_deviance) {
    const double further = static_cast<double>(rival.factors) - static_cast<double>(memory.fit.parameters.size());
    return memory.deviance() > rival.deviance() + margin + threshold::cost_of_factor * std::max(further, 0.0);
  }

  /// Memory that is weaker than the verdicts exclude, and that does not last, need only fit clearly worse.
  bool yields(const FittedSpectrum& memory, const FittedSpectrum& rival) const {
    const bool weak = std::abs(departure_of(memory.hurst())) + threshold::significant_errors * memory.fit.errors[0] <
                      threshold::excluded_departure;
    return beats(rival, memory) ||
           (weak && memory.deviance() > rival.deviance() + threshold::excluding_deviance && !lasts(memory));
  }

  bool excludes_memory(const FittedSpectrum& rival, bool scales) {
    constexpr double low = 0.5 - threshold::excluded_departure, high = 0.5 + threshold::excluded_departure;
    const double margin = scales ? threshold::excluding_deviance_of_scaling : threshold::excluding_deviance;
    const auto excluded = [&](const FittedSpectrum& spectrum) { return beats(rival, spectrum, margin); };
    // Only their jumps tell level shifts from fractional motion in noise, confined or not, as in stochastic volatility.
    const bool shifts = scales && jumps_;
    const bool slow = !walk_ && !shifts && (scales || rival.factors > one_relaxation);
    const double loudest = coloured(rival) && !walk_ ? any_noise : threshold::loudest_noise;
    for (const Interval range : {Interval{threshold::roughest_excluded, low}, Interval{high, 1}}) {
      if (!excluded(RelaxationFits(likelihood_, length_, Base::arfima, range, &rivals_).with(rival.factors)))
        return false;
      if (slow && !excluded(fit_relaxing_memory_in_noise(likelihood_, range, length_))) return false;
      for (const double sums : {0.0, 1.0}) {
        if (sums > 0 && shifts) continue;
        const Interval summed{range.from + sums, range.to + sums};
        if (!excluded(fit_memory_in_noise(likelihood_, Base::fgn, summed, walk_, loudest))) return false;
      }
    }
    return std::ranges::all_of(memories_, [&](const Memory& memory) {
      const FittedSpectrum& other = memory.spectrum;
      return other.factors > std::max(one_relaxation, rival.factors) ||
             std::abs(departure_of(other.hurst())) < threshold::excluded_departure ||
             other.deviance() > rival.deviance() - threshold::excluding_deviance;
    });
  }

  likelihood::SpectralLikelihood likelihood_, far_;
  bool walk_, jumps_, noisy_;
  double length_;
  double cost_;  ///< of a parameter, in deviance
  double shortest_period_;
  RelaxationFits rivals_, arfima_;
  std::vector<Memory> memories_;
  bool intricate_ = false;
};

}  // namespace

SpectralEvidence weigh_spectrum(const likelihood::BandSpectrum& spectrum, Traits traits) {
  SpectralEvidence result;
  std::optional<SpectralEvidence> precise;  // the first to find H near 1/2
  for (double period = 2;; period *= 4) {
    Comparison comparison(spectrum, traits, period);
    if (period > 2 && comparison.samples() < threshold::fewest_in_band) break;
    const SpectralEvidence evidence = comparison.weigh();
    if (!precise && !evidence.departs && !std::isnan(evidence.hurst)) precise = evidence;
    // Once a rival has fitted, fewer frequencies can add only that long memory is excluded.
    const bool excludes = evidence.finding == Finding::short_memory || evidence.finding == Finding::slow_relaxation;
    if (period == 2 || excludes || (result.finding == Finding::neither && evidence.finding != Finding::neither))
      result = evidence;
    if (evidence.finding != Finding::neither && !comparison.intricate()) break;
  }
  if (precise && result.finding != Finding::long_memory && !(result.error < precise->error)) {
    result.hurst = precise->hurst;
    result.error = precise->error;
  }
  return result;
}

}  // namespace longtau::memory

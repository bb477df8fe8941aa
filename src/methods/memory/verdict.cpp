#include "methods/memory/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "methods/memory/plateau.hpp"
#include "methods/memory/spectra.hpp"
#include "numerics/distributions.hpp"

namespace longtau::memory {
namespace {

constexpr double significant = 3;  // standard errors
constexpr double most_uneven_gaussian = 2;
constexpr double most_uneven_interior = 2.4;
constexpr double nearest_far_scale = 32;

Judgement finding(Ground ground, const Plateau& plateau) {
  return {ground, 0.5 + plateau.departure(), plateau.error, 2 * normal_tail(plateau.distance(plateau.neutral())),
          plateau.scales()};
}

/// Whether fractional noise, or its running sum, could make the plateau. At H = 0.95 the bend of 1/tau lifts the
/// exponent of counts past 2; a smooth curve has 2.5 or more.
bool fractional(const Plateau& plateau) { return plateau.exponent > 0 && plateau.exponent < 2.1; }

bool departs(const Plateau& plateau) {
  return fractional(plateau) && plateau.distance(plateau.neutral()) > significant;
}

double far_scale(const Plateau& plateau) { return std::max(nearest_far_scale, 4 * plateau.scales().from); }

/// Memory of finite range fades, so the far octaves must show the departure on their own, and the more clearly the
/// less precise they are.
bool confirmed(const Plateau& plateau, const Plateau& far) {
  const double departure = (far.exponent - plateau.neutral()) * std::copysign(1, plateau.departure());
  return departs(plateau) &&
         departure > std::max({std::abs(plateau.departure()) / 2, 1.5 * far.error, 3 * far.error - 0.06});
}

bool lasts(const Plateau& plateau) { return confirmed(plateau, Plateau(between(plateau.octaves, far_scale(plateau)))); }

/// Whether the fluctuations are as evenly spread in time as those of a Gaussian series.
bool even(const Plateau& plateau) { return plateau.unevenness() < most_uneven_gaussian; }

/// Whether some run of the last octaves falls back towards the exponent without memory.
bool gives_way(const Plateau& plateau) {
  for (std::size_t count = 2; count < plateau.octaves.size(); ++count) {
    const Plateau last(plateau.octaves.last(count));
    const double loss = (plateau.exponent - last.exponent) * std::copysign(1, plateau.departure());
    if (loss > std::abs(plateau.departure()) / 2 && loss > 2.5 * last.error) return true;
  }
  return false;
}

/// A crossover between two exponents can pass for a plateau, so the power law must also fit better than any crossover.
bool beats_finite_range(const Plateau& plateau) {
  const double rival =
      std::min(fit_finite_range(plateau.octaves, false).misfit, fit_finite_range(plateau.octaves, true).misfit);
  return rival > plateau.misfit() + 4;
}

std::vector<Octave> precise_ones(std::vector<Octave> octaves) {
  std::erase_if(octaves, [](const Octave& octave) { return !(octave.error < 0.2); });
  return octaves;
}

/// A precise plateau at 3/2. Coarser octaves may fall below it, since drift towards a level does that.
std::optional<Plateau> brownian_plateau(std::span<const Octave> octaves) {
  for (; octaves.size() >= 2; octaves = octaves.first(octaves.size() - 1)) {
    const Plateau plateau = last_plateau(octaves);
    if (plateau.octaves.size() >= 2 && plateau.error < 0.06 && plateau.distance(1.5) < 1.5) return plateau;
    if (!(octaves.back().exponent < 1.5) || lasts(plateau)) break;
  }
  return std::nullopt;
}

/// Below its period a cycle is smooth; beyond it, it dies away faster than any noise, whose exponent is at least -1/2.
std::optional<Judgement> cycle_in(std::span<const Octave> octaves) {
  bool rose = false;
  for (const Octave& octave : octaves) {
    rose = rose || octave.exponent > 2;
    if (octave.exponent < -0.5 && octave.misfit(rose ? 0 : -0.5) > significant * significant) {
      return Judgement{.ground = Ground::cycle, .scales = {octave.scale, 4 * octave.scale}};
    }
  }
  return std::nullopt;
}

/// The questions are asked in the order of docs/memory.md.
class Case {
 public:
  explicit Case(const Survey& survey)
      : survey_(survey),
        top_(survey.plain.back().scale),
        interior_(precise_ones(survey.interior)),
        overall_(last_plateau(survey.plain)),
        local_(last_plateau(interior_)),
        longest_(between(survey.plain, top_ / 8)),
        ranked_(between(survey.ranked, top_ / 32)) {}

  Judgement judge() const {
    if (power_law()) return finding(Ground::power_law, overall_);
    const std::optional<Judgement> quiet = without_scaling();
    if (quiet && quiet->verdict() == Verdict::none) return *quiet;
    if (driven()) return driving_noise();
    const std::optional<Judgement> imitation = finite_range();
    if (imitation && imitation->verdict() == Verdict::none) return *imitation;
    if (!quiet && !leans_one_way()) {
      if (const auto brownian = brownian_plateau(interior_)) return finding(Ground::local_diffusion, *brownian);
    }
    if (imitation) return *imitation;
    return quiet ? *quiet : doubt();
  }

 private:
  bool power_law() const {
    return overall_.exponent < 2.02 && lasts(overall_) && !gives_way(overall_) && even(overall_) &&
           even(Plateau(between(overall_.octaves, far_scale(overall_)))) && beats_finite_range(overall_);
  }

  bool driven() const {
    if (!(local_.exponent > 1.05 && departs(local_) && local_.unevenness() < most_uneven_interior)) return false;
    if (lasts(local_) && beats_finite_range(local_)) return true;
    // Walls, drift and noise can only lower the exponent. So where they cut the plateau short, persistence needs less
    // proof, and the whole series may supply the far octaves.
    const Interval band = local_.scales();
    const bool confined = !even(Plateau(between(survey_.plain, band.from, band.to)));
    const double far = far_scale(local_);
    return local_.departure() > 0 && confined &&
           (lasts(local_) || confirmed(local_, Plateau(between(survey_.plain, far, 2 * far))));
  }

  /// Octaves finer than the best-measured one see only the most active levels, where the exponent is the most bent.
  Judgement driving_noise() const {
    const Plateau coarser(between(local_.octaves, std::ranges::min(local_.octaves, {}, &Octave::error).scale));
    Judgement result = finding(Ground::driven, local_);
    result.hurst = coarser.exponent - 1;
    result.error = std::hypot(coarser.error, 0.05 * coarser.departure());
    return result;
  }

  /// Whether a single power law with memory fits all of an even series, although it could not be confirmed.
  bool leans_one_way() const {
    return overall_.octaves.size() == survey_.plain.size() && even(overall_) &&
           overall_.distance(overall_.neutral()) > 2;
  }

  /// Bursts leave the plain exponents so loose that they would agree with anything; ranks show what they hide.
  bool bursty() const { return !even(Plateau(between(survey_.plain, top_ / 32))); }
  bool ranks_wander() const { return bursty() && ranked_.exponent > 0.5 && ranked_.distance(0.5) > significant; }

  /// Whether finer scales show a strong dependence, which has then come to its end.
  bool faded_to(double exponent) const {
    return std::ranges::any_of(between(survey_.plain, 0, overall_.scales().from / 2), [&](const Octave& octave) {
      return std::abs(octave.exponent - exponent) > 0.25 + 2 * octave.error;
    });
  }

  bool settles_at(double exponent) const {
    return std::abs(overall_.exponent - exponent) < 0.5 && longest_.distance(exponent) < significant &&
           overall_.distance(exponent) < (faded_to(exponent) ? significant : 2);
  }

  /// Nothing, if the series scales at long scales.
  std::optional<Judgement> without_scaling() const {
    const bool white_steps = survey_.walk && settles_at(1.5);
    if (!white_steps && ranks_wander()) return std::nullopt;
    if (!white_steps && !settles_at(0.5)) {
      const bool differenced = std::abs(overall_.exponent + 0.5) < 0.25 && longest_.distance(-0.5) < significant;
      if (survey_.walk || !differenced) return std::nullopt;
      return Judgement{.ground = Ground::returning, .scales = overall_.scales()};
    }
    const Plateau& best = !white_steps && bursty() && ranked_.error < overall_.error ? ranked_ : overall_;
    Judgement result = finding(survey_.walk && !white_steps ? Ground::returning : Ground::white, best);
    const double departure = std::abs(best.departure());
    const bool precise = departure + 2 * best.error < 0.2;
    // Between rare excursions a series may rest at a wall, where its ranks show only rounding.
    const bool resting = !white_steps && bursty() && overall_.octaves.size() < survey_.plain.size();
    if (resting || (!precise && !(faded_to(best.neutral()) && departure + best.error < 0.45))) {
      result.ground = Ground::imprecise;
    }
    return result;
  }

  /// One relaxation time, if that fits every octave and long memory does not.
  std::optional<Judgement> finite_range() const {
    const Plateau whole(survey_.plain);
    for (const bool summed : {false, true}) {
      if (summed && !survey_.walk) break;
      const FiniteRangeFit fit = fit_finite_range(survey_.plain, summed);
      const double pvalue = chi_squared_tail(fit.misfit, static_cast<double>(survey_.plain.size() - 2));
      if (pvalue < 0.003) continue;
      if (fractional(whole) && whole.distance(whole.neutral()) > 2 && whole.misfit() < fit.misfit + 6) continue;
      if (noisy_memory_misfit(survey_.plain, summed) < fit.misfit + 2) continue;
      if (fit.time > top_ / 32 || ranks_wander()) {
        return Judgement{.ground = Ground::level_shifts, .pvalue = pvalue, .scales = whole.scales()};
      }
      if (bursty()) continue;
      return Judgement{.ground = Ground::relaxation, .pvalue = pvalue, .scales = {fit.time, 2 * top_}};
    }
    return std::nullopt;
  }

  Judgement doubt() const {
    if (const auto cycle = cycle_in(survey_.plain)) return *cycle;
    if (overall_.exponent > 2.1) return {.ground = Ground::smooth, .scales = overall_.scales()};
    if (local_.exponent > 1.05 && departs(local_)) {
      return finding(local_.unevenness() < most_uneven_interior ? Ground::narrow : Ground::intermittent, local_);
    }
    if (departs(overall_) && overall_.octaves.size() >= 3) {
      return finding(even(overall_) ? Ground::narrow : Ground::intermittent, overall_);
    }
    if (overall_.octaves.size() == survey_.plain.size() && fractional(overall_)) {
      return finding(Ground::imprecise, overall_);
    }
    if (survey_.plain.front().exponent < 0.25 && longest_.exponent > 0.5) return {.ground = Ground::too_coarse};
    return {.ground = Ground::curved};
  }

  const Survey& survey_;
  double top_;  ///< the scale of the last octave
  std::vector<Octave> interior_;
  Plateau overall_;  ///< of the whole series, up to the longest scale
  Plateau local_;    ///< where it moves freely
  Plateau longest_;  ///< the last four octaves, whether they agree or not
  Plateau ranked_;   ///< the last six octaves of the ranks
};

}  // namespace

Judgement judge(const Survey& survey) {
  if (survey.known < fewest_known_samples) return {.ground = Ground::too_short};
  if (survey.plain.empty()) return {.ground = Ground::featureless};
  if (survey.plain.size() < 5) return {.ground = Ground::too_short};
  return Case(survey).judge();
}

}  // namespace longtau::memory

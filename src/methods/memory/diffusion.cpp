#include "methods/memory/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "methods/memory/crossover.hpp"
#include "methods/memory/plateau.hpp"
#include "methods/memory/thresholds.hpp"
#include "numerics/distributions.hpp"

namespace longtau::memory {
namespace {

constexpr double brownian_exponent = 1.5;

bool departs(const Plateau& plateau) {
  return plateau.exponent > 0 && plateau.exponent < threshold::smoothest_motion &&
         plateau.distance(plateau.neutral()) > threshold::significant_errors;
}

double far_scale(const Plateau& plateau) {
  return std::max(threshold::far_scale, threshold::far_factor * plateau.scales().from);
}

/// Memory of finite range fades, so the far octaves must show half the departure on their own, and the more clearly the
/// less precise they are.
bool confirmed(const Plateau& plateau, const Plateau& far) {
  const double departure = (far.exponent - plateau.neutral()) * std::copysign(1, plateau.departure());
  return departs(plateau) &&
         departure > std::max({std::abs(plateau.departure()) / 2, threshold::far_errors * far.error,
                               threshold::significant_errors * far.error - threshold::far_allowance});
}

bool lasts(const Plateau& plateau) { return confirmed(plateau, Plateau(between(plateau.octaves, far_scale(plateau)))); }

bool driven(const Plateau& local, const Survey& survey, bool walk) {
  // A walk seldom returns to a level, so weighting the levels evens out much of its bursts too.
  const double uneven = walk ? threshold::gaussian_unevenness : threshold::moderate_unevenness;
  if (!(local.exponent > threshold::roughest_motion && departs(local) && local.unevenness() < uneven)) {
    return false;
  }
  if (lasts(local) && crossover_misfit(local.octaves) > local.misfit() + threshold::crossover_margin) return true;
  // Walls, drift and noise can only lower the exponent. So where they cut the plateau short, persistence needs less
  // proof, and the whole series may supply the far octaves.
  const Interval band = local.scales();
  const bool confined =
      !(Plateau(between(survey.plain, band.from, band.to)).unevenness() < threshold::gaussian_unevenness);
  const double far = far_scale(local);
  return local.departure() > 0 && confined &&
         (lasts(local) || confirmed(local, Plateau(between(survey.plain, far, 2 * far))));
}

/// A precise plateau at 3/2, even within each level, as a diffusion has. Coarser octaves may fall below it, since drift
/// towards a level does that.
std::optional<Plateau> brownian_plateau(std::span<const Octave> octaves) {
  for (; octaves.size() >= 2; octaves = octaves.first(octaves.size() - 1)) {
    const Plateau plateau = last_plateau(octaves);
    const double reach = std::abs(plateau.exponent - brownian_exponent) + threshold::excluding_errors * plateau.error;
    // Noise or short memory below and drift above can bring any one octave to 3/2.
    const bool clear_below = plateau.octaves.size() == octaves.size() && octaves.front().scale >= threshold::far_scale;
    const auto telling = [](const Octave& octave) { return octave.error < threshold::telling_error; };
    if ((clear_below || std::ranges::count_if(plateau.octaves, telling) >= 2) &&
        reach < threshold::excluded_departure && plateau.distance(brownian_exponent) < threshold::brownian_errors &&
        plateau.unevenness() < threshold::gaussian_unevenness) {
      return plateau;
    }
    if (!(octaves.back().exponent < brownian_exponent) || lasts(plateau)) break;
  }
  return std::nullopt;
}

double pvalue_of(const Plateau& plateau) { return 2 * normal_tail(plateau.distance(brownian_exponent)); }

}  // namespace

InteriorEvidence weigh_interior(const Survey& survey, bool walk) {
  using Finding = InteriorEvidence::Finding;
  std::vector<Octave> octaves = survey.interior;
  std::erase_if(octaves, [](const Octave& octave) { return !(octave.error < threshold::usable_error); });
  const Plateau local = last_plateau(octaves);
  if (driven(local, survey, walk)) {
    // Octaves finer than the best-measured one see only the most active levels, where the exponent is the most bent.
    const Plateau coarser(between(local.octaves, std::ranges::min(local.octaves, {}, &Octave::error).scale));
    return {Finding::driven, pvalue_of(local), coarser.exponent - 1,
            std::hypot(coarser.error, threshold::bend_error * coarser.departure()), local.scales()};
  }
  if (const auto plateau = brownian_plateau(octaves)) {
    return {Finding::brownian, pvalue_of(*plateau), plateau->exponent - 1, plateau->error, plateau->scales()};
  }
  return {};
}

}  // namespace longtau::memory

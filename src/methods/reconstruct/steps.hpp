/// A series as the list of its steps, each with its level and the signs that came before it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "methods/reconstruct/spline.hpp"

namespace longtau::reconstruction {

/// The known signs before a step: a leading 1, then a bit for each sign from the latest back, 1 for up. A gap, a zero
/// increment or the start of the series leaves fewer signs than the order, and such a context is a class of its own.
using Context = std::uint16_t;
inline constexpr int max_order = 14;
constexpr std::size_t context_count(int order) { return std::size_t{2} << order; }
/// Forgets all but the latest `order` signs.
constexpr std::size_t shorten(std::size_t context, int order) {
  const int excess = static_cast<int>(std::bit_width(context)) - 1 - order;
  return excess > 0 ? context >> excess : context;
}

struct Step {
  double change = 0;
  float t = 0;
  std::uint16_t cell = 0;
  Context context = 1;

  CellPoint place() const { return {cell, t}; }
};

/// The levels from which a series steps.
struct Levels {
  /// Throws Failure for a series that is too short or constant.
  explicit Levels(std::span<const double> series);
  double quantile(double share) const;
  double share_below(double y) const;

  static constexpr std::size_t fewest_steps = 2000;
  std::size_t steps = 0;  ///< between two known samples
  std::size_t ties = 0;   ///< steps that are exactly zero
  double lowest = 0;      ///< of all samples
  double highest = 0;
  std::vector<double> sorted;  ///< the levels of all steps, or of an even selection from a long series
};

/// The series repeats the same levels too often for curves to be laid over them.
struct TooFewLevels {};

/// The steps that start between two quantiles of the level, in the order of time.
struct Steps {
  /// Throws TooFewLevels.
  Steps(std::span<const double> series, const Levels& levels, double low_share, double high_share, int order);

  /// The edges are evenly spaced in the logit of the rank. That is nearly even in y for a Gaussian density and
  /// geometric in a power-law tail, where drift and diffusion vary on the scale of y itself.
  LevelGrid grid;
  int depth = 0;  ///< the most signs that a context holds
  std::vector<Step> all;
  std::vector<double> counts;      ///< of each cell
  std::vector<CellPoint> centres;  ///< the mean level in each cell
};

}  // namespace longtau::reconstruction

#include "methods/reconstruct/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "longtau/error.hpp"

namespace longtau::reconstruction {
namespace {

double logit(double share) { return std::log(share / (1 - share)); }

LevelGrid make_grid(const Levels& levels, double low_share, double high_share) {
  const double from = logit(low_share);
  const double span = logit(high_share) - from;
  const double outermost = static_cast<double>(levels.steps) * std::min(low_share, 1 - high_share) * span;
  constexpr double fewest_in_cell = 4;
  // Rounded data put two edges on one value; wider cells may still tell them apart.
  for (std::size_t cells = 512; cells >= 16; cells /= 2) {
    if (cells > 16 && outermost < fewest_in_cell * static_cast<double>(cells)) continue;
    LevelGrid grid;
    for (std::size_t i = 0; i <= cells; ++i) {
      const double x = from + span * static_cast<double>(i) / static_cast<double>(cells);
      grid.edges.push_back(levels.quantile(1 / (1 + std::exp(-x))));
    }
    if (std::ranges::adjacent_find(grid.edges, std::greater_equal()) == grid.edges.end()) return grid;
  }
  throw TooFewLevels();
}

}  // namespace

Levels::Levels(std::span<const double> series)
    : lowest(std::numeric_limits<double>::infinity()), highest(-std::numeric_limits<double>::infinity()) {
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (std::isnan(series[i])) continue;
    lowest = std::min(lowest, series[i]);
    highest = std::max(highest, series[i]);
    if (i == 0 || std::isnan(series[i - 1])) continue;
    ++steps;
    ties += series[i] == series[i - 1] ? 1 : 0;
  }
  if (steps < fewest_steps) {
    throw Failure(fmt::format("the series is too short: it has {} steps between known samples, and {} are needed",
                              steps, fewest_steps));
  }
  if (ties == steps) throw Failure("the series is constant");
  if (const double range = highest - lowest; !(range > 1e-100 && range < 1e100)) {
    throw Failure(fmt::format("the series spans {:g}; rescale it to span between 1e-100 and 1e100", range));
  }
  const std::size_t stride = steps / 200'000 + 1;
  for (std::size_t i = 1, skip = 0; i < series.size(); ++i) {
    if (std::isnan(series[i] - series[i - 1]) || skip-- > 0) continue;
    sorted.push_back(series[i - 1]);
    skip = stride - 1;
  }
  std::ranges::sort(sorted);
}

double Levels::quantile(double share) const {
  return sorted[static_cast<std::size_t>(std::lround(share * static_cast<double>(sorted.size() - 1)))];
}

double Levels::share_below(double y) const {
  return static_cast<double>(std::ranges::lower_bound(sorted, y) - sorted.begin()) / static_cast<double>(sorted.size());
}

Steps::Steps(std::span<const double> series, const Levels& levels, double low_share, double high_share, int order)
    : grid(make_grid(levels, low_share, high_share)), depth(order), counts(grid.cells()), centres(grid.cells()) {
  all.reserve(levels.steps);
  unsigned signs = 0;  // the latest in bit depth - 1
  int known = 0;
  for (std::size_t i = 1; i < series.size(); ++i) {
    const double change = series[i] - series[i - 1];
    if (!std::isnan(change) && grid.holds(series[i - 1])) {
      const CellPoint at = grid.locate(series[i - 1]);
      const auto context = static_cast<Context>((signs | 1U << depth) >> (depth - known));
      all.push_back({change, static_cast<float>(at.t), static_cast<std::uint16_t>(at.cell), context});
      counts[at.cell] += 1;
      centres[at.cell].t += at.t;
    }
    signs = signs >> 1 | static_cast<unsigned>(change > 0) << (depth - 1);
    known = std::abs(change) > 0 ? std::min(known + 1, depth) : 0;
  }
  // No cell is empty, since its lower edge is the level of a step.
  for (std::size_t cell = 0; cell < centres.size(); ++cell) centres[cell] = {cell, centres[cell].t / counts[cell]};
}

}  // namespace longtau::reconstruction

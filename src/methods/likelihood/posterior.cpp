#include "methods/likelihood/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/mean_variance.hpp"
#include "numerics/roots.hpp"

namespace longtau::likelihood {
namespace {

/// Cells whose deviance exceeds the least by more than this hold a ten-thousandth of the posterior.
constexpr double negligible_deviance = 18;
constexpr std::size_t search_cells = 12;
constexpr std::size_t hurst_cells = 32;
constexpr std::size_t noise_cells = 20;

/// Equal cells of a range.
struct Axis {
  Interval range;
  std::size_t cells = 1;

  double at(double position) const {
    return range.from + (range.to - range.from) * position / static_cast<double>(cells);
  }
  double width() const { return at(1) - at(0); }
  double middle(std::size_t cell) const { return at(static_cast<double>(cell) + 0.5); }

  /// Keeps these cells and a margin, since a thin ridge can pass between the middles. True if that is much less.
  bool narrow(std::size_t first, std::size_t last) {
    const double from = std::max(0.0, static_cast<double>(first) - 1.5);
    const double to = std::min(static_cast<double>(cells), static_cast<double>(last) + 2.5);
    range = {at(from), at(to)};
    return to - from < 0.6 * static_cast<double>(cells);
  }
};

struct Cell {
  std::size_t row = 0, column = 0;
  Parameters parameters;
  double deviance = 0;
  double noise = 0;
};

/// The density of the share u below. It is flat up to a noise of one step, and has a fifth of its mass above.
double prior_of(double share) { return 1.6 * std::min(1.0, std::pow(2 * (1 - share), 3)); }

/// The axis of the noise is its share u in the sum of the two standard deviations.
std::vector<Cell> tabulate(const std::function<Evaluation(const Parameters&)>& evaluate, const Axis& hurst,
                           const Axis& noise, bool noisy) {
  std::vector<Cell> cells;
  for (std::size_t row = 0; row < hurst.cells; ++row) {
    for (std::size_t column = 0; column < noise.cells; ++column) {
      const double ratio = noise.middle(column) / (1 - noise.middle(column));
      Parameters x{hurst.middle(row)};
      if (noisy) x.push_back(ratio * ratio / (1 + ratio * ratio));
      const Evaluation here = evaluate(x);
      cells.push_back({row, column, x, here.deviance, ratio * std::exp(here.log_scale)});
    }
  }
  return cells;
}

}  // namespace

double Posterior::below(double value) const {
  const double position =
      std::clamp((value - range.from) / (range.to - range.from), 0.0, 1.0) * static_cast<double>(masses.size());
  const std::size_t cell = std::min(static_cast<std::size_t>(position), masses.size() - 1);
  return std::accumulate(masses.begin(), masses.begin() + static_cast<std::ptrdiff_t>(cell),
                         (position - static_cast<double>(cell)) * masses[cell]);
}

Mixture::Mixture(const Posterior& clean, const Posterior& noisy, double prior)
    : probability(1 / (1 + (1 - prior) / prior * std::exp(clean.log_evidence - noisy.log_evidence))) {
  const auto below = [&](double h) { return std::lerp(clean.below(h), noisy.below(h), probability); };
  hurst = find_root([&](double h) { return below(h) - 0.5; }, hurst_range);
  hurst_error =
      find_root([&](double reach) { return below(hurst + reach) - below(hurst - reach) - 0.95; }, {0, 1}) / two_sided;
}

Posterior posterior(const std::function<Evaluation(const Parameters&)>& evaluate, bool noisy) {
  Axis hurst{hurst_range, search_cells};
  Axis noise = noisy ? Axis{{0, 1}, search_cells} : Axis{{0, 0}, 1};
  for (int round = 0; round < 12; ++round) {
    std::vector<Cell> cells = tabulate(evaluate, hurst, noise, noisy);
    const double least = std::ranges::min(cells, {}, &Cell::deviance).deviance;
    std::erase_if(cells, [&](const Cell& cell) { return cell.deviance > least + negligible_deviance; });
    const auto [left, right] = std::ranges::minmax(cells, {}, &Cell::column);
    const bool fewer_rows = hurst.narrow(cells.front().row, cells.back().row);
    if (!noise.narrow(left.column, right.column) && !fewer_rows) break;
  }
  hurst.cells = hurst_cells;
  if (noisy) noise.cells = noise_cells;
  const std::vector<Cell> cells = tabulate(evaluate, hurst, noise, noisy);
  const Cell best = std::ranges::min(cells, {}, &Cell::deviance);

  std::vector<double> masses(hurst.cells);
  double total = 0, first = 0, second = 0;
  const double unit = noisy ? best.noise : 1;
  for (const Cell& cell : cells) {
    const double mass =
        std::exp((best.deviance - cell.deviance) / 2) * (noisy ? prior_of(noise.middle(cell.column)) : 1);
    masses[cell.row] += mass;
    total += mass;
    first += mass * cell.noise / unit;
    second += mass * std::pow(cell.noise / unit, 2);
  }
  for (double& mass : masses) mass /= total;
  Posterior result{.mode = best.parameters,
                   .deviance = best.deviance,
                   .log_evidence = std::log(total * hurst.width() * (noisy ? noise.width() : 1)) - best.deviance / 2,
                   .range = hurst.range,
                   .masses = std::move(masses)};
  const auto quantile = [&](double share) {
    return find_root([&](double h) { return result.below(h) - share; }, hurst.range);
  };
  result.hurst = quantile(0.5);
  result.hurst_error = (quantile(0.975) - quantile(0.025)) / (2 * two_sided);
  if (noisy) {
    result.noise = unit * first / total;
    result.noise_error = unit * std::sqrt(std::max(0.0, second / total - std::pow(first / total, 2)));
  }
  return result;
}

}  // namespace longtau::likelihood

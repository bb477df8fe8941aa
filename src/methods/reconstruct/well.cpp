#include "methods/reconstruct/well.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <vector>

#include "methods/reconstruct/thresholds.hpp"

namespace longtau::reconstruction {
namespace {

CellPoint zero_in(const Curve& curve, std::size_t cell) {
  const double left = curve({cell, 0});
  return {cell, left / (left - curve({cell, 1}))};
}

/// The falling zero of `standard` towards which the series is drawn most clearly, if it is drawn to any.
std::optional<CellPoint> clearest_centre(const Fit& fit, const Curve& standard, const OfLevel& precision,
                                         double inflation) {
  struct Basin {
    std::optional<CellPoint> centre;
    double pull = 0;
    double count = 0;
  };
  std::vector<Basin> basins(1);
  for (const CellPoint& at : fit.steps.centres) {
    const bool rises_left = standard({at.cell, 0}) > 0;
    const bool rises_right = standard({at.cell, 1}) > 0;
    if (!rises_left && rises_right) basins.emplace_back();
    if (rises_left && !rises_right) basins.back().centre = zero_in(standard, at.cell);
    basins.back().pull += fit.steps.counts[at.cell] * std::abs(standard(at)) * precision(at);
    basins.back().count += fit.steps.counts[at.cell];
  }
  // A free walk also seems drawn to its middle, but seldom by four standard errors.
  double clearest = 4 * inflation;
  std::optional<CellPoint> centre;
  for (const Basin& basin : basins) {
    if (basin.centre && basin.pull > clearest * std::sqrt(basin.count)) {
      clearest = basin.pull / std::sqrt(basin.count);
      centre = basin.centre;
    }
  }
  return centre;
}

}  // namespace

Well find_well(const Fit& fit, const Curve& drift, const OfLevel& drift_error, const Curve& standard, double dt,
               const OfLevel& precision) {
  // Persistence widens the error of a mean of many kicks.
  const double inflation = std::sqrt(std::max(fit.long_run_variance(std::identity()), 1.0));
  const std::optional<CellPoint> centre =
      precision ? clearest_centre(fit, standard, precision, 1)
                : clearest_centre(
                      fit, standard, [&](CellPoint at) { return fit.precision(at); }, inflation);
  if (!centre) return {};
  const LevelGrid& grid = fit.steps.grid;
  const double push = -drift(*centre);
  const Basis basis(grid, 2);
  const double push_error =
      std::hypot(inflation * Gram(basis, fit.drift_weights()).error(basis, *centre), drift_error(*centre));
  Well well{.centre = grid.level(*centre), .push = {push / dt, push_error / dt}};

  // Follow the drift from the centre down to the bottom.
  const bool leftwards = push > 0;
  for (std::size_t cell = centre->cell; cell < grid.cells(); cell = leftwards ? cell - 1 : cell + 1) {
    const double fall = drift({cell, 0}) - drift({cell, 1});
    if (drift({cell, 0}) < 0 || drift({cell, 1}) >= 0) continue;
    const CellPoint bottom = zero_in(drift, cell);
    const double run = grid.width(cell) / fall;
    well.bottom = {grid.level(bottom), run * drift_error(bottom)};
    well.shift = {well.centre - well.bottom.value, run * push_error};
    return well;
  }
  // The bottom is off the grid. Continue the drift's chord from the centre, which is exact only if it is straight.
  const CellPoint far = grid.edge(leftwards ? grid.cells() / 4 : 3 * grid.cells() / 4);
  const double slope = (drift(far) + push) / (grid.level(far) - well.centre);
  if (slope < 0) well.extrapolated = well.centre + push / slope;
  return well;
}

Zeros find_zeros(std::span<const Coefficients> table, Estimate Coefficients::*curve) {
  Zeros zeros;
  const Coefficients* clear = nullptr;
  const Coefficients* before = nullptr;
  std::vector<Estimate> crossings;  // since the drift was last clearly not zero
  for (const Coefficients& entry : table) {
    const auto [drift, error] = entry.*curve;
    if (std::isnan(drift)) continue;
    if (before != nullptr && ((before->*curve).value > 0) != (drift > 0)) {
      const double run = (entry.y - before->y) / (drift - (before->*curve).value);
      crossings.push_back({entry.y - run * drift, std::abs(run) * error});
    }
    before = &entry;
    if (!(std::abs(drift) > threshold::clear_drift * error)) continue;
    if (clear != nullptr && ((clear->*curve).value > 0) != (drift > 0)) {
      Estimate zero = crossings[crossings.size() / 2];
      // The slope at a crossing says little where the drift lingers near zero.
      const double widest = (entry.y - clear->y) / (2 * threshold::clear_drift);
      if (crossings.size() > 1 || zero.error > 2 * widest) zero.error = widest;
      (drift < 0 ? zeros.wells : zeros.barriers).push_back(zero);
    }
    clear = &entry;
    crossings.clear();
  }
  return zeros;
}

std::vector<double> effective_potential(std::span<const Coefficients> table) {
  const auto slope = [](const Coefficients& entry) { return -2 * entry.force.value / entry.diffusion.value; };
  std::vector<double> potential;
  const Coefficients* before = nullptr;
  double height = 0;
  double lowest = 0;
  for (const Coefficients& entry : table) {
    const bool known = !std::isnan(slope(entry));
    if (known && before != nullptr) height += (entry.y - before->y) * (slope(entry) + slope(*before)) / 2;
    if (known) before = &entry;
    lowest = std::min(lowest, height);
    potential.push_back(known ? height : not_a_number);
  }
  for (double& value : potential) value -= lowest;
  return potential;
}

Zeros find_extrema(std::span<const Coefficients> table) {
  std::vector<Coefficients> known;
  std::ranges::copy_if(table, std::back_inserter(known),
                       [](const auto& entry) { return !std::isnan(entry.force.value); });
  Zeros zeros = find_zeros(known, &Coefficients::force);
  if (zeros.barriers.empty()) return zeros;
  // A series that stays within bounds has a well on either side of a barrier, however gentle the far slope may be.
  const std::vector<double> potential = effective_potential(known);
  const auto deepest = [&](double from, double to) -> std::optional<Estimate> {
    std::optional<std::size_t> best;
    for (std::size_t i = 1; i + 1 < known.size(); ++i) {
      const bool dips = potential[i] < potential[i - 1] && potential[i] <= potential[i + 1];
      if (dips && known[i].y > from && known[i].y < to && (!best || potential[i] < potential[*best])) best = i;
    }
    return best ? std::optional(Estimate{known[*best].y}) : std::nullopt;
  };
  const double first = zeros.barriers.front().value;
  const double last = zeros.barriers.back().value;
  if (zeros.wells.empty() || zeros.wells.front().value > first) {
    if (const auto well = deepest(-infinity, first)) zeros.wells.insert(zeros.wells.begin(), *well);
  }
  if (zeros.wells.empty() || zeros.wells.back().value < last) {
    if (const auto well = deepest(last, infinity)) zeros.wells.push_back(*well);
  }
  return zeros;
}

}  // namespace longtau::reconstruction

#include "methods/reconstruct/direct.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "longtau/error.hpp"
#include "methods/reconstruct/posterior.hpp"
#include "methods/reconstruct/shrink.hpp"
#include "methods/reconstruct/thresholds.hpp"
#include "methods/reconstruct/well.hpp"
#include "numerics/patterns.hpp"

namespace longtau::reconstruction {
namespace {

constexpr double unreported_tail = 0.02;

/// The highest order that leaves about 30 steps for each pattern.
int highest_order(std::size_t steps) { return static_cast<int>(std::log2(static_cast<double>(steps) / 30)); }

/// The shares of the steps between which to fit, leaving out those that start within 1.6 kicks of a wall. So many of
/// them are reflected that the drift cannot be told from the wall.
Interval clear_of_walls(const Fit& fit, const Walls& walls, const Levels& levels, Interval shares) {
  const LevelGrid& grid = fit.steps.grid;
  const auto too_near = [&](std::size_t edge, double wall) {
    return std::abs(grid.edges[edge] + fit.drift(grid.edge(edge)) - wall) * fit.precision(grid.edge(edge)) < 1.6;
  };
  std::size_t low = 0;
  std::size_t high = grid.cells();
  while (low < high && too_near(low, walls.low)) ++low;
  while (high > low && too_near(high, walls.high)) --high;
  if (low > 0) shares.from = levels.share_below(grid.edges[low]);
  if (high < grid.cells()) shares.to = levels.share_below(grid.edges[high]);
  return shares;
}

int highest_order(const Levels& levels, const Options& options) {
  const int supported = highest_order(levels.steps);
  if (options.order > supported + 2) {
    throw Failure(fmt::format("the series is too short for order {}: its {} steps allow at most order {}",
                              options.order.value_or(0), levels.steps, supported + 2));
  }
  return std::max(std::min(supported, 12), options.order.value_or(1));
}

/// The fit reaches beyond what is reported, since a spline is least certain at its ends.
Interval fitted_shares(const Levels& levels) {
  const double tail = std::clamp(200 / static_cast<double>(levels.steps), 0.005, unreported_tail);
  return {tail, 1 - tail};
}

/// The standard procedure, in bins of equal count.
std::vector<Coefficients> standard_bins(std::span<const double> series, const Levels& levels, Interval shares,
                                        const Options& options) {
  const double from = std::max(shares.from, unreported_tail);
  const double to = std::min(shares.to, 1 - unreported_tail);
  // LevelGrid::locate needs a power of two, so the bins are followed by cells that nothing reaches.
  LevelGrid grid{std::vector(std::bit_ceil(options.bins + 1) + 1, infinity)};
  for (std::size_t i = 0; i <= options.bins; ++i) {
    grid.edges[i] = levels.quantile(from + (to - from) * static_cast<double>(i) / static_cast<double>(options.bins));
  }
  // The highest level of a discrete series may hold many steps.
  grid.edges[options.bins] = std::nextafter(grid.edges[options.bins], infinity);
  struct Sums {
    double count = 0;
    double above_edge = 0;
    double first = 0;
    double second = 0;
  };
  std::vector<Sums> sums(grid.cells());
  for (std::size_t i = 1; i < series.size(); ++i) {
    const double change = series[i] - series[i - 1];
    if (std::isnan(change) || !grid.holds(series[i - 1])) continue;
    const std::size_t bin = grid.locate(series[i - 1]).cell;
    sums[bin].count += 1;
    sums[bin].above_edge += series[i - 1] - grid.edges[bin];
    sums[bin].first += change;
    sums[bin].second += change * change;
  }
  std::vector<Coefficients> bins(options.bins);
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const auto& [count, above_edge, first, second] = sums[i];
    if (count == 0) continue;
    const double mean = first / count;
    const double square = second / count;
    bins[i] = {grid.edges[i] + above_edge / count,
               {mean / options.dt, std::sqrt((square - mean * mean) / count) / options.dt},
               {square / options.dt, square / options.dt * std::sqrt(2 / count)}};
  }
  return bins;
}

Coefficients coefficients_at(double y, const Fit& fit, const Curve& mean_drift, const Posterior& posterior,
                             double widening, double dt) {
  if (!fit.steps.grid.holds(y)) return {y};
  const CellPoint at = fit.steps.grid.locate(y);
  const double diffusion = std::pow(fit.precision(at), -2) / dt;
  const Estimate drift{mean_drift(at) / dt, posterior.error(at) / dt};
  const Estimate growth = fit.diffusion_growth(at);
  return {
      y,
      drift,
      {diffusion, widening * diffusion * fit.diffusion_error(at)},
      {drift.value - diffusion * growth.value / 2, std::hypot(drift.error, widening * diffusion * growth.error / 2)}};
}

/// The factor by which sizes that cluster, or do not follow their law, widen the errors of the diffusion.
double size_widening(const Fit& fit) {
  const double variance = fit.long_run_variance([&](double z) { return z * fit.law().score(z) / 2; });
  return std::sqrt(std::max(variance / fit.law().variance_information(), 1.0));
}

void add_persistence(Reconstruction& result, const Kicks& kicks, Shares errors) {
  const std::vector<std::uint32_t> ranks = pattern_ranks(kicks.order);
  result.order = kicks.order;
  // Here an entry's `up` counts the kicks that continue the latest sign.
  std::vector<SideCounts> after_rise(ranks.size() / 2);
  std::vector<SideCounts> after_fall(ranks.size() / 2);
  for (std::size_t pattern = 0; pattern < ranks.size(); ++pattern) {
    std::size_t context = 1;
    for (int age = 0; age < kicks.order; ++age) context = context << 1 | (pattern >> age & 1);
    if ((pattern & 1) != 0) {
      after_rise[ranks[pattern]] = kicks.after[context];
    } else {
      after_fall[ranks[pattern]] = kicks.after[context].mirrored();
    }
  }
  result.p = shrink(after_rise);
  result.q = shrink(after_fall);
  for (auto* table : {&result.p, &result.q}) {
    for (Estimate& chance : *table)
      chance.error = std::hypot(chance.error, std::hypot(errors.upward, errors.continuing));
  }
  result.symmetry_pvalue = kicks.symmetry_pvalue(errors);
  result.persistence_pvalue = kicks.persistence_pvalue(errors);
}

}  // namespace

Direct::Direct(std::span<const double> series, const Levels& levels, const Options& options)
    : series_(series),
      levels_(levels),
      options_(options),
      highest_(highest_order(levels, options)),
      shares_(fitted_shares(levels)),
      start_(start()) {}

Direct::Start Direct::start() {
  Walls walls;
  {
    Start free(Steps(series_, levels_, shares_.from, shares_.to, highest_), walls, rng_);
    walls = free.fit.find_walls(levels_);
    if (!walls.any()) return free;
    const Interval clear = clear_of_walls(free.fit, walls, levels_, shares_);
    // Bounds that most steps can reach are the shape of the noise and no walls; the test of fit will say so.
    if (clear.to - clear.from < 0.5) return free;
    shares_ = clear;
  }
  return {Steps(series_, levels_, shares_.from, shares_.to, highest_), walls, rng_};
}

bool Direct::adapt_law() {
  Fit& fit = start_.fit;
  const LawFit first = fit.sizes().fit();
  if (first.gain < threshold::new_effect) return false;
  // A wrong law misplaces the drift where the asymmetry is weak, and that in turn bends the law.
  for (int round = 0; round < 2; ++round) {
    fit.set_law(round == 0 ? first : fit.sizes().fit());
    fit.approach(rng_);
  }
  return true;
}

Reconstruction Direct::account() {
  Fit& fit = start_.fit;
  const Posterior posterior = locate_jump(fit, highest_, rng_);
  Reconstruction result{
      .walls = fit.walls, .extremes = {levels_.lowest, levels_.highest}, .steps = static_cast<double>(levels_.steps)};
  result.standard = standard_bins(series_, levels_, shares_, options_);
  result.well = find_well(
      fit, fit.drift, [&](CellPoint at) { return posterior.error(at); }, standard(), options_.dt);
  result.drawn = !std::isnan(result.well.centre);

  const Kicks kicks = fit.kicks();
  const int best = kicks.best_order(highest_);
  const int order = options_.order.value_or(best);
  add_persistence(result, kicks.shortened(order), posterior.share_errors);

  const Curve mean_drift = fit.drift;
  posterior.basis.add_to(fit.drift, posterior.draws.back());
  // An order that was given is checked against the next two; one that was chosen has been compared already.
  const double order_pvalue =
      options_.order ? kicks.shortened(std::min(order + 2, highest_)).order_pvalue(order) : not_a_number;
  const Kicks latest = kicks.shortened(1);
  const bool one_sided = result.symmetry_pvalue < threshold::significant &&
                         (latest.after[2].chance() > 0.5) == (latest.after[3].chance() > 0.5);
  KickSizes sizes;
  result.fit = check_fit(fit, best, order_pvalue, one_sided, sizes);
  result.kicks = {fit.law().family(), {fit.law().shape(), fit.shape_error()}, sizes.density()};

  const double widening = result.fit.size_pvalue < threshold::fits ? size_widening(fit) : 1;
  const auto at = [&](double y) { return coefficients_at(y, fit, mean_drift, posterior, widening, options_.dt); };
  for (const Coefficients& bin : result.standard) result.bins.push_back(at(bin.y));
  const LevelGrid& grid = fit.steps.grid;
  for (std::size_t i = 0; i <= grid.cells(); i += std::max<std::size_t>(grid.cells() / 128, 1)) {
    result.table.push_back(at(grid.edges[i]));
  }
  return result;
}

Reconstruction standard_account(std::span<const double> series, const Levels& levels, const Options& options,
                                Misfit cause) {
  Reconstruction result{.standard = standard_bins(series, levels, {0, 1}, options),
                        .table = {{levels.lowest}, {levels.highest}},
                        .p = {{}},
                        .q = {{}},
                        .fit = {0, cause, 0, cause},
                        .extremes = {levels.lowest, levels.highest},
                        .steps = static_cast<double>(levels.steps)};
  for (const Coefficients& bin : result.standard) result.bins.push_back({bin.y});
  return result;
}

}  // namespace longtau::reconstruction

#include "methods/reconstruct/pool.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "methods/reconstruct/notes.hpp"
#include "numerics/distributions.hpp"

namespace longtau::reconstruction {
namespace {

using Replicas = std::span<const Reconstruction>;

/// The mean of what `pick` finds in each replica, as an Estimate or a number, weighted by their steps; NaN if the
/// replicas that have none hold most of the steps.
template <class Pick>
Estimate average(Replicas replicas, Pick pick) {
  double all = 0;
  double known = 0;
  Estimate sum{0, 0};
  for (const Reconstruction& replica : replicas) {
    const Estimate one{pick(replica)};
    const double weight = replica.steps / replicas[0].steps;
    all += weight;
    if (std::isnan(one.value)) continue;
    known += weight;
    sum = {sum.value + weight * one.value, std::hypot(sum.error, weight * one.error)};
  }
  if (2 * known < all) return {};
  return {sum.value / known, sum.error / known};
}

template <class Pick, class Value>
std::vector<Reconstruction> those_with(Replicas replicas, Pick pick, Value value) {
  std::vector<Reconstruction> alike;
  std::ranges::copy_if(replicas, std::back_inserter(alike), [&](const auto& r) { return pick(r) == value; });
  return alike;
}

template <class Pick>
auto commonest(Replicas replicas, Pick pick) {
  std::map<decltype(pick(replicas[0])), int> counts;
  for (const Reconstruction& replica : replicas) ++counts[pick(replica)];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

template <class Pick>
double fisher(Replicas replicas, Pick pick) {
  double fisher_statistic = 0;
  double degrees = 0;
  for (const Reconstruction& replica : replicas) {
    if (std::isnan(pick(replica))) continue;
    fisher_statistic -= 2 * std::log(std::max(pick(replica), 1e-300));
    degrees += 2;
  }
  return degrees > 0 ? chi_squared_tail(fisher_statistic, degrees) : not_a_number;
}

/// Lagrange's cubic through the four nearest entries.
Estimate interpolate(const std::vector<Coefficients>& table, Estimate Coefficients::*curve, double y) {
  if (table.size() < 4 || !(y >= table.front().y && y <= table.back().y)) return {};
  const auto above = std::ranges::lower_bound(table, y, {}, &Coefficients::y);
  const std::span nearest(std::clamp(above, table.begin() + 2, table.end() - 2) - 2, 4);
  double value = 0;
  for (const Coefficients& entry : nearest) {
    double weight = 1;
    for (const Coefficients& other : nearest) weight *= &other == &entry ? 1 : (y - other.y) / (entry.y - other.y);
    value += weight * (entry.*curve).value;
  }
  return {value, (*above.*curve).error};
}

/// The replicas' bins lie at different levels, and averaging them as they are would bend a curved function.
Coefficients pool_at(Replicas replicas, double y) {
  const auto pooled = [&](Estimate Coefficients::*curve) {
    return average(replicas, [&](const auto& r) { return interpolate(r.table, curve, y); });
  };
  return {y, pooled(&Coefficients::drift), pooled(&Coefficients::diffusion), pooled(&Coefficients::force)};
}

/// Takes the commonest account, and its figures from the replicas that have it.
void pool_account(Reconstruction& all, Replicas replicas) {
  const std::vector<Reconstruction> alike = those_with(replicas, account_name, commonest(replicas, account_name));
  all.instrument = alike[0].instrument;
  all.instrument.noise = average(alike, [](const auto& r) { return r.instrument.noise; });
  all.kicks = alike[0].kicks;
  all.kicks.shape = average(alike, [](const auto& r) { return r.kicks.shape; });
  for (std::size_t i = 0; i < all.kicks.density.size(); ++i) {
    const auto density = [&](const auto& r) { return r.kicks.density.empty() ? not_a_number : r.kicks.density[i]; };
    all.kicks.density[i] = average(alike, density).value;
  }
}

}  // namespace

Reconstruction pool(Replicas replicas) {
  if (replicas.size() == 1) return replicas[0];
  const auto mean = [&](auto pick) { return average(replicas, pick); };
  Reconstruction all;
  for (std::size_t i = 0; i < replicas[0].bins.size(); ++i) {
    const double y = mean([&](const auto& r) { return r.bins[i].y; }).value;
    all.bins.push_back(pool_at(replicas, y));
    all.standard.push_back({y, mean([&](const auto& r) { return r.standard[i].drift; }),
                            mean([&](const auto& r) { return r.standard[i].diffusion; })});
  }
  const auto finest = std::ranges::find_if(replicas, [](const auto& r) { return r.table.size() >= 4; });
  for (const Coefficients& entry : (finest != replicas.end() ? *finest : replicas[0]).table)
    all.table.push_back(pool_at(replicas, entry.y));

  pool_account(all, replicas);
  const auto order = [](const Reconstruction& r) { return r.order; };
  all.order = commonest(replicas, order);
  const std::vector<Reconstruction> alike = those_with(replicas, order, all.order);
  for (std::size_t k = 0; k < alike[0].p.size(); ++k) {
    all.p.push_back(average(alike, [&](const auto& r) { return r.p[k]; }));
    all.q.push_back(average(alike, [&](const auto& r) { return r.q[k]; }));
  }

  all.fit = {fisher(replicas, [](const auto& r) { return r.fit.pvalue; }),
             commonest(replicas, [](const auto& r) { return r.fit.worst; }),
             fisher(replicas, [](const auto& r) { return r.fit.drift_pvalue; }),
             commonest(replicas, [](const auto& r) { return r.fit.drift_worst; })};
  all.drawn = commonest(replicas, [](const auto& r) { return r.drawn; });
  all.symmetry_pvalue = fisher(replicas, [](const auto& r) { return r.symmetry_pvalue; });
  all.persistence_pvalue = fisher(replicas, [](const auto& r) { return r.persistence_pvalue; });
  all.well = {mean([](const auto& r) { return r.well.centre; }).value, mean([](const auto& r) { return r.well.push; }),
              mean([](const auto& r) { return r.well.bottom; }), mean([](const auto& r) { return r.well.shift; }),
              mean([](const auto& r) { return r.well.extrapolated; }).value};
  // Replicas of a system with several wells may each have taken another, and the mean of those is no well.
  const auto elsewhere = [&](const Reconstruction& r) {
    return std::abs(r.well.centre - all.well.centre) > (r.bins.back().y - r.bins.front().y) / 4;
  };
  if (std::ranges::any_of(replicas, elsewhere)) all.well = replicas[0].well;

  all.walls = {mean([](const auto& r) { return r.walls.low; }).value,
               mean([](const auto& r) { return r.walls.high; }).value};
  all.extremes = replicas[0].extremes;
  for (const Reconstruction& r : replicas) {
    all.extremes = {std::min(all.extremes.from, r.extremes.from), std::max(all.extremes.to, r.extremes.to)};
  }
  for (const Reconstruction& r : replicas) {
    all.steps += r.steps;
    all.ties += r.ties;
  }
  all.steps /= static_cast<double>(replicas.size());
  all.ties /= static_cast<double>(replicas.size());
  return all;
}

}  // namespace longtau::reconstruction

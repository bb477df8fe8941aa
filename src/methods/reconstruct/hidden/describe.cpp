#include "methods/reconstruct/hidden/describe.hpp"

#include <algorithm>
#include <cmath>

#include "methods/reconstruct/well.hpp"
#include "numerics/patterns.hpp"

namespace longtau::reconstruction {
namespace {

double error_of(const Optimum& optimum, std::size_t parameter) {
  std::vector<double> weights(optimum.parameters.size());
  weights[parameter] = 1;
  return optimum.error(weights);
}

double spline_error(const Optimum& optimum, const Space& space, std::size_t first, CellPoint at) {
  std::vector<double> weights(space.size());
  std::ranges::copy(space.basis.values(at), &weights[first + space.basis.first(at.cell)]);
  return optimum.error(weights);
}

/// a dt - b' dt / 2, in the units of the series.
Estimate force_at(const Optimum& optimum, const Space& space, double drift, const Curve& log_variance, CellPoint at) {
  const double half = space.unit * space.unit * std::exp(log_variance(at)) / (2 * space.steps.grid.width(at.cell));
  const std::size_t first = space.basis.first(at.cell);
  std::vector<double> weights(space.size());
  std::ranges::transform(space.basis.values(at), &weights[space.drift(first)],
                         [&](double x) { return space.unit * x; });
  std::ranges::transform(space.basis.growth_weights(log_variance, at), &weights[space.log_variance(first)],
                         [&](double x) { return -half * x; });
  return {drift - half * log_variance.slope(at), optimum.error(weights)};
}

void add_persistence(Reconstruction& result, const Optimum& optimum, const Space& space) {
  const std::vector<std::uint32_t> ranks = pattern_ranks(optimum.form.order);
  result.order = optimum.form.order;
  result.p.resize(ranks.size() / 2);
  result.q.resize(ranks.size() / 2);
  std::vector<double> each(ranks.size() * space.size());
  std::vector<double> mirrored(each.size() / 2);
  for (std::size_t pattern = 0; pattern < ranks.size(); ++pattern) {
    const double up = 1 / (1 + std::exp(-optimum.parameters[space.log_odds(pattern)]));
    const double error = up * (1 - up) * error_of(optimum, space.log_odds(pattern));
    const bool rose = (pattern & 1) != 0;
    (rose ? result.p : result.q)[ranks[pattern]] = {rose ? up : 1 - up, error};
    each[pattern * space.size() + space.log_odds(pattern)] = 1;
    mirrored[ranks[pattern] * space.size() + space.log_odds(pattern)] = 1;
  }
  result.symmetry_pvalue = optimum.pvalue(mirrored);
  result.persistence_pvalue = optimum.pvalue(each);
}

Instrument instrument_of(const HiddenFit& fit, const Space& space, double rounding) {
  Instrument instrument{.continuous = fit.continuous, .rounding = rounding};
  if (!fit.reported.form.noise) return instrument;
  // The dither adds as much as the rounding did.
  const double rounded = rounding * rounding / 12;
  const double total = space.noise_variance(fit.reported.parameters) * space.unit * space.unit;
  const double error = total * error_of(fit.reported, space.log_noise());
  instrument.noisy = rounding == 0 || total - 2 * rounded > 3 * error;
  const double noise = std::sqrt(instrument.noisy ? total - rounded : rounded);
  instrument.noise = {noise, instrument.noisy ? error / (2 * noise) : 0};
  return instrument;
}

}  // namespace

Reconstruction describe(const HiddenFit& fit, const Space& space, const FirstLook& look, double dt) {
  const Optimum& optimum = fit.reported;
  Parameters scaled = optimum.parameters;
  for (double& x : scaled) x *= space.unit;
  const Curve drift = space.drift_curve(scaled);
  const Curve log_variance = space.log_variance_curve(optimum.parameters);
  const auto drift_error = [&](CellPoint at) { return space.unit * spline_error(optimum, space, space.drift(0), at); };

  Reconstruction result = look.direct;
  for (auto* curve : {&result.bins, &result.table}) {
    for (Coefficients& entry : *curve) {
      if (!space.steps.grid.holds(entry.y)) continue;
      const CellPoint at = space.steps.grid.locate(entry.y);
      const double diffusion = space.unit * space.unit * std::exp(log_variance(at)) / dt;
      entry.drift = {drift(at) / dt, drift_error(at) / dt};
      entry.diffusion = {diffusion, diffusion * spline_error(optimum, space, space.log_variance(0), at)};
      const Estimate force = force_at(optimum, space, drift(at), log_variance, at);
      entry.force = {force.value / dt, force.error / dt};
    }
  }
  result.fit = fit.test;
  result.instrument = instrument_of(fit, space, look.rounding);
  // Noise carries samples past any wall, so what looked like one was a drift that is steep between two samples.
  if (fit.continuous && result.instrument.noisy) result.walls = {};
  result.kicks = {};
  if (optimum.form.student) {
    const double tail = optimum.parameters[space.tail()];
    result.kicks = {KickFamily::student, {Space::degrees(tail), std::exp(tail) * error_of(optimum, space.tail())}};
  }
  if (optimum.form.order > 0) {
    add_persistence(result, optimum, space);
  } else {
    result.order = 1;
    result.p = result.q = {{0.5}};
    result.symmetry_pvalue = not_a_number;
    result.persistence_pvalue = fit.persistence_pvalue;
  }
  // Without persistence the drift is the mean step, and it competes with the kicks alone and not with the noise.
  const auto precision = [&](CellPoint at) { return std::exp(-log_variance(at) / 2) / space.unit; };
  result.well = optimum.form.order > 0 ? find_well(look.fit, drift, drift_error, look.standard, dt)
                                       : find_well(look.fit, drift, drift_error, drift, dt, precision);
  return result;
}

}  // namespace longtau::reconstruction

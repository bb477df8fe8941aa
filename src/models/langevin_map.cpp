#include "models/langevin_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "longtau/error.hpp"
#include "models/sde/pilot.hpp"
#include "numerics/distributions.hpp"

namespace longtau::langevin {
namespace {

using simd::Draw;

/// The place of the wall hits among the states of the recurrence.
constexpr std::size_t hits_state = 1;
constexpr std::uint64_t memoryless_run_in = 128;

std::string explain(const Map& map, const Fault& fault) {
  const double y = fault.before[0];
  const double drift = Formula(map.drift, {"y"})(y);
  const double diffusion = Formula(map.diffusion, {"y"})(y);
  const std::string where = fmt::format("at step {}, where y = {:.6g}", fault.step, y);
  if (diffusion < 0)
    return fmt::format("the diffusion is negative ({:.6g}) {}; set walls, or a smaller dt", diffusion, where);
  if (std::isnan(drift) || std::isnan(diffusion)) {
    return fmt::format("the {} is not a number {}", std::isnan(drift) ? "drift" : "diffusion", where);
  }
  return fmt::format("a replica diverged {} and next {:.6g}; check the drift, or take a smaller dt", where,
                     fault.after[0]);
}

}  // namespace

RunIn::RunIn(const Map& map, bool persistent) : typical(map.start) {
  const sde::VariableSettings y{.drift = map.drift,
                                .diffusion = map.diffusion,
                                .start = fmt::format("{}", map.start),
                                .walls = Interval{map.low_wall, map.high_wall}};
  try {
    sde::Equation equation =
        sde::with_stationary_start(sde::with_natural_walls(sde::Equation({.variables = {{"y", y}}})));
    law = std::move(equation.start_law);  // so that the trials begin at its median
    typical = equation.typical_start[0];
    // Without persistence, the map's law differs from the equation's only in what relaxes within a few steps.
    steps = law && !persistent ? memoryless_run_in : sde::run_in_samples(equation, map.dt).value_or(0);
  } catch (const ParameterError&) {  // the first step will say what has no value there
    steps = 0;
  }
}

Stepper::Stepper(const Map& map, std::span<const double> up, std::uint64_t steps, std::uint64_t run_in) {
  Recurrence& r = recurrence_;
  const Expr y = r.state(map.start);
  const Expr wall_hits = r.state();
  const Expr normal = r.kept_draw(Draw::normal);
  const auto at_y = [&](const std::string& text) { return Expr::of(Formula(text, {"y"}), {&y, 1}); };
  const Expr drifted = y + map.dt * at_y(map.drift);
  const Expr kick = sqrt(map.dt * at_y(map.diffusion)) * normal;
  const Expr free = up.empty() ? drifted + kick : r.add_signed(drifted, kick, y, up);
  r.set(y, fold(free, map.low_wall, map.high_wall));
  if (map.has_walls()) {
    // The lanes run a little past the end of a replica.
    const Expr steps_left = r.state(static_cast<double>(steps + run_in));
    const Expr outside = (std::isinf(map.low_wall) ? 0 : less(free, map.low_wall)) +
                         (std::isinf(map.high_wall) ? 0 : less(map.high_wall, free));
    r.set(wall_hits, wall_hits + less(0, steps_left) * outside);
    r.set(steps_left, steps_left - 1);
  }
  r.output(y);
  runner_.emplace(r.compile(), Sampling{.samples = steps, .steps_to_a_sample = 1},
                  [map](const Fault& fault) { return explain(map, fault); });
}

double Stepper::wall_hits(const LanePath& path) { return path.lane.values[hits_state]; }

StepError::StepError(const Map& map, std::uint64_t steps) : map_(map), visited_{map.start} {
  // About 500 states, from 160 relaxation times of M1.
  constexpr std::size_t replicas = 8;
  constexpr std::uint64_t most_steps = 1 << 14;
  constexpr std::size_t probes = 64;
  const std::size_t length = std::min(steps, most_steps);
  const Stepper stepper(map, {}, length, 0);
  std::vector<double> samples(replicas * length, not_a_number);
  std::array<double*, replicas> rows{};
  std::array<LanePath, replicas> paths;
  std::array<LanePath*, replicas> pointers{};
  std::array<Block, replicas> blocks;
  for (std::size_t r = 0; r < replicas; ++r) {
    Rng rng(0, r);
    pointers[r] = &(paths[r] = stepper.start(rng));
    blocks[r] = {{&(rows[r] = &samples[r * length]), 1}, length};
  }
  try {
    stepper.runner().fill(pointers, blocks, most_steps);
    for (std::size_t i = 0; i < samples.size(); i += length / probes + 1) visited_.push_back(samples[i]);
  } catch (const Failure&) {  // the start must then speak for all states
    visited_.resize(1);
  }
  const std::array errors = errors_at(map.dt);
  const auto worst = std::ranges::max_element(errors);
  value = *worst;
  worst_part = std::array{"drift", "diffusion", "walls"}[worst - errors.begin()];
}

/// Each is a mean over the states, of a relative error that is cut off at 1. docs/methods/sde.md has the formulas.
std::array<double, 3> StepError::errors_at(double dt) const {
  const Formula drift(map_.drift, {"y"});
  const Formula diffusion(map_.diffusion, {"y"});
  std::array<double, 3> means{};
  for (const double y : visited_) {
    const double push = drift(y) * dt;
    const double noise = std::sqrt(diffusion(y) * dt);
    const double low = std::max(y - std::abs(push) - noise, map_.low_wall);
    const double high = std::min(y + std::abs(push) + noise, map_.high_wall);
    const double below = std::max(diffusion(low), 0.0);
    const double above = std::max(diffusion(high), 0.0);
    const double change = above == below ? 0 : std::abs(above - below) / (above + below) / 2;
    const double hit = map_.has_walls() ? normal_tail((y + push - map_.low_wall) / noise) +
                                              normal_tail((map_.high_wall - y - push) / noise)
                                        : 0;
    const std::array errors{dt / 2 * std::abs(drift(high) - drift(low)) / (high - low), change * change,
                            hit * std::min(1.0, std::abs(push) / noise + change)};
    for (std::size_t k = 0; k < errors.size(); ++k) {
      means[k] += std::isnan(errors[k]) ? 0 : std::min(errors[k], 1.0) / static_cast<double>(visited_.size());
    }
  }
  return means;
}

double StepError::dt_for(double allowed) const {
  constexpr int smallest_power = -100;
  for (auto power = static_cast<int>(std::floor(std::log10(map_.dt))) - 1; power > smallest_power; --power) {
    for (const double digit : {5, 2, 1}) {
      if (std::ranges::max(errors_at(digit * std::pow(10, power))) <= allowed) return digit * std::pow(10, power);
    }
  }
  return std::pow(10, smallest_power);
}

}  // namespace longtau::langevin

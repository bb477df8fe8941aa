/// The discrete map of the model `langevin`, and the error that it makes as a picture of its equation.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "models/lane_runner.hpp"
#include "models/sde/stationary_law.hpp"
#include "numerics/recurrence.hpp"

namespace longtau::langevin {

/// y += drift(y) dt + c sqrt(diffusion(y) dt) |xi|, mirrored at the walls.
struct Map {
  std::string drift;
  std::string diffusion;
  double dt = 0;
  double start = 0;
  double low_wall = -infinity;
  double high_wall = infinity;

  bool has_walls() const { return low_wall > -infinity || high_wall < infinity; }
  auto key() const { return std::tie(drift, diffusion, dt, start, low_wall, high_wall); }
  bool operator<(const Map& other) const { return key() < other.key(); }
};

class Stepper {
 public:
  /// `up` is the probability of c = +1 after each pattern of signs, the latest in bit 0; empty without persistence.
  /// A replica takes `steps` steps after those of its run-in.
  Stepper(const Map& map, std::span<const double> up, std::uint64_t steps, std::uint64_t run_in);

  const LaneRunner& runner() const { return *runner_; }
  LanePath start(Rng& rng) const { return runner_->start(recurrence_.start(rng)); }
  static double wall_hits(const LanePath& path);

 private:
  Recurrence recurrence_;
  std::optional<LaneRunner> runner_;
};

/// How a replica comes to the stationary law of the map.
struct RunIn {
  RunIn(const Map& map, bool persistent);
  /// That of the equation, if it has one. Starts are drawn from it.
  std::shared_ptr<const sde::StationaryLaw> law;
  double typical;  ///< its median, or else the map's start
  std::uint64_t steps = 0;
};

/// The error of a step, over the states of a short run without persistence.
class StepError {
 public:
  /// A run that begins with a run-in is judged on at least this many steps.
  static constexpr std::uint64_t settling_steps = 1024;

  StepError(const Map& map, std::uint64_t steps);

  /// The longest round step whose error is at most `allowed`.
  double dt_for(double allowed) const;

  double value = 0;        ///< of the worst part
  std::string worst_part;  ///< drift, diffusion or walls

 private:
  std::array<double, 3> errors_at(double dt) const;

  Map map_;
  std::vector<double> visited_;
};

}  // namespace longtau::langevin

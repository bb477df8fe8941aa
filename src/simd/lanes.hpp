/// Recurrences, which can be vectorised only across replicas.
///
/// Each takes one row for each replica. A row holds `count` standard normal deviates on entry and that replica's next
/// samples on return. What a replica gets never depends on the other rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formula/formula.hpp"

namespace longtau::simd {

/// Enough independent vectors to hide the latency of a step.
inline constexpr std::size_t max_lanes = 32;

struct Rows {
  std::span<double* const> rows;  ///< at most max_lanes
  std::size_t count;
};

/// tau += (push_up / tau - push_down / (1 - tau)) tau^(2 mu) + sigma tau^mu xi, clipped to [boundary, 1 - boundary].
struct IntervalStep {
  static constexpr double max_mu = 8;
  static constexpr double min_boundary = 1e-12;

  double sigma = 0;
  double boundary = 0;
  double push_up = 0;
  double push_down = 0;
  double mu = 0;
};

/// An IntervalStep with the polynomial for m^mu on [1, 2], in powers of m - 3/2.
struct PreparedIntervalStep : IntervalStep {
  explicit PreparedIntervalStep(const IntervalStep& step);
  std::array<double, 18> power{};
};

void step_intervals(const PreparedIntervalStep& step, std::span<double> tau, Rows rows);

/// First-order filters side by side: s[i] = poles[i] s[i] + x, and the output is a constant plus sum weights[i] s[i].
struct Ladder {
  static constexpr std::size_t group = 8;  ///< the number of poles is a multiple of this
  static constexpr std::size_t max_poles = 40;

  std::vector<double> poles;
  std::vector<double> weights;
};

struct LadderState {
  std::array<double, Ladder::max_poles> sections{};
  double constant = 0;
};

void step_ladder(const Ladder& ladder, std::span<LadderState* const> states, Rows rows);

/// A function of y. Polynomials are recognised, and take a shorter way.
struct LaneFunction {
  explicit LaneFunction(Formula source) : formula(std::move(source)), polynomial(formula.polynomial(12)) {}
  Formula formula;
  std::optional<std::vector<double>> polynomial;
};

/// y += drift(y) dt + c sqrt(diffusion(y) dt) |xi|, reflected at the walls.
struct LangevinStep {
  LaneFunction drift;
  LaneFunction diffusion;
  double dt = 0;
  double low_wall = 0;
  double high_wall = 0;
  /// Empty without persistence. Entry e holds the chances of c = +1 after the patterns 2 e (low half) and 2 e + 1
  /// (high half), in units of 2^-31, so it can be fetched a step before the latest sign is known.
  std::vector<std::uint64_t> chances;

  /// `up` is the probability of c = +1 after each pattern.
  void set_persistence(std::span<const double> up);
};

struct LangevinState {
  double y = 0;
  double wall_hits = 0;
  std::uint64_t pattern = 0;            ///< signs of the increments so far, the latest in bit 0
  std::array<std::uint64_t, 4> coin{};  ///< the xoshiro256++ generator that draws c
};

/// A negative diffusion gives NaN from that step on.
void step_langevin(const LangevinStep& step, std::span<LangevinState* const> states, Rows rows);

}  // namespace longtau::simd

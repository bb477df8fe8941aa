/// Turns a recurrence written in expressions into a program for the lanes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "longtau/rng.hpp"
#include "numerics/expression.hpp"
#include "simd/program.hpp"

namespace longtau {

/// States, and what one step makes of each. State i is Expr::variable(i).
class Recurrence {
 public:
  /// A new state, which keeps its value unless set() says otherwise.
  Expr state(double first = 0);
  void set(const Expr& state, Expr next) { next_[state->index] = std::move(next); }
  /// The value that `state` has been given so far.
  const Expr& next(const Expr& state) const { return next_[state->index]; }

  /// A deviate that is drawn anew at every step, if anything uses it.
  Expr draw(simd::Draw kind);
  /// One that is drawn even if nothing uses it, so that the others stay the same when a coefficient passes through 0.
  Expr kept_draw(simd::Draw kind);

  /// `sum` plus or minus the size of `kick`, whose first factor is not negative. `plus` has the chance of a plus after
  /// each pattern of the steps of `followed`, as in simd::Signs; the first pattern is random. There can be one such
  /// sum, and the next value of `followed` must depend on it.
  Expr add_signed(const Expr& sum, const Expr& kick, const Expr& followed, std::span<const double> plus);

  void output(const Expr& state) { outputs_.push_back(state->index); }

  /// Equal parts are worked out once, and products are fused with the sums that they enter.
  simd::Program compile() const;
  /// The first values of the states, with a generator seeded from `rng`.
  simd::LaneState start(Rng& rng) const;

 private:
  struct Deviate {
    simd::Draw kind;
    bool kept;
  };

  Exprs next_;
  std::vector<double> first_;
  std::vector<Deviate> draws_;
  std::vector<std::size_t> outputs_;
  simd::Signs signs_;
  std::size_t coin_ = 0;  ///< the draw of the signs
};

}  // namespace longtau

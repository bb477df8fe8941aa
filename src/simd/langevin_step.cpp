#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/langevin_step.cpp"
#include <hwy/foreach_target.h>

#include "simd/driver-inl.hpp"
#include "simd/formula-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

/// Folds back the lanes that one mirror has not brought between the walls.
HWY_NOINLINE V fold_between(V v, double low, double high) {
  double y[width];
  store(v, y);
  for (double& x : y) {
    if (x < low || x > high) x = std::min(high, low + std::abs(std::remainder(x - low, 2 * (high - low))));
  }
  return load(y);
}

/// A polynomial of at most the third degree, held in registers.
struct Cubic {
  static bool suits(const LaneFunction& function) { return function.polynomial && function.polynomial->size() <= 4; }

  HWY_INLINE Cubic(const LaneFunction& function, V* /*stack*/) {
    for (std::size_t i = 0; i < 4; ++i) c[i] = all(i < function.polynomial->size() ? (*function.polynomial)[i] : 0);
  }
  template <std::size_t N>
  HWY_INLINE void operator()(const V (&y)[N], V (&out)[N]) const {
    for (std::size_t k = 0; k < N; ++k) out[k] = fma(fma(c[3], y[k], c[2]), y[k] * y[k], fma(c[1], y[k], c[0]));
  }

  V c[4];
};

struct AnyFunction {
  template <std::size_t N>
  HWY_INLINE void operator()(const V (&y)[N], V (&out)[N]) const {
    evaluate(function, y, out, stack);
  }

  const LaneFunction& function;
  V* stack;
};

template <std::size_t N>
class Langevin {
 public:
  Langevin(Lanes<N> lanes, const LangevinStep& step, std::span<LangevinState* const> states) : step_(step) {
    for (std::size_t k = 0; k < N; ++k) {
      y_[k] = lanes.collect(d, k, [&](std::size_t r) { return states[r]->y; });
      hits_[k] = lanes.collect(d, k, [&](std::size_t r) { return states[r]->wall_hits; });
      pattern_[k] = lanes.collect(du, k, [&](std::size_t r) { return states[r]->pattern; });
      for (std::size_t w = 0; w < 4; ++w) {
        coin_[k].s[w] = lanes.collect(du, k, [&](std::size_t r) { return states[r]->coin[w]; });
      }
    }
  }

  void save(Lanes<N> lanes, const LangevinStep& /*step*/, std::span<LangevinState* const> states) const {
    for (std::size_t k = 0; k < N; ++k) {
      lanes.deal(d, k, y_[k], [&](std::size_t r, double value) { states[r]->y = value; });
      lanes.deal(d, k, hits_[k], [&](std::size_t r, double value) { states[r]->wall_hits = value; });
      lanes.deal(du, k, pattern_[k], [&](std::size_t r, std::uint64_t value) { states[r]->pattern = value; });
      for (std::size_t w = 0; w < 4; ++w) {
        lanes.deal(du, k, coin_[k].s[w], [&](std::size_t r, std::uint64_t value) { states[r]->coin[w] = value; });
      }
    }
  }

  HWY_INLINE void run(V* tile, std::size_t steps) {
    const bool cubic = Cubic::suits(step_.drift) && Cubic::suits(step_.diffusion);
    if (step_.chances.empty())
      return cubic ? run_as<false, Cubic>(tile, steps) : run_as<false, AnyFunction>(tile, steps);
    toss(steps);
    cubic ? run_as<true, Cubic>(tile, steps) : run_as<true, AnyFunction>(tile, steps);
  }

 private:
  /// Each word of the generator gives two draws of 31 bits.
  HWY_NOINLINE void toss(std::size_t steps) {
    constexpr std::size_t together = std::min<std::size_t>(N, 2);  // one alone would wait on itself
    for (std::size_t first = 0; first < N; first += together) {
      Xoshiro coins[together];
      for (std::size_t k = 0; k < together; ++k) coins[k] = coin_[first + k];
      for (std::size_t t = 0; t < steps; t += 2) {
        for (std::size_t k = 0; k < together; ++k) {
          const U word = coins[k].next();
          draws_[t * N + first + k] = hn::ShiftRight<33>(word);
          draws_[(t + 1) * N + first + k] = word & all_bits(0x7fffffff);
        }
      }
      for (std::size_t k = 0; k < together; ++k) coin_[first + k] = coins[k];
    }
  }

  HWY_INLINE void bounce(V (&next)[N]) {
    const V low = all(step_.low_wall);
    const V high = all(step_.high_wall);
    const auto outside = [&](V y) LONGTAU_LAMBDA { return hn::Or(low > y, y > high); };
    const auto any_outside = [&]() LONGTAU_LAMBDA {
      Mask somewhere = outside(next[0]);
      for (std::size_t k = 1; k < N; ++k) somewhere = hn::Or(somewhere, outside(next[k]));
      return any(somewhere);
    };
    if (HWY_LIKELY(!any_outside())) return;
    for (std::size_t k = 0; k < N; ++k) {
      const V wall = hn::IfThenElse(next[k] < low, low, high);
      hits_[k] = hits_[k] + hn::IfThenElseZero(outside(next[k]), all(1));
      next[k] = hn::IfThenElse(outside(next[k]), wall + wall - next[k], next[k]);
    }
    if (HWY_LIKELY(!any_outside())) return;
    for (V& y : next) y = fold_between(y, step_.low_wall, step_.high_wall);
  }

  template <bool Persistent, class Function>
  HWY_NOINLINE void run_as(V* HWY_RESTRICT tile, std::size_t steps) {
    const Function drift{step_.drift, stack_};
    const Function diffusion{step_.diffusion, stack_};
    const auto chances_after = [table = step_.chances.data(), mask = all_bits(step_.chances.size() - 1)](U older)
                                   LONGTAU_LAMBDA { return hn::GatherIndex(du, table, hn::BitCast(di, older & mask)); };
    const V dt = all(step_.dt);
    const bool walls = std::isfinite(step_.low_wall) || std::isfinite(step_.high_wall);
    const bool additive = step_.diffusion.polynomial && step_.diffusion.polynomial->size() == 1;
    const V constant_size = additive ? hn::Sqrt(all(step_.diffusion.polynomial->front()) * dt) : all(0);
    V y[N];
    U pattern[N];
    U chances[N];
    for (std::size_t k = 0; k < N; ++k) {
      y[k] = y_[k];
      pattern[k] = pattern_[k];
      chances[k] = Persistent ? chances_after(hn::ShiftRight<1>(pattern[k])) : pattern[k];
    }
    for (std::size_t t = 0; t < steps * N; t += N) {
      V next[N];
      V size[N];
      drift(y, next);
      if (additive) {
        for (V& each : size) each = constant_size;
      } else {
        diffusion(y, size);
        for (V& each : size) each = hn::Sqrt(each * dt);
      }
      for (std::size_t k = 0; k < N; ++k) {
        V kick = tile[t + k];
        if constexpr (Persistent) {
          const U chance = hn::IfThenElse(hn::TestBit(pattern[k], all_bits(1)), hn::ShiftRight<32>(chances[k]),
                                          chances[k] & all_bits(0xffffffff));
          kick = hn::CopySign(kick, from_bits(chance + hn::Not(draws_[t + k])));  // negative unless draw < chance
          chances[k] = chances_after(pattern[k]);
        }
        next[k] = fma(size[k], kick, fma(next[k], dt, y[k]));
      }
      if (walls) bounce(next);
      for (std::size_t k = 0; k < N; ++k) {
        if constexpr (Persistent) pattern[k] = pattern[k] + pattern[k] + hn::ShiftRight<63>(bits(y[k] - next[k]));
        tile[t + k] = y[k] = next[k];
      }
    }
    for (std::size_t k = 0; k < N; ++k) {
      y_[k] = y[k];
      pattern_[k] = pattern[k];
    }
  }

  const LangevinStep& step_;
  V y_[N];
  V hits_[N];
  U pattern_[N];
  Xoshiro coin_[N];
  U draws_[tile_steps * N];
  V stack_[Formula::max_depth * N];
};

}  // namespace

void step_langevin(const LangevinStep& step, std::span<LangevinState* const> states, Rows rows) {
  drive<Langevin>(rows, step, states);
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace longtau::simd {

HWY_EXPORT(step_langevin);

void step_langevin(const LangevinStep& step, std::span<LangevinState* const> states, Rows rows) {
  HWY_DYNAMIC_DISPATCH(step_langevin)(step, states, rows);
}

void LangevinStep::set_persistence(std::span<const double> up) {
  const auto units = [&](std::size_t pattern) {
    return static_cast<std::uint64_t>(std::llround(up[pattern] * 0x1p31));
  };
  chances.resize(up.size() / 2);
  for (std::size_t e = 0; e < chances.size(); ++e) chances[e] = units(2 * e) | units(2 * e + 1) << 32;
}

}  // namespace longtau::simd
#endif

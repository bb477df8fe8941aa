#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/langevin_step.cpp"
#include <hwy/foreach_target.h>

#include "simd/driver-inl.hpp"
#include "simd/formula-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

/// A table of this many vectors is searched by permutations, which are faster than a gather.
constexpr std::size_t small_table = 8;

/// Mirrors the lanes that have left the walls, as often as it takes.
HWY_NOINLINE V reflect(V v, double low, double high) {
  double y[width];
  store(v, y);
  for (double& x : y) {
    if (!(x < low || x > high)) continue;
    x = x < low ? 2 * low - x : 2 * high - x;
    if (x < low || x > high) x = std::min(high, low + std::abs(std::remainder(x - low, 2 * (high - low))));
  }
  return load(y);
}

/// Entry `index` of a table of `Vectors` vectors; higher bits of the index are ignored.
template <std::size_t Vectors>
HWY_INLINE U look_up(const std::uint64_t* table, U index) {
  if constexpr (Vectors == 1) {
    const auto lanes = hn::BitCast(di, index & all_bits(width - 1));
    return hn::TableLookupLanes(hn::LoadU(du, table), hn::IndicesFromVec(du, lanes));
  } else {
    constexpr std::size_t half = Vectors / 2 * width;
    return hn::IfThenElse(hn::TestBit(index, all_bits(half)), look_up<Vectors / 2>(table + half, index),
                          look_up<Vectors / 2>(table, index));
  }
}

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
    if (step_.chances.empty()) return run_as<false>(tile, steps);
    toss(steps);
    run_as<true>(tile, steps);
  }

 private:
  /// Each word of the generator gives two draws of 31 bits.
  HWY_NOINLINE void toss(std::size_t steps) {
    for (std::size_t k = 0; k < N; ++k) {
      Xoshiro coin = coin_[k];
      for (std::size_t t = 0; t < steps; t += 2) {
        const U word = coin.next();
        draws_[t * N + k] = hn::ShiftRight<33>(word);
        draws_[(t + 1) * N + k] = word & all_bits(0x7fffffff);
      }
      coin_[k] = coin;
    }
  }

  HWY_INLINE U chances_after(U older) const {
    const std::size_t size = step_.chances.size();
    if (size == small_table * width) return look_up<small_table>(step_.chances.data(), older);
    return hn::GatherIndex(du, step_.chances.data(), hn::BitCast(di, older & all_bits(size - 1)));
  }

  HWY_INLINE void bounce(V (&next)[N]) {
    Mask outside[N];
    Mask somewhere = hn::FirstN(d, 0);
    LONGTAU_UNROLL
    for (std::size_t k = 0; k < N; ++k) {
      outside[k] = hn::Or(next[k]<all(step_.low_wall), next[k]> all(step_.high_wall));
      somewhere = hn::Or(somewhere, outside[k]);
    }
    if (HWY_LIKELY(!any(somewhere))) return;
    LONGTAU_UNROLL
    for (std::size_t k = 0; k < N; ++k) {
      if (!any(outside[k])) continue;
      hits_[k] = hits_[k] + hn::IfThenElseZero(outside[k], all(1));
      next[k] = reflect(next[k], step_.low_wall, step_.high_wall);
    }
  }

  template <bool Persistent>
  HWY_NOINLINE void run_as(V* HWY_RESTRICT tile, std::size_t steps) {
    const V dt = all(step_.dt);
    const bool walls = std::isfinite(step_.low_wall) || std::isfinite(step_.high_wall);
    const bool additive = step_.diffusion.polynomial && step_.diffusion.polynomial->size() == 1;
    const V constant_size = additive ? hn::Sqrt(all(step_.diffusion.polynomial->front()) * dt) : all(0);
    V y[N];
    U pattern[N];
    U chances[N];
    LONGTAU_UNROLL
    for (std::size_t k = 0; k < N; ++k) {
      y[k] = y_[k];
      pattern[k] = pattern_[k];
      chances[k] = Persistent ? chances_after(hn::ShiftRight<1>(pattern[k])) : pattern[k];
    }
    for (std::size_t t = 0; t < steps * N; t += N) {
      V next[N];
      V size[N];
      evaluate(step_.drift, y, next, stack_);
      if (!additive) evaluate(step_.diffusion, y, size, stack_);
      LONGTAU_UNROLL
      for (std::size_t k = 0; k < N; ++k) {
        V kick = tile[t + k];
        if constexpr (Persistent) {
          const U chance = hn::IfThenElse(hn::TestBit(pattern[k], all_bits(1)), hn::ShiftRight<32>(chances[k]),
                                          chances[k] & all_bits(0xffffffff));
          kick = hn::CopySign(kick, from_bits(chance + hn::Not(draws_[t + k])));  // negative unless draw < chance
          chances[k] = chances_after(pattern[k]);
        }
        next[k] = fma(additive ? constant_size : hn::Sqrt(size[k] * dt), kick, fma(next[k], dt, y[k]));
      }
      if (walls) bounce(next);
      LONGTAU_UNROLL
      for (std::size_t k = 0; k < N; ++k) {
        if constexpr (Persistent) pattern[k] = pattern[k] + pattern[k] + hn::ShiftRight<63>(bits(y[k] - next[k]));
        tile[t + k] = y[k] = next[k];
      }
    }
    LONGTAU_UNROLL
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
#include "simd/targets.hpp"

namespace longtau::simd {

HWY_EXPORT(step_langevin);

void step_langevin(const LangevinStep& step, std::span<LangevinState* const> states, Rows rows) {
  HWY_DYNAMIC_DISPATCH(step_langevin)(step, states, rows);
}

void LangevinStep::set_persistence(std::span<const double> up) {
  const auto units = [&](std::size_t pattern) {
    return static_cast<std::uint64_t>(std::llround(up[pattern % up.size()] * 0x1p31));
  };
  // A short table repeats, so that the search by permutations needs no mask.
  chances.resize(std::max(up.size() / 2, HWY_NAMESPACE::small_table * max_width));
  for (std::size_t e = 0; e < chances.size(); ++e) chances[e] = units(2 * e) | units(2 * e + 1) << 32;
}

}  // namespace longtau::simd
#endif

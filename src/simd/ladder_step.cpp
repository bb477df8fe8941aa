#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/ladder_step.cpp"
#include <hwy/foreach_target.h>

#include "simd/driver-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

template <std::size_t N>
class Sections {
 public:
  Sections(Lanes<N> lanes, const Ladder& ladder, std::span<LadderState* const> states) : ladder_(ladder) {
    for (std::size_t k = 0; k < N; ++k) {
      constant_[k] = lanes.collect(d, k, [&](std::size_t r) { return states[r]->constant; });
      for (std::size_t i = 0; i < ladder.poles.size(); ++i) {
        sections_[k][i] = lanes.collect(d, k, [&](std::size_t r) { return states[r]->sections[i]; });
      }
    }
  }

  void save(Lanes<N> lanes, const Ladder& ladder, std::span<LadderState* const> states) const {
    for (std::size_t k = 0; k < N; ++k) {
      for (std::size_t i = 0; i < ladder.poles.size(); ++i) {
        lanes.deal(d, k, sections_[k][i], [&](std::size_t r, double value) { states[r]->sections[i] = value; });
      }
    }
  }

  void run(V* tile, std::size_t steps) {
    V sums[tile_steps];
    for (std::size_t k = 0; k < N; ++k) {
      for (std::size_t t = 0; t < steps; ++t) sums[t] = constant_[k];
      for (std::size_t i = 0; i < ladder_.poles.size(); i += Ladder::group) {
        add_group(&ladder_.poles[i], &ladder_.weights[i], &sections_[k][i], tile + k, steps, sums);
      }
      for (std::size_t t = 0; t < steps; ++t) tile[t * N + k] = sums[t];
    }
  }

 private:
  /// A group of sections stays in registers for the whole tile.
  static HWY_INLINE void add_group(const double* poles, const double* weights, V* sections, const V* noise,
                                   std::size_t steps, V* HWY_RESTRICT sums) {
    V pole[Ladder::group];
    V weight[Ladder::group];
    V s[Ladder::group];
    for (std::size_t i = 0; i < Ladder::group; ++i) {
      pole[i] = all(poles[i]);
      weight[i] = all(weights[i]);
      s[i] = sections[i];
    }
    for (std::size_t t = 0; t < steps; ++t) {
      const V x = noise[t * N];
      V sum = sums[t];
      for (std::size_t i = 0; i < Ladder::group; ++i) {
        s[i] = fma(pole[i], s[i], x);
        sum = fma(weight[i], s[i], sum);
      }
      sums[t] = sum;
    }
    for (std::size_t i = 0; i < Ladder::group; ++i) sections[i] = s[i];
  }

  const Ladder& ladder_;
  V constant_[N];
  V sections_[N][Ladder::max_poles];
};

}  // namespace

void step_ladder(const Ladder& ladder, std::span<LadderState* const> states, Rows rows) {
  drive<Sections>(rows, ladder, states);
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(step_ladder);

void step_ladder(const Ladder& ladder, std::span<LadderState* const> states, Rows rows) {
  HWY_DYNAMIC_DISPATCH(step_ladder)(ladder, states, rows);
}

}  // namespace longtau::simd
#endif

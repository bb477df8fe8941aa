// The deviates of a Program's lanes. Highway includes it once for each target, hence the toggling guard.
#if defined(LONGTAU_DRAWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LONGTAU_DRAWS_INL
#undef LONGTAU_DRAWS_INL
#else
#define LONGTAU_DRAWS_INL
#endif

#include <utility>

#include "simd/program.hpp"
#include "simd/random-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {

inline constexpr std::size_t pitch = Program::max_lanes;
/// Steps for which one kind of deviate is drawn before the next. They are few, so that they stay in the first cache.
inline constexpr std::size_t drawn_steps = 8;

// Of the word for two normal deviates, the top 40 bits give the radius and the rest the angle.
HWY_INLINE V square_of(U word) { return squared_radius(short_log_terms, word); }
HWY_INLINE V angle_of(U word) { return from_bits(hn::ShiftLeft<40>(word)); }
HWY_INLINE void normals_of(V square, V angle, V& x, V& y) {
  point_on_circle<40>(short_sine_terms, short_cosine_terms, hn::Sqrt(square), bits(angle), x, y);
}

/// Fills the rows of `drawn_steps` steps, `stride` doubles apart, for one vector of lanes. Normal deviates are left
/// half made, as a squared radius and an angle, or for a lone lane as their word.
template <bool Lone>
HWY_INLINE void begin_draw(Draw kind, Xoshiro& generator, double* to, std::size_t stride) {
  const auto pairs = [&](auto first, auto second) LONGTAU_LAMBDA {
    for (std::size_t s = 0; s < drawn_steps; s += 2) {
      const U word = generator.next();
      store(first(word), to + s * stride);
      store(second(word), to + (s + 1) * stride);
    }
  };
  const auto singles = [&](auto value) LONGTAU_LAMBDA {
    for (std::size_t s = 0; s < drawn_steps; ++s) store(value(generator.next()), to + s * stride);
  };
  const auto coin = [](U word) LONGTAU_LAMBDA { return one_to_two(word & all_bits(~0ULL << 32)) - all(1 - 0x1p-33); };
  switch (kind) {
    case Draw::normal:
      return pairs([](U word) LONGTAU_LAMBDA { return Lone ? from_bits(word) : square_of(word); },
                   [](U word) LONGTAU_LAMBDA { return angle_of(word); });
    case Draw::coin:
      return pairs(coin, [&](U word) LONGTAU_LAMBDA { return coin(hn::ShiftLeft<32>(word)); });
    case Draw::uniform:
      return singles([](U word) LONGTAU_LAMBDA { return one_to_two(word) - all(1 - 0x1p-53); });
    case Draw::exponential:
      return singles([](U word) LONGTAU_LAMBDA { return square_of(word) * all(0.5); });
  }
}

/// Makes the normal deviates of the first lane alone, a vector of steps at a time, and gives them to every lane.
HWY_INLINE void finish_lone_normals(double* rows, std::size_t stride) {
  double pairs[2][Program::chunk / 2];
  for (std::size_t first = 0; first < Program::chunk / 2; first += width) {
    V word;
    V x;
    V y;
    load_columns([&](std::size_t i) { return rows + 2 * (first + i) * stride; }, word, x);
    normals_of(square_of(bits(word)), angle_of(bits(word)), x, y);
    store(x, pairs[0] + first);
    store(y, pairs[1] + first);
  }
  LONGTAU_UNROLL
  for (std::size_t s = 0; s < Program::chunk; ++s) store(all(pairs[s % 2][s / 2]), rows + s * stride);
}

// The two halves of a normal deviate are made in loops of their own, so that neither waits on a long chain.
template <bool Lone>
HWY_NOINLINE void draw(const Program& program, double* memory, std::size_t vectors, std::size_t steps) {
  const std::size_t stride = program.draws.size() * pitch;
  double* const rows = memory + program.fixed_rows * pitch;
  for (std::size_t lane = 0; lane < vectors * width; lane += width) {
    auto* const words = reinterpret_cast<std::uint64_t*>(memory + lane);
    Xoshiro generator;
    generator.read(words, pitch);
    for (std::size_t s = 0; s < steps; s += drawn_steps) {
      double* to = rows + s * stride + lane;
      for (const Draw kind : program.draws) begin_draw<Lone>(kind, generator, std::exchange(to, to + pitch), stride);
    }
    generator.write(words, pitch);
  }
  for (std::size_t k = 0; k < program.draws.size(); ++k) {
    if (program.draws[k] != Draw::normal) continue;
    if (Lone) finish_lone_normals(rows + k * pitch, stride);
    for (std::size_t lane = 0; !Lone && lane < vectors * width; lane += width) {
      for (std::size_t s = 0; s < steps; s += 2) {
        double* const at = rows + s * stride + k * pitch + lane;
        V x;
        V y;
        normals_of(load(at), load(at + stride), x, y);
        store(x, at);
        store(y, at + stride);
      }
    }
  }
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

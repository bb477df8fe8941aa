#include "simd/random.hpp"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/random.cpp"
#include <hwy/foreach_target.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

constexpr std::size_t generators_count = 8;

// Taylor series shortened by Chebyshev economisation; each is good to 1e-14 on its range.
// -2 log m = s P(s^2), where s = (m - 1) / (m + 1) and m lies in [sqrt(1/2), sqrt 2].
constexpr double log_terms[] = {-4.000000000000001,   -1.3333333333310173, -0.8000000012527605, -0.5714283175803595,
                                -0.44446889302235254, -0.3624321081831075, -0.33683312001047155};
// sin(pi v / 2) = v P(v^2) and cos(pi v / 2) = P(v^2), for |v| <= 1/2.
constexpr double sine_terms[] = {1.57079632679489,      -0.64596409750431,      0.07969262615577764,
                                 -0.004681752591812208, 0.00016042926666312088, -3.556388849621439e-06};
constexpr double cosine_terms[] = {1.0,
                                   -1.2337005501361513,
                                   0.25366950789986514,
                                   -0.02086348073495352,
                                   0.0009192599500952791,
                                   -2.520013545491748e-05,
                                   4.655298729149094e-07};

/// The top 52 bits as a number in [1, 2).
HWY_INLINE V one_to_two(U word) { return from_bits(hn::ShiftRight<12>(word) | bits(all(1))); }

/// -2 log u, for u in (0, 1].
HWY_INLINE V squared_radius(U word) {
  const U root_half = bits(all(std::numbers::sqrt2 / 2));
  const U shifted = bits(all(2) - one_to_two(word)) + (bits(all(1)) - root_half);
  const V m = from_bits((shifted & all_bits(mantissa_bits)) + root_half);
  const V s = (m - all(1)) / (m + all(1));
  return fma(s, horner(log_terms, s * s), exponent_of(shifted) * all(-2 * std::numbers::ln2));
}

/// A point at that distance. The top bits of `word` pick an angle within a quarter turn, and the lowest two the
/// quarter.
HWY_INLINE void point_on_circle(V radius, U word, V& x, V& y) {
  const V v = one_to_two(word) - all(1.5);
  const V square = v * v;
  const V sine = horner(sine_terms, square) * v * radius;
  const V cosine = horner(cosine_terms, square) * from_bits(bits(radius) ^ hn::ShiftLeft<63>(word));
  const Mask swap = hn::RebindMask(d, hn::TestBit(word, all_bits(2)));
  x = hn::IfThenElse(swap, sine, cosine);
  y = hn::IfThenElse(swap, cosine, sine);
}

/// Calls `rounds(generator, out, count)` for each vector of generators, where a round fills `Group` values.
template <std::size_t Group, class Rounds>
HWY_INLINE void generate(Generators& generators, std::span<double> out, Rounds rounds) {
  const std::size_t whole = out.size() / Group;
  const std::size_t rest = out.size() % Group;
  double spare[Group];
  for (std::size_t lane = 0; lane < generators_count; lane += width) {
    Xoshiro generator;
    generator.read(&generators[lane], generators_count);
    if (whole > 0) rounds(generator, out.data() + lane, whole);
    if (rest > 0) rounds(generator, spare + lane, 1);
    generator.write(&generators[lane], generators_count);
  }
  std::copy_n(spare, rest, out.data() + whole * Group);
}

}  // namespace

void uniforms(Generators& generators, std::span<double> out) {
  generate<8>(generators, out, [](Xoshiro& generator, double* to, std::size_t count) LONGTAU_LAMBDA {
    for (std::size_t i = 0; i < count; ++i) store(one_to_two(generator.next()) - all(1), to + 8 * i);
  });
}

void normals(Generators& generators, std::span<double> out) {
  generate<16>(generators, out, [](Xoshiro& saved, double* to, std::size_t count) LONGTAU_LAMBDA {
    // The second half of a round runs some rounds behind the first, so that the two keep different units busy and
    // neither waits on a long chain.
    constexpr std::size_t lag = 8;
    Xoshiro generator = saved;
    const auto draw = [&](double* at) LONGTAU_LAMBDA {
      store(squared_radius(generator.next()), at);
      store(from_bits(generator.next()), at + 8);
    };
    const auto finish = [&](double* at) LONGTAU_LAMBDA {
      V x;
      V y;
      point_on_circle(hn::Sqrt(load(at)), bits(load(at + 8)), x, y);
      store(x, at);
      store(y, at + 8);
    };
    const std::size_t lead = std::min(lag, count);
    for (std::size_t i = 0; i < lead; ++i) draw(to + 16 * i);
    for (std::size_t i = lead; i < count; ++i) {
      draw(to + 16 * i);
      finish(to + 16 * (i - lead));
    }
    for (std::size_t i = count - lead; i < count; ++i) finish(to + 16 * i);
    saved = generator;
  });
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(uniforms);
HWY_EXPORT(normals);

void uniforms(Generators& generators, std::span<double> out) { HWY_DYNAMIC_DISPATCH(uniforms)(generators, out); }

void normals(Generators& generators, std::span<double> out) { HWY_DYNAMIC_DISPATCH(normals)(generators, out); }

}  // namespace longtau::simd
#endif

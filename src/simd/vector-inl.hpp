// Shorthand shared by the kernels. Highway includes it once for each target, hence the toggling guard.
#if defined(LONGTAU_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LONGTAU_VECTOR_INL
#undef LONGTAU_VECTOR_INL
#else
#define LONGTAU_VECTOR_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#define LONGTAU_UNROLL _Pragma("GCC unroll 32")
// A lambda that is not inlined keeps the vectors it captures in memory.
#define LONGTAU_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<double> d;
inline constexpr hn::ScalableTag<std::uint64_t> du;
inline constexpr hn::ScalableTag<std::int64_t> di;
inline constexpr std::size_t width = hn::MaxLanes(d);
using V = hn::Vec<decltype(d)>;
using U = hn::Vec<decltype(du)>;
using Mask = hn::Mask<decltype(d)>;

HWY_INLINE V all(double x) { return hn::Set(d, x); }
HWY_INLINE U all_bits(std::uint64_t x) { return hn::Set(du, x); }
HWY_INLINE V load(const double* from) { return hn::LoadU(d, from); }
HWY_INLINE void store(V v, double* to) { hn::StoreU(v, d, to); }
HWY_INLINE U bits(V v) { return hn::BitCast(du, v); }
HWY_INLINE V from_bits(U u) { return hn::BitCast(d, u); }
HWY_INLINE V fma(V a, V b, V c) { return hn::MulAdd(a, b, c); }
HWY_INLINE double total(V v) { return hn::GetLane(hn::SumOfLanes(d, v)); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(d, mask); }

/// The first `count` lanes from memory and `padding` in the rest.
HWY_INLINE V load_some(const double* from, std::size_t count, double padding) {
  if (count >= width) return load(from);
#if HWY_MEM_OPS_MIGHT_FAULT
  double lanes[width];
  for (std::size_t i = 0; i < width; ++i) lanes[i] = i < count ? from[i] : padding;
  return load(lanes);
#else
  return hn::IfThenElse(hn::FirstN(d, count), hn::MaskedLoad(hn::FirstN(d, count), d, from), all(padding));
#endif
}

HWY_INLINE void store_some(V v, double* to, std::size_t count) {
  if (count >= width) return store(v, to);
  double lanes[width];
  store(v, lanes);
  std::copy_n(lanes, count, to);
}

/// Calls `body(offset, count)` for each vector of `size` elements; `count` is a constant except in the last call.
template <class Body>
HWY_INLINE void for_each_vector(std::size_t size, Body&& body) {
  std::size_t i = 0;
  for (; i + width <= size; i += width) body(i, width);
  if (i < size) body(i, size - i);
}

/// Calls `Kernel<order>::run(arguments...)`, for an order from 1 to Highest.
template <template <std::size_t> class Kernel, std::size_t Highest, class... Arguments>
HWY_INLINE void run_with_order(std::size_t order, const Arguments&... arguments) {
  if (order == Highest) return Kernel<Highest>::run(arguments...);
  if constexpr (Highest > 1) run_with_order<Kernel, Highest - 1>(order, arguments...);
}

/// Running sums along time, a vector at a time.
class RunningSum {
 public:
  explicit RunningSum(double start = 0) : carry_(all(start)) {}

  HWY_INLINE V operator()(V x) {
    LONGTAU_UNROLL
    for (std::size_t shift = 1; shift < width; shift *= 2) {
      x = hn::IfThenElse(hn::Iota(d, 0) >= all(static_cast<double>(shift)), x + shifted(x, shift), x);
    }
    const V sums = x + carry_;
    carry_ = carry_ + last(x);
    return sums;
  }

  /// Lane i takes lane i - shift, and the first lanes take the last.
  static HWY_INLINE V shifted(V x, std::size_t shift) {
    const auto lanes = hn::Iota(di, static_cast<std::int64_t>(width - shift)) & hn::Set(di, width - 1);
    return hn::TableLookupLanes(x, hn::IndicesFromVec(d, lanes));
  }

 private:
  static HWY_INLINE V last(V x) { return hn::TableLookupLanes(x, hn::IndicesFromVec(d, hn::Set(di, width - 1))); }

  V carry_;
};

/// xoshiro256++ (Blackman and Vigna, 2021), one generator to a lane.
struct Xoshiro {
  U s[4];

  /// Word w of the generators stands at words[w * stride].
  HWY_INLINE void read(const std::uint64_t* words, std::size_t stride) {
    LONGTAU_UNROLL
    for (std::size_t w = 0; w < 4; ++w) s[w] = hn::LoadU(du, words + w * stride);
  }
  HWY_INLINE void write(std::uint64_t* words, std::size_t stride) const {
    LONGTAU_UNROLL
    for (std::size_t w = 0; w < 4; ++w) hn::StoreU(s[w], du, words + w * stride);
  }
  HWY_INLINE U next() {
    const U result = hn::RotateRight<41>(s[0] + s[3]) + s[0];
    const U t = hn::ShiftLeft<17>(s[1]);
    s[2] = s[2] ^ s[0];
    s[3] = s[3] ^ s[1];
    s[1] = s[1] ^ s[2];
    s[0] = s[0] ^ s[3];
    s[2] = s[2] ^ t;
    s[3] = hn::RotateRight<19>(s[3]);
    return result;
  }
};

inline constexpr std::uint64_t mantissa_bits = (std::uint64_t{1} << 52) - 1;

/// The unbiased exponent field of positive numbers, as doubles.
HWY_INLINE V exponent_of(U number) {
  return from_bits(hn::ShiftRight<52>(number) | bits(all(0x1p52))) - all(0x1p52 + 1023);
}

/// Two neighbouring doubles from each of `rows(first)`, `rows(first + 2)`, ..., one pair to each 128-bit block.
template <class D, class Rows>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const Rows& rows, std::size_t first) {
  if constexpr (hn::MaxLanes(D()) <= 2) {
    return hn::LoadU(tag, rows(first));
  } else {
    const hn::Half<D> half;
    return Combine(tag, load_blocks(half, rows, first + hn::MaxLanes(half)), load_blocks(half, rows, first));
  }
}

/// Transposes as it loads: lane i of `first` is rows(i)[0], and of `second` rows(i)[1].
template <class Rows>
HWY_INLINE void load_columns(const Rows& rows, V& first, V& second) {
#if HWY_TARGET == HWY_SCALAR
  first = load(rows(0));
  second = load(rows(0) + 1);
#else
  const V even = load_blocks(d, rows, 0);
  const V odd = load_blocks(d, rows, 1);
  first = hn::InterleaveLower(d, even, odd);
  second = hn::InterleaveUpper(d, even, odd);
#endif
}

template <std::size_t Size>
HWY_INLINE V horner(const double (&coefficients)[Size], V x) {
  V sum = all(coefficients[Size - 1]);
  LONGTAU_UNROLL
  for (std::size_t i = Size - 1; i > 0; --i) sum = fma(sum, x, all(coefficients[i - 1]));
  return sum;
}

/// Polynomial with `Size` coefficients, lowest power first, by Estrin's scheme: its latency is logarithmic.
template <std::size_t Size>
HWY_INLINE V estrin(const double* coefficients, V x) {
  V terms[(Size + 1) / 2];
  LONGTAU_UNROLL
  for (std::size_t i = 0; i < Size; i += 2) {
    terms[i / 2] = i + 1 < Size ? fma(all(coefficients[i + 1]), x, all(coefficients[i])) : all(coefficients[i]);
  }
  LONGTAU_UNROLL
  for (std::size_t stride = 1; stride < (Size + 1) / 2; stride *= 2) {
    x = x * x;
    LONGTAU_UNROLL
    for (std::size_t i = 0; i + stride < (Size + 1) / 2; i += 2 * stride)
      terms[i] = fma(terms[i + stride], x, terms[i]);
  }
  return terms[0];
}

/// 2^(x y) for |x y| < 1000, to 3e-16. The polynomial is the Taylor series shortened by Chebyshev economisation.
HWY_INLINE V exp2_of_product(V x, V y) {
  static constexpr double terms[] = {1.0,
                                     0.69314718055995,
                                     0.24022650695910158,
                                     0.05550410866444768,
                                     0.009618129107587253,
                                     0.0013333558230170627,
                                     0.00015403530463727982,
                                     1.5252657257186041e-05,
                                     1.3215432534254118e-06,
                                     1.020869083593037e-07,
                                     7.074194562613105e-09};
  const V rounder = all(0x1.8p52);  // adding it leaves the nearest integer in the low bits
  const V whole = fma(x, y, rounder);
  return from_bits(bits(estrin<11>(terms, hn::MulSub(x, y, whole - rounder))) + hn::ShiftLeft<52>(bits(whole)));
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

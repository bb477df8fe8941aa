#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/functions.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "simd/functions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

using std::numbers::pi;

/// `result`, with the operation's own scalar function in the lanes where `valid` is false.
HWY_NOINLINE V scalar_fallback(const Operation& operation, V result, Mask valid, V x, V y) {
  double lanes[4][width];
  store(result, lanes[0]);
  store(hn::IfThenElseZero(valid, all(1)), lanes[1]);
  store(x, lanes[2]);
  store(y, lanes[3]);
  for (std::size_t i = 0; i < width; ++i) {
    if (lanes[1][i] != 0) continue;
    lanes[0][i] =
        operation.unary != nullptr ? operation.unary(lanes[2][i]) : operation.binary(lanes[2][i], lanes[3][i]);
  }
  return load(lanes[0]);
}

HWY_INLINE Mask between(V x, double low, double high) { return hn::And(x > all(low), x < all(high)); }

/// `fast(x)`, which is accurate within (low, high) unless it gives NaN.
template <class Fast>
HWY_NOINLINE V within(const Operation& operation, V x, double low, double high, Fast fast) {
  const Mask inside = between(x, low, high);
  const V result = fast(hn::IfThenElse(inside, x, all(0.5)));
  const Mask valid = hn::And(inside, result == result);
  return HWY_LIKELY(hn::AllTrue(d, valid)) ? result : scalar_fallback(operation, result, valid, x, x);
}

/// For x >= 0. (1 + 2x) exp(x^2) erfc(x) is a Chebyshev fit in (x - 4) / (x + 4), good to 3e-15 up to x = 27.
HWY_INLINE V positive_erfc(V x) {
  static constexpr double terms[] = {
      1.232995118625554,      -0.13962111684055703,   0.015379652102161042,    0.06809705425432946,
      -0.10103906601575381,   0.0937328350072788,     -0.0663303661696112,     0.0371675154045657,
      -0.0161977308983418,    0.005031971248254395,   -0.000757789319727397,   -0.00019926420010750852,
      0.0001506709856344764,  -2.437223104837759e-05, -1.1315016297572581e-05, 5.6513768968671846e-06,
      3.9817283082933924e-07, -7.521600804342624e-07, 1.0630704874321246e-08,  6.123762434037883e-08};
  const V shifted = x + all(4);
  const V linear = fma(x, all(2), all(1));
  const V inverse = all(1) / (shifted * linear);
  return estrin<20>(terms, (x - all(4)) * linear * inverse) * (shifted * inverse) *
         exp2_of_product(x * x, all(-std::numbers::log2e));
}

HWY_INLINE V erf(V x) {
  static constexpr double near_zero[] = {1, -1.0 / 3, 1.0 / 10, -1.0 / 42, 1.0 / 216};
  const V size = hn::Min(hn::Abs(x), all(7));
  const V small = horner(near_zero, size * size) * size * all(2 * std::numbers::inv_sqrtpi);
  return hn::CopySign(hn::IfThenElse(size < all(0.08), small, all(1) - positive_erfc(size)), x);
}

HWY_INLINE V erfc(V x) {
  const V tail = positive_erfc(hn::Min(hn::Abs(x), all(26)));
  return hn::IfThenElse(x < all(0), all(2) - tail, tail);
}

/// Stirling's series at z + 8, and the reflection formula for negative arguments.
HWY_INLINE V gamma(V x) {
  static constexpr double stirling[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360};
  const Mask reflected = x <= all(0);
  const V z = hn::IfThenElse(reflected, all(1) - x, x);
  const V far = z + all(8);
  const V pair = z * (z + all(7));  // the factors z + i and z + 7 - i multiply to pair + i (7 - i)
  const V product = pair * (pair + all(6)) * ((pair + all(10)) * (pair + all(12)));
  const V inverse = all(1) / far;
  const V logarithm =
      fma(far - all(0.5), hn::Log(d, far), hn::MulSub(horner(stirling, inverse * inverse), inverse, far));
  const V rising = exp2_of_product(logarithm, all(std::numbers::log2e)) * all(std::sqrt(2 * pi));
  if (!any(reflected)) return rising / product;
  const V whole = hn::Round(x);
  const V odd = from_bits(hn::ShiftLeft<63>(bits(whole + all(0x1.8p52))));
  const V sine = hn::IfThenElse(x == whole, all(NAN), hn::Xor(hn::Sin(d, (x - whole) * all(pi)), odd));
  return hn::IfThenElse(reflected, product * all(pi), rising) / hn::IfThenElse(reflected, rising * sine, product);
}

HWY_INLINE V cosh(V x) {
  const V grown = exp2_of_product(x, all(std::numbers::log2e));
  return fma(grown, all(0.5), all(0.5) / grown);
}

/// Halves go away from zero, as in std::round.
HWY_INLINE V round(V x) { return hn::Trunc(x + hn::CopySign(all(0.5 - 0x1p-54), x)); }

HWY_NOINLINE V raise(const Operation& operation, V x, V y) {
  const Mask positive = between(x, 1e-300, 1e300);
  const V logarithm = y * hn::Log(d, hn::IfThenElse(positive, x, all(1)));
  const Mask valid = hn::And(positive, hn::Abs(logarithm) < all(680));
  const V result = exp2_of_product(hn::IfThenElseZero(valid, logarithm), all(std::numbers::log2e));
  return HWY_LIKELY(hn::AllTrue(d, valid)) ? result : scalar_fallback(operation, result, valid, x, y);
}

}  // namespace

V apply_function(const Operation& operation, V first, V second) {
  using Known = Operation::Known;
#define LONGTAU_CASE(name, low, high, value) \
  case Known::name:                          \
    return within(operation, first, low, high, [](V x) LONGTAU_LAMBDA { return value; })
  constexpr double huge = 1e300;
  constexpr double circular = 39000;  // Highway's limit
  switch (operation.known) {
    // Below -746 the result is 0, as it often is far from a bump.
    LONGTAU_CASE(exp, -huge, 700,
                 hn::IfThenElseZero(x > all(-746), hn::IfThenElse(x < all(-700), all(NAN), hn::Exp(d, x))));
    LONGTAU_CASE(log, 1 / huge, huge, hn::Log(d, x));
    LONGTAU_CASE(log2, 1 / huge, huge, hn::Log2(d, x));
    LONGTAU_CASE(log10, 1 / huge, huge, hn::Log10(d, x));
    LONGTAU_CASE(sin, -circular, circular, hn::Sin(d, x));
    LONGTAU_CASE(cos, -circular, circular, hn::Cos(d, x));
    LONGTAU_CASE(tan, -circular, circular, hn::Sin(d, x) / hn::Cos(d, x));
    LONGTAU_CASE(asin, -1, 1, hn::Asin(d, x));
    LONGTAU_CASE(acos, -1, 1, hn::Acos(d, x));
    LONGTAU_CASE(atan, -huge, huge, hn::Atan(d, x));
    LONGTAU_CASE(sinh, -680, 680, hn::Sinh(d, x));
    LONGTAU_CASE(cosh, -680, 680, cosh(x));
    LONGTAU_CASE(tanh, -huge, huge, hn::Tanh(d, hn::Clamp(x, all(-20), all(20))));
    LONGTAU_CASE(asinh, -huge, huge, hn::Asinh(d, x));
    LONGTAU_CASE(erf, -huge, huge, erf(x));
    LONGTAU_CASE(erfc, -huge, 26, erfc(x));
    LONGTAU_CASE(gamma, -150, 150, gamma(x));
    LONGTAU_CASE(floor, -huge, huge, hn::Floor(x));
    LONGTAU_CASE(ceil, -huge, huge, hn::Ceil(x));
    LONGTAU_CASE(round, -0x1p52, 0x1p52, round(x));
    LONGTAU_CASE(sign, -huge, huge, hn::IfThenZeroElse(x == all(0), hn::CopySign(all(1), x)));
    case Known::power:
      return raise(operation, first, second);
    default:  // the machine has instructions for the rest
      return scalar_fallback(operation, first, hn::FirstN(d, 0), first, second);
  }
#undef LONGTAU_CASE
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

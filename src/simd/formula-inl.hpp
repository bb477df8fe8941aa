// Formulas over N vectors at once. Highway includes it once for each target, hence the toggling guard.
#if defined(LONGTAU_FORMULA_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LONGTAU_FORMULA_INL
#undef LONGTAU_FORMULA_INL
#else
#define LONGTAU_FORMULA_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include <cmath>

#include "simd/lanes.hpp"
#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {

/// `result`, with the operation's own scalar function in the lanes where `valid` is false.
inline HWY_NOINLINE V mend(const Operation& operation, V result, Mask valid, V x, V y) {
  double lanes[4][width];
  store(result, lanes[0]);
  store(hn::IfThenElseZero(valid, all(1)), lanes[1]);
  store(x, lanes[2]);
  store(y, lanes[3]);
  for (std::size_t i = 0; i < width; ++i) {
    if (lanes[1][i] != 0) continue;
    const bool repeated = i > 0 && lanes[1][i - 1] == 0 && lanes[2][i] != 0 && lanes[2][i] == lanes[2][i - 1] &&
                          lanes[3][i] == lanes[3][i - 1];
    if (repeated) {  // as idle lanes are
      lanes[0][i] = lanes[0][i - 1];
    } else {
      lanes[0][i] =
          operation.unary != nullptr ? operation.unary(lanes[2][i]) : operation.binary(lanes[2][i], lanes[3][i]);
    }
  }
  return load(lanes[0]);
}

/// Sets x[k] to `fast(x[k])` where it lies within (low, high), the range on which Highway's function is accurate.
template <std::size_t N, class Fast>
HWY_INLINE void apply_within(const Operation& operation, V* x, double low, double high, Fast fast) {
  for (std::size_t k = 0; k < N; ++k) {
    const Mask valid = hn::And(x[k] > all(low), x[k] < all(high));
    const V result = fast(hn::IfThenElse(valid, x[k], all(1)));
    x[k] = HWY_LIKELY(hn::AllTrue(d, valid)) ? result : mend(operation, result, valid, x[k], x[k]);
  }
}

inline HWY_NOINLINE V raise(const Operation& operation, V x, V y, const Operation& exponent) {
  const double n = std::abs(exponent.value);
  if (exponent.code == Operation::Code::constant && n <= 64 && n == std::floor(n)) {
    V result = all(1);
    for (auto left = static_cast<unsigned>(n); left > 0; left /= 2, x = x * x) {
      if (left % 2 == 1) result = result * x;
    }
    return exponent.value < 0 ? all(1) / result : result;
  }
  const Mask positive = hn::And(x > all(1e-300), x < all(1e300));
  const V logarithm = y * hn::Log(d, hn::IfThenElse(positive, x, all(1)));
  const Mask valid = hn::And(positive, hn::Abs(logarithm) < all(700));
  const V result = hn::Exp(d, hn::IfThenElseZero(valid, logarithm));
  return hn::AllTrue(d, valid) ? result : mend(operation, result, valid, x, y);
}

/// x[0 .. N) is the first operand and the result; a second operand follows it.
template <std::size_t N>
HWY_INLINE void apply_function(const Operation& operation, V* x) {
  using Known = Operation::Known;
  // clang-format off
  switch (operation.known) {
    case Known::sqrt: for (std::size_t k = 0; k < N; ++k) x[k] = hn::Sqrt(x[k]); break;
    case Known::abs: for (std::size_t k = 0; k < N; ++k) x[k] = hn::Abs(x[k]); break;
    case Known::exp: apply_within<N>(operation, x, -700, 700, [](V v) LONGTAU_LAMBDA { return hn::Exp(d, v); }); break;
    case Known::log: apply_within<N>(operation, x, 1e-300, 1e300, [](V v) LONGTAU_LAMBDA { return hn::Log(d, v); }); break;
    case Known::sin: apply_within<N>(operation, x, -39000, 39000, [](V v) LONGTAU_LAMBDA { return hn::Sin(d, v); }); break;
    case Known::cos: apply_within<N>(operation, x, -39000, 39000, [](V v) LONGTAU_LAMBDA { return hn::Cos(d, v); }); break;
    case Known::tanh: apply_within<N>(operation, x, -300, 300, [](V v) LONGTAU_LAMBDA { return hn::Tanh(d, v); }); break;
    case Known::power:  // the exponent's last operation stands just before
      for (std::size_t k = 0; k < N; ++k) x[k] = raise(operation, x[k], x[N + k], (&operation)[-1]);
      break;
    default:
      for (std::size_t k = 0; k < N; ++k) {
        x[k] = mend(operation, x[k], hn::FirstN(d, 0), x[k], x[operation.unary != nullptr ? k : N + k]);
      }
  }
  // clang-format on
}

/// Leaves the formula's values at y[0 .. N) in stack[0 .. N). The stack has room for Formula::max_depth N vectors.
template <std::size_t N>
HWY_NOINLINE void interpret(const Formula& formula, const V* HWY_RESTRICT y, V* HWY_RESTRICT stack) {
  using Code = Operation::Code;
  V* top = stack;  // just past the last value
  const auto reduce = [&top](std::size_t operands, auto value) LONGTAU_LAMBDA {
    top -= operands * N;
    for (std::size_t k = 0; k < N; ++k) top[k] = value(top + k, k);
    top += N;
  };
  for (const Operation& operation : formula.operations()) {
    // clang-format off
    switch (operation.code) {
      case Code::constant: reduce(0, [&](V*, std::size_t) LONGTAU_LAMBDA { return all(operation.value); }); break;
      case Code::variable: reduce(0, [&](V*, std::size_t k) LONGTAU_LAMBDA { return y[k]; }); break;
      case Code::add: reduce(2, [](V* x, std::size_t) LONGTAU_LAMBDA { return x[0] + x[N]; }); break;
      case Code::subtract: reduce(2, [](V* x, std::size_t) LONGTAU_LAMBDA { return x[0] - x[N]; }); break;
      case Code::multiply: reduce(2, [](V* x, std::size_t) LONGTAU_LAMBDA { return x[0] * x[N]; }); break;
      case Code::divide: reduce(2, [](V* x, std::size_t) LONGTAU_LAMBDA { return x[0] / x[N]; }); break;
      case Code::negate: reduce(1, [](V* x, std::size_t) LONGTAU_LAMBDA { return hn::Neg(x[0]); }); break;
      case Code::select:
        reduce(3, [](V* x, std::size_t) LONGTAU_LAMBDA { return hn::IfThenElse(x[0] == all(0), x[2 * N], x[N]); });
        break;
      case Code::binary: top -= N; [[fallthrough]];
      case Code::unary: apply_function<N>(operation, top - N); break;
    }
    // clang-format on
  }
}

template <std::size_t N>
HWY_INLINE void evaluate(const LaneFunction& function, const V (&y)[N], V (&out)[N], V* stack) {
  if (function.polynomial) {
    const double* lowest = function.polynomial->data();
    const double* c = &function.polynomial->back();
    for (std::size_t k = 0; k < N; ++k) out[k] = all(*c);
    while (c-- != lowest) {
      for (std::size_t k = 0; k < N; ++k) out[k] = fma(out[k], y[k], all(*c));
    }
    return;
  }
  V argument[N];  // a copy, so that `y` itself can stay in registers
  for (std::size_t k = 0; k < N; ++k) argument[k] = y[k];
  interpret<N>(function.formula, argument, stack);
  for (std::size_t k = 0; k < N; ++k) out[k] = stack[k];
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

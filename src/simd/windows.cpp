#include "simd/windows.hpp"

#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/windows.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

/// One window to a lane. The profile starts at 0 and has the slope of its second sample taken out, which a fit of
/// order 1 or more does not see, so offsets and trends cost no digits.
template <std::size_t Order>
struct WindowFit {
  static HWY_NOINLINE void run(const double* x, std::size_t n, std::size_t count, const Projection& projection,
                               double* residuals, double* trends) {
    const V middle = all(static_cast<double>(n - 1) / 2);
    const V rounding = all(Order <= 3 ? 1e-12 : 1e-10);
    for (std::size_t first = 0; first < count; first += width) {
      const double* at[width];
      for (std::size_t i = 0; i < width; ++i) at[i] = x + std::min(first + i, count - 1) * n;
      V a;
      V slope;
      load_columns([&](std::size_t i) { return at[i]; }, a, slope);
      const V before = slope - a;
      V y = all(0);
      V squares[2] = {y, y};
      V sums[Order + 1];
      for (V& sum : sums) sum = y;
      const auto add = [&](V sample, V& square) LONGTAU_LAMBDA {
        y = y + (sample - slope);
        square = fma(y, y, square);
        sums[0] = sums[0] + y;
        for (std::size_t k = 1; k <= Order; ++k) sums[k] = sums[k] + sums[k - 1];
      };
      V b;
      for (std::size_t t = 2; t + 2 <= n; t += 2) {
        load_columns([&](std::size_t i) { return at[i] + t; }, a, b);
        add(a, squares[0]);
        add(b, squares[1]);
      }
      if (n % 2 == 1) {
        load_columns([&](std::size_t i) { return at[i] + n - 2; }, a, b);
        add(b, squares[0]);
      }
      const V whole = squares[0] + squares[1];
      V residual = whole;
      for (std::size_t k = 0; k <= Order; ++k) {
        V coefficient = sums[0] * all(projection[k][0]);
        for (std::size_t j = 1; j <= k; ++j) coefficient = fma(sums[j], all(projection[k][j]), coefficient);
        residual = hn::NegMulAdd(coefficient, coefficient, residual);
      }
      store(hn::IfThenZeroElse(residual < whole * rounding, residual), residuals + first);
      store(fma(middle, y + before, y - sums[0]), trends + first);
    }
  }
};

}  // namespace

void fit_windows(const double* x, std::size_t n, std::size_t count, std::size_t order, const Projection& projection,
                 double* residuals, double* trends) {
  run_with_order<WindowFit, max_detrending_order>(order, x, n, count, projection, residuals, trends);
}

// Where the q are evenly spaced, as they usually are, each power is the last one times a common ratio.
void add_powers(std::span<const double> values, double scale, std::span<const double> q, double* sums) {
  constexpr std::size_t stretch = 256;
  V logs[stretch / width];
  V powers[stretch / width + 1];
  V ratios[stretch / width + 1];
  for (; !values.empty(); values = values.subspan(std::min(stretch, values.size()))) {
    const std::size_t size = std::min(stretch, values.size());
    const std::size_t vectors = (size + width - 1) / width;
    const Mask in_last = hn::FirstN(d, size - (vectors - 1) * width);
    V log_sum = all(0);
    for_each_vector(size, [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
      logs[i / width] =
          hn::IfThenElseZero(hn::FirstN(d, n), hn::Log(d, load_some(&values[i], n, values[i]) * all(scale)));
      log_sum = log_sum + logs[i / width];
    });
    const auto raise = [&](double exponent, V* out) LONGTAU_LAMBDA {
      const V limit = all(690 / std::max(std::abs(exponent) / 2, 1e-3));
      for (std::size_t v = 0; v < vectors; ++v) {
        out[v] = exp2_of_product(hn::Clamp(logs[v], hn::Neg(limit), limit), all(exponent / (2 * std::numbers::ln2)));
      }
      out[vectors - 1] = hn::IfThenElseZero(in_last, out[vectors - 1]);
      out[vectors] = all(0);
    };
    double step = 0;
    for (std::size_t j = 0; j < q.size(); ++j) {
      const auto continues = [&](std::size_t at, double by) {
        return at < q.size() && std::abs(q[at] - q[at - 1] - by) < 5e-13;  // a range has 13 decimals
      };
      if (j > 0 && !continues(j, step) && continues(j + 1, q[j] - q[j - 1])) {
        step = q[j] - q[j - 1];
        raise(step, ratios);
      }
      V sum[2] = {all(0), all(0)};
      const auto add_up = [&](auto power) LONGTAU_LAMBDA {
        for (std::size_t v = 0; v < vectors; v += 2) {
          for (std::size_t k = 0; k < 2; ++k) sum[k] = sum[k] + power(v + k);
        }
      };
      if (j > 0 && step != 0 && continues(j, step)) {
        add_up([&](std::size_t v) LONGTAU_LAMBDA { return powers[v] = powers[v] * ratios[v]; });
      } else {
        raise(q[j], powers);
        add_up([&](std::size_t v) LONGTAU_LAMBDA { return powers[v]; });
      }
      sums[j] += total(q[j] == 0 ? log_sum : sum[0] + sum[1]);
    }
  }
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(fit_windows);
HWY_EXPORT(add_powers);

void fit_windows(const double* x, std::size_t n, std::size_t count, std::size_t order, const Projection& projection,
                 double* residuals, double* trends) {
  HWY_DYNAMIC_DISPATCH(fit_windows)(x, n, count, order, projection, residuals, trends);
}

void add_powers(std::span<const double> values, double scale, std::span<const double> q, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_powers)(values, scale, q, sums);
}

}  // namespace longtau::simd
#endif

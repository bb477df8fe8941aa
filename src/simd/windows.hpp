/// Kernels of detrended fluctuation analysis.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "simd/targets.hpp"

namespace longtau::simd {

inline constexpr std::size_t max_detrending_order = 5;

/// Row k turns a window's first k + 1 moments into its coefficient on the k-th orthonormal polynomial.
using Projection = std::array<std::array<double, max_detrending_order + 1>, max_detrending_order + 1>;

/// Fits a polynomial to the running sum of `x` in each of `count` consecutive windows of `n` samples. The moments that
/// `projection` takes are the repeated running sums of that profile at the window's end. Writes the sum of squared
/// residuals, or 0 where that is only rounding, and the sum of (t - mean t) x[t]. Both outputs need room for
/// max_width more values.
void fit_windows(const double* x, std::size_t n, std::size_t count, std::size_t order, const Projection& projection,
                 double* residuals, double* trends);

/// sums[j] += the sum of (scale v)^(q[j] / 2) over `values`, or of log(scale v) where q[j] is 0. Values are positive.
void add_powers(std::span<const double> values, double scale, std::span<const double> q, double* sums);

}  // namespace longtau::simd

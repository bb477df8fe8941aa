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

/// Running sums over a tile of samples, with y the running sum of the samples less their mean.
class PrefixMoments {
 public:
  static constexpr std::size_t tile_size = 1024;

  /// `x` has 1 to tile_size samples.
  void compute(std::span<const double> x, std::size_t order);
  double mean() const { return layout.mean; }

  /// Over the first i samples: y itself, the sum of y^2, and the sums of t^k y for k = 0 to Order.
  template <std::size_t Order>
  std::array<double, Order + 3> over(std::size_t i) const {
    const std::size_t lane = (i - (i > 0 ? 1 : 0)) >> layout.run_bits;
    const double* within = &table[((i - (lane << layout.run_bits)) * (Order + 3) << layout.lane_bits) + lane];
    std::array<double, Order + 3> sums;
    for (std::size_t row = 0; row < sums.size(); ++row) sums[row] = before[lane][row] + within[row << layout.lane_bits];
    return sums;
  }

  // For the kernel. Each lane takes one run of the tile; `table` has the sums within the runs, by step, row and lane,
  // and `before` those of all earlier runs.
  static constexpr std::size_t max_rows = max_detrending_order + 3;
  struct {
    double mean;
    int lane_bits;
    int run_bits;
  } layout;
  std::array<std::array<double, max_rows>, max_width> before;
  alignas(64) std::array<double, (tile_size + max_width) * max_rows> table;
};

/// sums[j] += the sum of (scale v)^(q[j] / 2) over `values`, or of log(scale v) where q[j] is 0. Values are positive.
void add_powers(std::span<const double> values, double scale, std::span<const double> q, double* sums);

}  // namespace longtau::simd

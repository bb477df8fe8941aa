// A fit of order 1 or more does not see a line added to the profile. So each tile has a profile of its own, which
// starts at 0 and has the tile's mean taken out, and the moments of open windows are carried from one tile's frame to
// the next. No number then grows with the distance from the start of the series.
#include "numerics/detrending.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace longtau {
namespace {

constexpr std::size_t tile_size = simd::PrefixMoments::tile_size;
/// Samples kept from earlier tiles, so that windows up to this long can always be fitted directly.
constexpr std::size_t history = 1024;

/// Differences of running sums lose (tile / n)^order of their precision, which sets where they take over.
constexpr std::uint64_t longest_short_window(std::size_t order) { return order <= 2 ? 40 : order == 3 ? 64 : 256; }

/// The rows of PrefixMoments::over().
constexpr std::size_t profile = 0;
constexpr std::size_t square = 1;
constexpr std::size_t first_moment = 2;

using Row = simd::Projection::value_type;

/// The orthonormal (Gram) polynomials on n points, in any basis in which `times_x` multiplies by the distance from
/// the middle.
template <class Multiply>
simd::Projection gram_polynomials(double n, std::size_t order, Multiply times_x) {
  const auto coupling = [&](double k) { return k * std::sqrt((n * n - k * k) / (4 * (4 * k * k - 1))); };
  simd::Projection p{};
  p[0][0] = 1 / std::sqrt(n);
  for (std::size_t k = 0; k < order; ++k) {
    p[k + 1] = times_x(p[k]);
    const auto degree = static_cast<double>(k);
    for (std::size_t j = 0; j <= k + 1; ++j) {
      p[k + 1][j] = (p[k + 1][j] - (k > 0 ? coupling(degree) * p[k - 1][j] : 0)) / coupling(degree + 1);
    }
  }
  return p;
}

/// Turns the sums of t^k y into those of (t - origin)^k y.
template <std::size_t Size>
inline void move_origin(std::array<double, Size>& moments, double origin) {
  for (std::size_t pass = 1; pass < Size; ++pass) {
    for (std::size_t k = Size - 1; k >= pass; --k) moments[k] -= origin * moments[k - 1];
  }
}

/// The sums of t^k over t = -m to -1, by Faulhaber's formulas.
inline std::array<double, simd::max_detrending_order + 2> sums_of_powers(double m) {
  const double s1 = m * (m + 1) / 2;
  const double s2 = s1 * (2 * m + 1) * (1.0 / 3);
  const double s3 = s1 * s1;
  return {m, -s1, s2, -s3, s2 * (6 * s1 - 1) / 5, -s3 * (4 * s1 - 1) / 3, s2 * (12 * s3 - 6 * s1 + 1) / 7};
}

}  // namespace

WindowPlan::WindowPlan(std::size_t polynomial_order, std::span<const double> sizes, std::optional<std::uint64_t> length)
    : order(polynomial_order) {
  for (const double size : sizes) {
    // Running sum j weights a sample r steps from the end by b_j = C(r + j, j), and r b_j = (j + 1) (b_{j+1} - b_j).
    const auto in_sums = [&](const Row& p) {
      Row product{};
      for (std::size_t j = 0; j + 1 < p.size(); ++j) {
        product[j] -= p[j] * (static_cast<double>(j + 1) + (size - 1) / 2);
        product[j + 1] += p[j] * static_cast<double>(j + 1);
      }
      return product;
    };
    const auto in_powers = [](const Row& p) {
      Row product{};
      std::copy(p.begin(), p.end() - 1, product.begin() + 1);
      return product;
    };
    const auto n = static_cast<std::uint64_t>(size);
    scales.push_back({n, length ? *length % n : 0, gram_polynomials(size, order, in_sums),
                      gram_polynomials(size, order, in_powers)});
  }
}

struct Detrender::Tile {
  std::size_t size;
  /// The last tile's profile, continued into this one, lies above this one's by offset + tilt t.
  double offset;
  double tilt;
  simd::PrefixMoments sums;
};

Detrender::Detrender(const WindowPlan& plan, Sink sink) : plan_(&plan), sink_(std::move(sink)) {
  for (std::size_t i = 0; i < plan.scales.size(); ++i) {
    series_.push_back({i, 0});
    if (plan.scales[i].backward_start > 0) series_.push_back({i, plan.scales[i].backward_start});
  }
}

void Detrender::push(std::span<const double> samples) {
  while (!samples.empty()) {
    const std::span<const double> part = samples.first(std::min(samples.size(), kept_ + tile_size - buffer_.size()));
    buffer_.insert(buffer_.end(), part.begin(), part.end());
    samples = samples.subspan(part.size());
    if (buffer_.size() == kept_ + tile_size) process(false);
  }
}

void Detrender::flush() { process(true); }

std::uint64_t Detrender::gap(std::uint64_t missing) {
  std::uint64_t skipped = 0;
  flush();
  position_ += missing;
  buffer_.clear();
  kept_ = 0;
  for (Series& series : series_) {
    if (series.start >= position_) continue;
    const std::uint64_t n = plan_->scales[series.scale].n;
    const std::uint64_t lost = (position_ - series.start + n - 1) / n;
    series = {series.scale, series.start + lost * n};
    skipped += lost;
  }
  return skipped;
}

void Detrender::process(bool everything) {
  static constexpr std::array by_order{&Detrender::process_as<1>, &Detrender::process_as<2>, &Detrender::process_as<3>,
                                       &Detrender::process_as<4>, &Detrender::process_as<5>};
  static_assert(by_order.size() == simd::max_detrending_order);
  (this->*by_order.at(plan_->order - 1))(everything);
  position_ += buffer_.size() - kept_;
  kept_ = std::min(buffer_.size(), history);
  buffer_.erase(buffer_.begin(), buffer_.end() - static_cast<std::ptrdiff_t>(kept_));
}

template <std::size_t Order>
void Detrender::process_as(bool everything) {
  const std::span<const double> samples = std::span(buffer_).subspan(kept_);
  const bool any_long = !samples.empty() && plan_->scales.back().n > longest_short_window(Order);
  Tile tile;
  tile.size = samples.size();
  if (any_long) {
    tile.sums.compute(samples, Order);
    tile.tilt = tile.sums.mean() - std::exchange(slope_, tile.sums.mean());
    tile.offset = std::exchange(level_, tile.sums.over<Order>(tile.size)[profile]) + tile.tilt;
  }

  std::array<double, tile_size + history> residuals;
  std::array<double, tile_size + history> trends;
  std::size_t count = 0;
  for (auto series = series_.begin(); series != series_.end(); ++series) {
    if (plan_->scales[series->scale].n <= longest_short_window(Order)) {
      count += short_windows(*series, everything, &residuals[count], &trends[count]);
    } else if (any_long) {
      count += long_windows<Order>(*series, tile, &residuals[count], &trends[count]);
    }
    if (count == 0 || (series + 1 != series_.end() && series[1].scale == series->scale)) continue;
    sink_({series->scale, {residuals.data(), count}, {trends.data(), count}});
    count = 0;
  }
}

std::size_t Detrender::short_windows(Series& series, bool everything, double* residuals, double* trends) const {
  const WindowPlan::Scale& scale = plan_->scales[series.scale];
  const std::uint64_t end = position_ + buffer_.size() - kept_;
  std::size_t count = series.start < end ? (end - series.start) / scale.n : 0;
  if (!everything && scale.n * simd::max_width <= history) count -= count % simd::max_width;  // the rest can wait
  if (count == 0) return 0;
  simd::fit_windows(sample_at(series.start), scale.n, count, plan_->order, scale.from_sums, residuals, trends);
  series.start += count * scale.n;
  return count;
}

template <std::size_t Order>
std::size_t Detrender::long_windows(Series& series, const Tile& tile, double* residuals, double* trends) const {
  if (series.start >= position_ + tile.size) return 0;
  const WindowPlan::Scale& scale = plan_->scales[series.scale];
  const auto n = static_cast<std::int64_t>(scale.n);
  const double middle = static_cast<double>(n - 1) / 2;
  auto start = static_cast<std::int64_t>(series.start - position_);

  // What lies between the window's start and the tile's, to be added to the tile's own sums.
  std::array<double, Order + 1> moments;
  double squares = series.squares;
  double before = series.before;
  double peak = 0;
  const auto begin_window = [&](const std::array<double, Order + 3>& sums) {
    for (std::size_t k = 0; k <= Order; ++k) moments[k] = -sums[first_moment + k];
    squares = -sums[square];
    before = sums[profile];
    peak = 0;
  };
  if (start >= 0) {
    begin_window(tile.sums.over<Order>(start));
  } else {
    const double a = tile.offset;
    const double b = tile.tilt;
    const auto t = sums_of_powers(static_cast<double>(-start));
    squares += a * (a * t[0] - 2 * series.moments[0]) + b * (2 * a * t[1] + b * t[2] - 2 * series.moments[1]);
    for (std::size_t k = 0; k <= Order; ++k) moments[k] = series.moments[k] - (a * t[k] + b * t[k + 1]);
    before -= a + b * static_cast<double>(start - 1);
    peak = std::max(series.peak, squares);
  }

  std::size_t count = 0;
  for (; start + n <= static_cast<std::int64_t>(tile.size); ++count, start += n) {
    const auto sums = tile.sums.over<Order>(start + n);
    for (std::size_t k = 0; k <= Order; ++k) moments[k] += sums[first_moment + k];
    move_origin(moments, static_cast<double>(start) + middle);
    double residual = squares + sums[square];
    for (std::size_t k = 0; k <= Order; ++k) {
      double coefficient = scale.from_powers[k][k] * moments[k];
      for (std::size_t j = k % 2; j < k; j += 2) coefficient += scale.from_powers[k][j] * moments[j];
      residual -= coefficient * coefficient;
    }
    residuals[count] = residual;
    trends[count] = middle * (sums[profile] + before) + sums[profile] - moments[0];
    if (const double magnitude = peak + sums[square]; residual < 1e-6 * magnitude) [[unlikely]] {
      // Few digits are left, as in a smooth signal.
      if (residual < 1e-12 * magnitude) residuals[count] = 0;
      if (scale.n <= history)
        simd::fit_windows(sample_at(position_ + start), scale.n, 1, Order, scale.from_sums, residuals + count,
                          trends + count);
    }
    begin_window(sums);
  }

  const auto sums = tile.sums.over<Order>(tile.size);
  for (std::size_t k = 0; k <= Order; ++k) moments[k] += sums[first_moment + k];
  move_origin(moments, static_cast<double>(tile.size));
  for (std::size_t k = 0; k <= Order; ++k) series.moments[k] = moments[k];
  series.squares = squares + sums[square];
  series.before = before;
  series.peak = std::max({peak, series.squares, sums[square]});
  series.start = position_ + start;
  return count;
}

}  // namespace longtau

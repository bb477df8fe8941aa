#include "methods/multifractality.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>

#include "methods/linear_prediction.hpp"
#include "methods/stretches.hpp"
#include "methods/surrogates.hpp"
#include "numerics/detrending.hpp"
#include "numerics/fft.hpp"
#include "numerics/regression.hpp"

namespace longtau {
namespace {

constexpr std::size_t fewest_scales = 3;
constexpr double fewest_windows = 10;
/// The test ends when so many surrogates were as wide, which with 99 of them takes about 20 for a monofractal.
constexpr std::size_t enough_wider = 5;
/// A normal series is near enough after one round. More rounds than these change no width.
constexpr int most_rounds = 8;
constexpr double near_enough = 0.01;
/// Up to this share of a series is cut off, for a fast transform.
constexpr double most_trimmed = 0.03;
/// Surrogates keep the distribution of the values where the exponent of their ranks lies in this range, and otherwise
/// that of the innovations. A distorted normal series cannot be antipersistent, and with an exponent of 1 it is itself
/// a cascade. Above 1 a series has no distribution that one sample could show.
constexpr Interval distortable{0.35, 0.9};
constexpr std::size_t longest_filter = 32;
constexpr std::size_t samples_per_coefficient = 64;

/// Second differences below this share of their median are rounding in single precision.
constexpr double rounding = 1e-6;
/// Where samples have few digits, those of a line differ by up to this many units of the last. That tells a line only
/// if it is far below the median, since any series has a few such in a row otherwise.
constexpr double units_of_rounding = 4.5;
constexpr double coarsest = 0.1;

/// ln F_2^2 and ln F_-2^2 at each scale.
struct Means {
  std::vector<double> arithmetic;
  std::vector<double> harmonic;

  Means(const WindowPlan& plan, std::span<const double> series)
      : arithmetic(plan.runs.back().scale + 1), harmonic(arithmetic) {
    std::vector<double> samples(arithmetic.size());
    std::vector<double> windows(arithmetic.size());
    Detrender detrender(plan, Detrender::Detail::residuals, [&](const WindowBatch& batch) {
      arithmetic[batch.scale] += batch.squares;
      windows[batch.scale] += static_cast<double>(batch.count - batch.flat);
      for (const double residual : batch.residuals) harmonic[batch.scale] += residual > 0 ? 1 / residual : 0;
    });
    detrender.push(series);
    detrender.flush();
    for (const WindowPlan::Run& run : plan.runs) samples[run.scale] = static_cast<double>(run.n);
    for (std::size_t i = 0; i < windows.size(); ++i) {
      arithmetic[i] = std::log(arithmetic[i] / windows[i] / samples[i]);
      harmonic[i] = std::log(windows[i] / harmonic[i] / samples[i]);
    }
  }

  double spread() const {
    return std::transform_reduce(arithmetic.begin(), arithmetic.end(), harmonic.begin(), 0.0, std::plus(),
                                 std::minus());
  }
};

double exponent_of_ranks(std::span<const double> series, std::size_t order, std::span<const double> scales) {
  std::vector<std::size_t> places(series.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<double> ranks(series.size());
  double rank = 0;
  float last = NAN;
  double passed = 0;
  for (const std::uint32_t i : ranking(series, places)) {
    const auto value = static_cast<float>(series[i]);
    if (std::exchange(last, value) != value) rank = passed;
    ranks[i] = rank;
    ++passed;
  }
  std::vector<double> logs(scales.size());
  std::ranges::transform(scales, logs.begin(), [](double n) { return std::log(n); });
  return fit_line(logs, Means(WindowPlan(order, scales, ranks.size()), ranks).arithmetic).slope / 2;
}

/// From the series, so that the verdicts on several are independent, but not from its unit.
std::uint64_t seed_of(std::span<const double> series) {
  std::uint64_t seed = 0;
  for (std::size_t i = 1; i < std::min<std::size_t>(series.size(), 65); ++i)
    seed = 2 * seed + (series[i] > series[i - 1] ? 1 : 0);
  return seed;
}

}  // namespace

MonofractalTest test_monofractal(std::span<const double> series, std::size_t order, std::span<const double> scales,
                                 std::size_t surrogates) {
  const auto length = static_cast<double>(series.size());
  while (!scales.empty() && fewest_windows * scales.back() > length) scales = scales.first(scales.size() - 1);
  if (scales.size() < fewest_scales || surrogates == 0 || std::ranges::min(series) == std::ranges::max(series))
    return {};
  std::vector<double> x(series.size());
  std::ranges::transform(series, x.begin(), spread_of(series, 1));

  const double exponent = exponent_of_ranks(x, order, scales);
  const bool linear = !in_range(exponent, distortable);
  const Autoregression filter(x, linear ? std::min(longest_filter, x.size() / samples_per_coefficient) : 0);
  const std::size_t fast = fast_fft_size(static_cast<std::size_t>((1 - most_trimmed) * length));
  x.resize(std::min(x.size(), fast + filter.order()));
  // The windows of a positive cascade have much the same shape, so that at long scales alone they part no more than
  // normal ones do.
  const WindowPlan plan(order, scales.subspan(exponent > distortable.to ? 0 : scales.size() / 2), x.size());
  const double spread = Means(plan, x).spread();
  std::vector<double> innovations = filter.innovations(x);
  if (std::isnan(spread) || std::ranges::min(innovations) == std::ranges::max(innovations)) return {};

  const Iaaft iaaft(innovations);
  Rng rng(seed_of(x), x.size());
  std::size_t drawn = 0;
  std::size_t wider = 0;
  for (; drawn < surrogates && wider < enough_wider; ++drawn) {
    iaaft.draw(innovations, rng, most_rounds, near_enough);
    filter.respond(innovations, x);
    wider += Means(plan, x).spread() < spread ? 0 : 1;
  }
  const std::size_t itself = wider < enough_wider ? 1 : 0;
  return {static_cast<double>(wider + itself) / static_cast<double>(drawn + itself), x.size()};
}

std::vector<double> with_random_signs(std::vector<double> residuals) {
  std::erase(residuals, 0.0);
  std::vector<double> signs(residuals.size());
  Rng(seed_of(residuals)).uniforms(signs);
  for (std::size_t i = 0; i < signs.size(); ++i) residuals[i] = std::copysign(residuals[i], signs[i] - 0.5);
  return residuals;
}

std::vector<std::span<const double>> straight_stretches(std::span<const double> series, std::size_t shortest) {
  const auto bend = [&](std::size_t i) { return std::abs((series[i + 1] - series[i]) - (series[i] - series[i - 1])); };
  constexpr std::size_t enough_for_a_quantile = 1 << 16;
  std::vector<double> bends;
  for (std::size_t i = 1; i + 1 < series.size(); i += series.size() / enough_for_a_quantile | 1) {
    if (bend(i) > 0) bends.push_back(bend(i));
  }
  double tolerance = 0;
  if (!bends.empty()) {
    // Up to three quarters of the series may be straight.
    const auto middle = bends.begin() + static_cast<std::ptrdiff_t>(bends.size() * 7 / 8);
    std::nth_element(bends.begin(), middle, bends.end());
    const double typical = *middle / 2;
    double unit = typical;
    for (const double size : bends) unit = size > rounding * typical ? std::min(unit, size) : unit;
    tolerance = units_of_rounding * unit < coarsest * typical ? units_of_rounding * unit : rounding * typical;
  }
  std::vector<std::span<const double>> stretches;
  // A stretch has so many bends in a row, so only one in as many need be looked at.
  const std::size_t bends_in_shortest = std::max<std::size_t>(shortest, 3) - 2;
  for (std::size_t to = 1; to + 1 < series.size(); to += bends_in_shortest) {
    if (!(bend(to) <= tolerance)) continue;
    std::size_t from = to;
    while (from > 1 && bend(from - 1) <= tolerance) --from;
    while (to + 1 < series.size() && bend(to) <= tolerance) ++to;
    if (to - from >= bends_in_shortest) stretches.push_back(series.subspan(from - 1, to - from + 2));
  }
  return stretches;
}

std::span<const double> fluctuating_stretch(std::span<const double> series, std::size_t shortest_straight) {
  std::span<const double> longest;
  const double* from = series.data();
  std::vector<std::span<const double>> straight = straight_stretches(series, shortest_straight);
  straight.push_back(series.last(0));
  for (const std::span<const double> stretch : straight) {
    const std::span<const double> between = longest_stretch({from, std::max(from, stretch.data())});
    if (between.size() > longest.size()) longest = between;
    from = stretch.data() + stretch.size();
  }
  return longest;
}

}  // namespace longtau

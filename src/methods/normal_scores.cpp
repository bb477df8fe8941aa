#include "methods/normal_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "methods/stretches.hpp"
#include "numerics/distributions.hpp"

namespace longtau {
namespace {

/// Beyond either of these the values are replaced by their normal scores. Gaussian series stay within them.
constexpr double gaussian_skewness = 0.4;
constexpr double gaussian_kurtosis = 0.8;
/// But not if the means of 32 stretches hold more than this share of the variance: such a series has not yet shown its
/// distribution.
constexpr double wandering_share = 0.5;

// The scores are interpolated between a few quantiles of a sample of the values. That is quick, and smoother than
// ranks, whose steps would add white noise.
constexpr std::size_t most_sorted = 1 << 16;
constexpr std::size_t knots = 65;
constexpr std::size_t stretches = 32;
constexpr double beyond_chance = 3;

bool calls_for_scores(std::span<const double> series) {
  const Spread spread = spread_of(series, 2);
  double second = 0, third = 0, fourth = 0, between = 0;
  for (std::size_t i = 0; i < stretches; ++i) {
    double sum = 0, count = 0;
    for (std::size_t t = i * series.size() / stretches; t < (i + 1) * series.size() / stretches; ++t) {
      if (std::isnan(series[t])) continue;
      const double x = spread(series[t]);
      sum += x;
      ++count;
      second += x * x;
      third += x * x * x;
      fourth += x * x * x * x;
    }
    if (count > 0) between += sum * sum / count;
  }
  const auto count = static_cast<double>(spread.count);
  const double skewness = third / count / std::pow(second / count, 1.5), kurtosis = count * fourth / (second * second);
  return between < wandering_share * second &&
         (std::abs(skewness) > gaussian_skewness || std::abs(kurtosis - 3) > gaussian_kurtosis);
}

/// Of the errors with which each sample predicts the next, in standard errors of a Gaussian series.
struct Errors {
  double unevenness;  ///< how their size correlates with that sample and with its size, added in squares
  double shape;       ///< how far their mean size over their deviation is from that of a normal law
};

Errors errors_of(std::span<const double> series) {
  const Spread spread = spread_of(series, 2);
  const auto for_each_pair = [&](auto visit) {
    for (std::size_t t = 1; t < series.size(); ++t) {
      if (!std::isnan(series[t] + series[t - 1])) visit(spread(series[t - 1]), spread(series[t]));
    }
  };
  double squares = 0, products = 0;
  for_each_pair([&](double x, double next) {
    squares += x * x;
    products += x * next;
  });
  double count = 0, sizes = 0, errors = 0, error_squares = 0, with_value = 0, with_size = 0;
  for_each_pair([&, slope = products / squares](double x, double next) {
    const double error = std::abs(next - slope * x);
    ++count;
    sizes += std::abs(x);
    errors += error;
    error_squares += error * error;
    with_value += x * error;
    with_size += std::abs(x) * error;
  });
  const double by_size = (with_size - sizes * errors / count) / std::sqrt(squares - sizes * sizes / count);
  const double shape = errors / std::sqrt(error_squares) - std::sqrt(2 * count / std::numbers::pi);
  return {std::hypot(with_value / std::sqrt(squares), by_size) *
              std::sqrt(count / (error_squares - errors * errors / count)),
          std::abs(shape) / std::sqrt(1 - 3 / std::numbers::pi)};
}

}  // namespace

std::vector<double> undistorted(std::span<const double> series) {
  if (!calls_for_scores(series)) return {};
  std::vector<double> scores(series.begin(), series.end());
  if (!take_normal_scores(scores)) return {};
  const Errors before = errors_of(series), after = errors_of(scores);
  const bool gaussian = after.shape < beyond_chance && std::hypot(before.shape, before.unevenness) > beyond_chance &&
                        after.unevenness < std::max(before.unevenness, beyond_chance);
  const bool far_better = before.unevenness > beyond_chance * std::max(2.0, after.unevenness);
  return gaussian || far_better ? scores : std::vector<double>();
}

bool take_normal_scores(std::span<double> series) {
  if (!calls_for_scores(series)) return false;
  std::vector<double> sorted;
  const std::size_t stride = (series.size() / most_sorted) | 1;
  for (std::size_t t = 0; t < series.size(); t += stride) {
    if (!std::isnan(series[t])) sorted.push_back(series[t]);
  }
  if (sorted.size() < 2) return false;
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(sorted.size());
  const double lowest = normal_quantile(0.5 / count);
  std::vector<double> values, scores;
  for (std::size_t k = 0; k < knots; ++k) {
    const double share = normal_tail(-lowest * (1 - 2 * static_cast<double>(k) / (knots - 1)));
    const double value = sorted[static_cast<std::size_t>(share * count)];
    if (!values.empty() && value == values.back()) continue;
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    values.push_back(value);
    scores.push_back(
        normal_quantile(static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2 / count));
  }
  if (values.size() < 2) return false;
  for (double& x : series) {
    if (std::isnan(x)) continue;
    const std::size_t k = std::upper_bound(values.begin() + 1, values.end() - 1, x) - values.begin();
    x = std::lerp(scores[k - 1], scores[k], std::clamp((x - values[k - 1]) / (values[k] - values[k - 1]), 0.0, 1.0));
  }
  return true;
}

}  // namespace longtau

#include "methods/scaling_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "methods/mean_variance.hpp"
#include "numerics/regression.hpp"

namespace longtau {
namespace {

constexpr int most_rounds = 200;
constexpr double tolerance = 1e-7;
/// Of the slope and of the logarithmic level, in one round.
constexpr double longest_step = 0.5;
/// Of the slope, for the derivative of the departure.
constexpr double difference = 0.02;

}  // namespace

/// The two normal equations about a slope and a level, in which the departure counts as given.
struct ScalingFit::Equations {
  Equations(const ScalingFit& fit, const PowerCurve& curve, const Departure& departure, double slope, double level)
      : fitted(curve.total.size(), not_a_number), influence(curve.total.size()) {
    double weight = 0, weight_x = 0, gain = 0, gain_x = 0, miss = 0, miss_x = 0;
    for (std::size_t k = 0; k < fit.points_.size(); ++k) {
      const std::size_t i = fit.points_[k];
      const double x = fit.xs_[k];
      const double bend = departure ? departure(i, slope) : 0;
      const double turn = departure ? (departure(i, slope + difference) - bend) / difference : 0;
      double expected = level + slope * x + bend;
      fitted[i] = std::exp(expected);
      const double share = influence[i] = curve.floor[i] > 0 ? fitted[i] / (fitted[i] + curve.floor[i]) : 1;
      if (curve.floor[i] > 0) expected -= std::log(share);
      const double square = share * share;
      weight += square;
      weight_x += square * x;
      gain += square * (x + turn);
      gain_x += square * (x + turn) * x;
      miss += share * (fit.ys_[k] - expected);
      miss_x += share * (fit.ys_[k] - expected) * x;
    }
    const double determinant = weight * gain_x - weight_x * gain;
    tilt = (weight * miss_x - weight_x * miss) / determinant;
    lift = (miss - gain * tilt) / weight;
    lift_by_tilt = -gain / weight;
    for (std::size_t k = 0; k < fit.points_.size(); ++k)
      influence[fit.points_[k]] = influence[fit.points_[k]] * (weight * fit.xs_[k] - weight_x) / determinant;
  }

  std::vector<double> fitted, influence;
  double tilt, lift;    ///< Newton's step
  double lift_by_tilt;  ///< how the best level moves with the slope
};

ScalingFit::ScalingFit(std::span<const double> x, const PowerCurve& curve, std::vector<std::size_t> points,
                       const Departure& departure)
    : points_(std::move(points)), fitted_(x.size(), not_a_number), influence_(x.size()) {
  if (points_.size() < 2) return;
  for (const std::size_t i : points_) {
    xs_.push_back(std::log(x[i]));
    ys_.push_back(std::log(curve.total[i]));
  }
  const Line start = fit_line(xs_, ys_);
  const double middle = (xs_.front() + xs_.back()) / 2;
  for (double& value : xs_) value -= middle;
  double slope = start.slope;
  level_ = start(middle);

  double caution = 1;
  double last_tilt = 0;
  for (int round = 0; round < most_rounds; ++round) {
    Equations here(*this, curve, departure, slope, level_);
    const double length = std::max(std::abs(here.tilt), std::abs(here.lift));
    if (!std::isfinite(length)) return;
    // Full steps may swing about the solution where the fit is poor, or where the departure has a kink.
    if (here.tilt * last_tilt < 0 && std::abs(here.tilt) > std::max(0.7 * std::abs(last_tilt), tolerance)) caution /= 2;
    last_tilt = here.tilt;
    const double damping = std::min(caution, longest_step / length);
    slope += damping * here.tilt;
    level_ += damping * here.lift;
    if (length > tolerance) continue;
    slope_ = slope;
    lift_by_tilt_ = here.lift_by_tilt;
    fitted_ = std::move(here.fitted);
    influence_ = std::move(here.influence);
    return;
  }
}

double ScalingFit::curved_error(const PowerCurve& curve, const Departure& departure, double error,
                                Interval possible) const {
  const bool on_floor = std::ranges::any_of(points_, [&](std::size_t i) { return curve.floor[i] > 0; });
  if (!departure || !(error > 0) || (!on_floor && in_range(slope_, possible))) return error;
  const auto norm = [](std::span<const double> v) {
    return std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0));
  };
  // Half of the interval over 1.96, in steps that are each as long as the error on the way makes them.
  const auto towards = [&](double side) {
    constexpr int steps = 8;
    double gone = 0;
    double local = error;
    for (int step = 0; step < steps; ++step) {
      const double shift = side * std::min(two_sided * (gone + local / (2 * steps)), 2 * longest_step);
      if (side > 0 ? slope_ + shift + difference < possible.to : slope_ + shift > possible.from) {
        const Equations there(*this, curve, departure, slope_ + shift, level_ + lift_by_tilt_ * shift);
        local = error * std::clamp(norm(there.influence) / norm(influence_), 0.25, 4.0);
      }
      gone += local / steps;
    }
    return gone;
  };
  if (slope_ < possible.from) return towards(1);
  return slope_ > possible.to ? towards(-1) : (towards(1) + towards(-1)) / 2;
}

double ScalingFit::unbiased_slope(std::span<const double> variances) const {
  double slope = slope_;
  for (const std::size_t i : points_) slope += influence_[i] * variances[i] / 2;
  return slope;
}

double ScalingFit::change(const PowerCurve& curve, const PowerCurve& other) const {
  double sum = 0;
  for (const std::size_t i : points_)
    sum += influence_[i] * std::log((other.signal(i) + curve.floor[i]) / curve.total[i]);
  return sum;
}

double ScalingFit::floor_variance(const PowerCurve& curve, double own) const {
  double gain = 0;
  for (const std::size_t i : points_) gain += influence_[i] * (1 - signal_share(curve, i));
  return gain * gain * own;
}

double ScalingFit::signal_share(const PowerCurve& curve, std::size_t point) const {
  if (!(curve.floor[point] > 0)) return 1;
  if (fitted_[point] > 0) return fitted_[point] / (fitted_[point] + curve.floor[point]);
  return std::clamp(curve.signal(point) / curve.total[point], 0.0, 1.0);
}

}  // namespace longtau

/// A power law through a curve of powers, such as F(n)^2 or a spectrum, that lies on a known floor of noise.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "longtau/fields.hpp"

namespace longtau {

struct PowerCurve {
  std::vector<double> total;
  std::vector<double> floor;  ///< the part of it that is noise from bridging gaps

  double signal(std::size_t i) const { return total[i] - floor[i]; }
};

/// Solves for ln total = ln(a x^slope exp(departure) + floor) by least squares. Without floor and departure this is the
/// plain slope in log-log. A point counts the less, the more of it is floor, and none is lost for lying below that.
class ScalingFit {
 public:
  /// The logarithm of the expected curve over the pure power law of `slope`, at one point.
  using Departure = std::function<double(std::size_t point, double slope)>;

  /// `points` are the places that are fitted, at which the total is positive.
  ScalingFit(std::span<const double> x, const PowerCurve& curve, std::vector<std::size_t> points,
             const Departure& departure = {});

  /// NaN for fewer than two points, or where the floor leaves the slope open.
  double slope() const { return slope_; }
  /// Freed of the bias of the logarithms, which is half their `variances`.
  double unbiased_slope(std::span<const double> variances) const;
  const std::vector<std::size_t>& points() const { return points_; }
  /// The fitted curve without its floor; NaN where it was not fitted.
  const std::vector<double>& fitted() const { return fitted_; }
  /// The derivative of the slope by ln total, at every point of the curve.
  const std::vector<double>& influence() const { return influence_; }

  /// To first order, the change of the slope if `curve`, which was fitted, became `other`.
  double change(const PowerCurve& curve, const PowerCurve& other) const;
  /// What the floor adds to the variance of the slope, if it is uncertain by the relative variance `own`.
  double floor_variance(const PowerCurve& curve, double own) const;
  /// An `error` of the slope is to first order, but floor and departure make the fit more sensitive on one side. This
  /// is the mean of both sides, or beyond the `possible` slopes that of the side which leads back to them.
  double curved_error(const PowerCurve& curve, const Departure& departure, double error, Interval possible) const;
  /// The share of the total at a point that is not floor: as fitted, or else as measured.
  double signal_share(const PowerCurve& curve, std::size_t point) const;

 private:
  struct Equations;

  std::vector<std::size_t> points_;
  std::vector<double> xs_, ys_;  ///< their logarithms; those of x are centred
  double level_ = not_a_number, lift_by_tilt_ = 0;
  double slope_ = not_a_number;
  std::vector<double> fitted_;
  std::vector<double> influence_;
};

}  // namespace longtau

/// Probability distributions, by Boost.Math.
#pragma once

#include <span>

#include "longtau/fields.hpp"

namespace longtau {

/// The probability of a value above `x`.
double normal_tail(double x);
double chi_squared_tail(double x, double degrees);
double fisher_tail(double x, double degrees_above, double degrees_below);

/// The value with `probability` below it.
double normal_quantile(double probability);
/// Of Beta(a, b) cut down to `range`.
double truncated_beta_quantile(double a, double b, Interval range, double probability);
/// Of sorted values, interpolating between them.
double sample_quantile(std::span<const double> sorted, double probability);

}  // namespace longtau

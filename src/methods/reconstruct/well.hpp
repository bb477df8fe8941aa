/// Whether a series sits at the bottom of its well, or is held away from it by persistence.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "methods/reconstruct/fit.hpp"
#include "methods/reconstruct/reconstruct.hpp"

namespace longtau::reconstruction {

using OfLevel = std::function<double(CellPoint)>;

/// `standard` is the mean step. It has to stand out from the kicks of `fit`, or from independent ones of `precision` if
/// that is given. Of several wells this takes the one that is seen most clearly.
Well find_well(const Fit& fit, const Curve& drift, const OfLevel& drift_error, const Curve& standard, double dt,
               const OfLevel& precision = {});

/// The levels at which a drift changes sign, from below.
struct Zeros {
  std::vector<Estimate> wells;
  std::vector<Estimate> barriers;
};

/// Only those at which `curve` is clearly not zero on both sides.
Zeros find_zeros(std::span<const Coefficients> table, Estimate Coefficients::*curve = &Coefficients::drift);

/// Minus the logarithm of the density that drift and diffusion would settle to, at each entry, from 0 at the deepest.
std::vector<double> effective_potential(std::span<const Coefficients> table);
/// Its clear barriers, and its wells.
Zeros find_extrema(std::span<const Coefficients> table);

}  // namespace longtau::reconstruction

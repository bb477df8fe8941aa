/// The sizes of measured values that the analyses can take.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "longtau/error.hpp"
#include "longtau/fields.hpp"

namespace longtau {

/// Throws InputError if sums of the squares of values between these extremes could overflow, or lose their digits.
inline void require_squarable(Interval extremes, std::string_view name) {
  const double largest = std::max(-extremes.from, extremes.to);
  if (largest > 1e120 || (largest > 0 && largest < 1e-120)) {
    throw InputError(fmt::format("the largest value in {} has the size {:.3g}; rescale it to between 1e-120 and 1e120",
                                 name, largest));
  }
}

}  // namespace longtau

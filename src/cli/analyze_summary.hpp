/// What `longtau analyze` tells its user.
#pragma once

#include <string>

#include "longtau/model.hpp"
#include "longtau/result.hpp"

namespace longtau::cli {

/// Whether either estimate of H could be made.
bool has_exponent(const Result& result);

/// What was read and how it was treated, the findings of each analysis, and whether another kind would suit better.
std::string summary_of(const Result& result, const Shape& shape, const std::string& output);

}  // namespace longtau::cli

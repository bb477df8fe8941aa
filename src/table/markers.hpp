/// Numbers that cannot be taken as they are: marks for missing values, and extreme sizes.
#pragma once

#include <string>
#include <vector>

#include "longtau/fields.hpp"
#include "table/table.hpp"

namespace longtau::table {

/// A value that occurs once has no shape, and only its spelling tells it from a spike: one digit over and over, the
/// end of an integer type, or a size beyond any unit.
bool is_spelt_like_mark(double x);

/// Archives mark missing values with numbers such as -999, -1 or 32767. Those would ruin every estimate, and only the
/// user can say what they are, so this throws InputError for values that stand apart from the rest. `range` is that of
/// the known values, and `missing` are the marks that the user has named.
void refuse_markers(const Series& series, Interval range, const std::vector<std::string>& missing);

/// Throws InputError if sums of the squares of values between these extremes could overflow, or lose their digits.
void require_squarable(Interval extremes, std::string_view name);

}  // namespace longtau::table

#include "methods/stretches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "longtau/error.hpp"
#include "longtau/fields.hpp"

namespace longtau {

std::span<const double> longest_stretch(std::span<const double> series) {
  std::span<const double> longest;
  while (series.size() > longest.size()) {
    const std::size_t length = std::ranges::find_if(series, [](double x) { return std::isnan(x); }) - series.begin();
    if (length > longest.size()) longest = series.first(length);
    series = series.subspan(std::min(length + 1, series.size()));
  }
  return longest;
}

Spread spread_of(std::span<const double> series, std::size_t least, std::string_view what) {
  const auto first = std::ranges::find_if(series, [](double x) { return !std::isnan(x); });
  const double origin = first == series.end() ? 0 : *first;
  std::size_t count = 0;
  double sum = 0;
  double low = origin;
  double high = origin;
  for (const double x : series) {
    if (std::isnan(x)) continue;
    ++count;
    sum += x - origin;
    low = std::min(low, x);
    high = std::max(high, x);
  }
  if (count < least) {
    throw Failure(fmt::format("{} is too short: it has {} values and needs at least {}", what, count, least));
  }
  if (!std::isfinite(sum) || !std::isfinite(high - low))
    throw Failure(fmt::format("{} has values too large to add", what));
  // Differences in the last few bits are rounding, as in the increments of a ramp.
  if (high - low <= 1e-14 * std::abs(origin)) throw Failure(fmt::format("{} is constant", what));
  return {count, origin + sum / static_cast<double>(count), high - low};
}

}  // namespace longtau

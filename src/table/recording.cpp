#include "table/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/magnitude.hpp"
#include "longtau/error.hpp"
#include "longtau/fields.hpp"
#include "simd/series.hpp"

namespace longtau::table {
namespace {

constexpr auto is_nan = [](double x) { return std::isnan(x); };

/// NaN is none. A conversion is much faster than std::floor without SSE4.
constexpr auto is_fraction = [](double x) {
  return std::abs(x) < 0x1p53 ? x != static_cast<double>(static_cast<std::int64_t>(x)) : !std::isnan(x);
};

struct Extremes {
  Interval known{infinity, -infinity};  ///< the least and the greatest of the values that are known
  bool complete = false;                ///< certainly, all values are finite
};

Extremes extremes_of(const std::vector<double>& values) {
  if (values.empty()) return {.complete = true};
  // The sum is finite unless some value is not, which the kernel's minimum might pass over.
  if (const simd::Extent extent = simd::extent(values); std::isfinite(extent.sum))
    return {{extent.least, extent.greatest}, true};
  Interval all{infinity, -infinity};
  for (const double x : values) all = {std::min(all.from, x), std::max(all.to, x)};
  return {all};
}

/// Archives mark missing values with numbers such as -999 or 9999.9. One of those, further from all other values than
/// they are from each other, would ruin every estimate, and only the user can say what it is.
void refuse_markers(const Series& series, Interval all) {
  const auto is_marker = [](double x) {
    const std::string text = fmt::format("{:.7g}", std::abs(x));
    return (std::abs(x) >= 99 && text.find_first_not_of("9.") == std::string::npos) || x == -32768 ||
           std::abs(x) >= 1e20;
  };
  for (const double end : {all.from, all.to}) {
    if (!std::isfinite(end) || !is_marker(end)) continue;
    Interval rest{infinity, -infinity};
    for (const double x : series.values) {
      if (x != end) rest = {std::min(rest.from, x), std::max(rest.to, x)};
    }
    const double distance = std::max(rest.from - end, end - rest.to);
    const double width = rest.to - rest.from;
    const bool lone_negative = end < 0 && rest.from >= 0;
    if (width > 0 && (lone_negative || distance > width * (std::abs(end) >= 1e20 ? 1e6 : 1))) {
      throw InputError(
          fmt::format("{} in {} looks like a mark for missing values, since the rest lie between {} and {}; "
                      "set missing to {} if it is one, or to none if it is not",
                      end, series.name, rest.from, rest.to, end));
    }
  }
}

Extremes mark_missing(Series& series, const std::vector<std::string>& missing) {
  if (series.dates) return extremes_of(series.values);
  for (const std::string& word : missing) {
    if (const auto marker = read_number(word, Decimal::point))
      std::ranges::replace(series.values, *marker, not_a_number);
  }
  const Extremes extremes = extremes_of(series.values);
  if (std::ranges::count(missing, "none") == 0) refuse_markers(series, extremes.known);
  return extremes;
}

/// Whether the known values never rise, and whether they never fall.
std::pair<bool, bool> monotony(std::span<const double> times) {
  bool rises = false, falls = false;
  double last = not_a_number;
  for (const double time : times) {
    rises = rises || time > last;
    falls = falls || time < last;
    if (!std::isnan(time)) last = time;
  }
  return {!rises, !falls};
}

constexpr const char* reversed_note = "The rows run from newest to oldest, and were reversed.";

void order_rows(Columns& columns) {
  std::vector<double>& times = columns.time.values;
  if (std::ranges::any_of(times, is_nan))
    throw InputError(columns.time.name + " has missing times; set time to none to ignore it");
  if (times.front() > times.back()) {
    for (Series* series : {&columns.first, &columns.second, &columns.time}) std::ranges::reverse(series->values);
    columns.notes.emplace_back(reversed_note);
    if (std::ranges::is_sorted(times)) return;
    std::ranges::reverse(times);
  } else if (std::ranges::is_sorted(times)) {
    return;
  }
  // Sorting would interleave recordings that were saved one below the other.
  const auto turn = times.front() > times.back() ? std::ranges::is_sorted_until(times, std::greater())
                                                 : std::ranges::is_sorted_until(times);
  throw InputError(
      fmt::format("{} turns back at row {} of the data; sort the rows, or set time to none to take them as they come",
                  columns.time.name, turn - times.begin() + 1));
}

void open_gaps(std::vector<double>& values, const Grid& grid) {
  if (values.empty()) return;
  auto from = static_cast<std::ptrdiff_t>(values.size());
  values.resize(values.size() + grid.absent);
  auto to = values.end();
  for (auto gap = grid.gaps.rbegin(); gap != grid.gaps.rend(); ++gap) {
    const auto row = static_cast<std::ptrdiff_t>(gap->before_row);
    to = std::copy_backward(values.begin() + row, values.begin() + from, to) - static_cast<std::ptrdiff_t>(gap->length);
    std::fill_n(to, gap->length, not_a_number);
    from = row;
  }
}

void to_intervals(Series& events, std::vector<std::string>& notes) {
  std::vector<double>& times = events.values;
  const auto [never_rises, never_falls] = monotony(times);
  if (never_rises && !never_falls) {
    std::ranges::reverse(times);
    notes.emplace_back(reversed_note);
  } else if (!never_falls) {
    const std::size_t unknown = std::erase_if(times, is_nan);
    std::ranges::sort(times);
    notes.emplace_back("The events were not in order of time, and were sorted.");
    if (unknown > 0)
      notes.push_back(
          fmt::format("{} event(s) without a time have no place in that order, and were left out.", unknown));
  }
  if (times.size() < 2) throw InputError(events.name + " holds a single event, and so no interval");

  // Dates are decimal, so intervals between them are rounded to the digits that the longest time still holds.
  double longest = 1;
  for (const double time : times) longest = std::max(longest, std::abs(time));
  const double ticks = std::pow(10.0, std::floor(14 - std::log10(longest + 86400)));
  for (std::size_t i = 0; i + 1 < times.size(); ++i) {
    const double interval = times[i + 1] - times[i];
    times[i] = events.dates ? std::round(interval * ticks) / ticks : interval;
  }
  times.pop_back();
  if (const auto ties = std::ranges::count(times, 0.0); ties > 0) {
    notes.push_back(fmt::format("{} event(s) have the time of the one before, which gives intervals of 0.", ties));
  }
}

void check_values(const Series& series, Content content, bool complete) {
  if (series.name.empty()) return;
  if (std::ranges::all_of(series.values, is_nan)) throw InputError(series.name + " has no values");
  if (content == Content::samples && complete) return;
  const auto bad = std::ranges::find_if(series.values, [&](double x) {
    return std::isinf(x) || (content != Content::samples && x < 0) || (content == Content::counts && is_fraction(x));
  });
  if (bad == series.values.end()) return;
  const char* const expected = content == Content::counts      ? "a count"
                               : content == Content::intervals ? "an interval"
                                                               : "a finite number";
  throw InputError(fmt::format("{} in {}, at row {} of the data, is not {}", *bad, series.name,
                               bad - series.values.begin() + 1, expected));
}

void describe(Recording& recording, bool complete) {
  Facts& facts = recording.facts;
  facts.length = recording.first.size();

  facts.integer =
      std::ranges::none_of(recording.first, is_fraction) && std::ranges::none_of(recording.second, is_fraction);
  facts.missing = complete ? 0 : std::ranges::count_if(recording.first, is_nan);
  facts.gaps = facts.missing > 0 || (!complete && std::ranges::any_of(recording.second, is_nan));
}

Recording arrange(Columns columns, Content content, const std::vector<std::string>& missing) {
  Recording recording;
  Facts& facts = recording.facts;
  bool complete = true;
  for (Series* series : {&columns.first, &columns.second}) {
    const Extremes extremes = mark_missing(*series, missing);
    check_values(*series, content == Content::event_times ? Content::samples : content, extremes.complete);
    require_squarable(extremes.known, series->name);
    complete = complete && extremes.complete;
  }

  Series& time = content == Content::event_times ? columns.first : columns.time;
  if (!time.dates && convert_compact_dates(time.values)) {
    time.dates = true;
    columns.notes.push_back(fmt::format("The numbers in {} were read as dates.", time.name));
  }
  facts.seconds = time.dates;
  Grid grid;
  if (content == Content::event_times) {
    to_intervals(time, columns.notes);
  } else if (time.values.size() > 1) {
    order_rows(columns);
    if (content != Content::intervals) grid = find_grid(time, columns.notes);
    time.values = std::vector<double>();
    open_gaps(columns.first.values, grid);
    open_gaps(columns.second.values, grid);
  }

  facts.source = columns.first.name + (columns.second.name.empty() ? "" : " and " + columns.second.name);
  facts.step = grid.step;
  facts.notes = std::move(columns.notes);
  recording.first = std::move(columns.first.values);
  recording.second = std::move(columns.second.values);
  describe(recording, complete && grid.absent == 0);
  if (content == Content::intervals || content == Content::event_times) {
    facts.total = std::accumulate(recording.first.begin(), recording.first.end(), 0.0,
                                  [](double sum, double x) { return std::isnan(x) ? sum : sum + x; });
  }
  if (facts.missing > 0) {
    const std::string absent =
        grid.absent > 0 ? fmt::format(", {} of them as rows absent from {}", grid.absent, time.name) : "";
    facts.notes.push_back(
        fmt::format("{} of {} values are missing{}. The gaps are kept open.", facts.missing, facts.length, absent));
  }
  return recording;
}

}  // namespace

Recording arrange(Columns columns, Content content, const std::vector<std::string>& missing, const std::string& file) {
  try {
    return arrange(std::move(columns), content, missing);
  } catch (const InputError& error) {
    throw InputError(Location{file}, error.what());
  }
}

}  // namespace longtau::table

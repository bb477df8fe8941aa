// Rows and events in the order of time.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "longtau/fields.hpp"
#include "table/timing.hpp"

namespace longtau::table {
namespace {

constexpr auto is_nan = [](double x) { return std::isnan(x); };

constexpr const char* reversed_note = "The rows run from newest to oldest, and were reversed.";
constexpr const char* several_advice =
    "choose one with where or lines, or set split or group to the column that tells them apart";

/// Such as "column 't' for '7' in column 'track'".
std::string time_of(const Columns& columns, Rows rows) {
  const Labels& group = columns.group;
  if (group.codes.empty()) return columns.time.name;
  return fmt::format("{}, for {} in {},", columns.time.name, shown((*group.values)[group.codes[rows.begin]]),
                     group.name);
}

void reverse_rows(Columns& columns, Rows rows) {
  for (Series* series : {&columns.first, &columns.second, &columns.time}) {
    if (!series->values.empty()) std::ranges::reverse(rows.of(series->values));
  }
}

void sort_rows(Columns& columns, Rows rows) {
  const std::span<const double> times = rows.of(columns.time.values);
  std::vector<std::size_t> order = indices_below(times.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return times[row]; });

  std::size_t rises = 0, falls = 0, parted = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    rises += times[i] > times[i - 1] ? 1 : 0;
    falls += times[i] < times[i - 1] ? 1 : 0;
    parted += order[i] + 1 != order[i - 1] && order[i] != order[i - 1] + 1 ? 1 : 0;
  }
  const auto turn =
      (rises >= falls ? std::ranges::is_sorted_until(times) : std::ranges::is_sorted_until(times, std::greater())) -
      times.begin() + 1;
  // A row out of place parts three pairs of neighbours. Recordings saved one below the other would be dealt together.
  if (parted > 4 * std::min(rises, falls) && parted * 10 > times.size() && !columns.reading.one_series) {
    throw InputError(fmt::format(
        "{} turns back at row {} of the data and runs over the same times again, so the table seems to hold several "
        "series; {}. Only if the rows are one series, from oldest to newest, set time to none",
        time_of(columns, rows), turn, several_advice));
  }
  if (!columns.reading.may_sort) {
    throw InputError(fmt::format(
        "{} turns back at row {} of the data. If the rows are out of order, set time to {} to sort them by it; if they "
        "run from oldest to newest and the column goes back like a clock or holds no times, set time to none",
        time_of(columns, rows), turn, columns.time.setting.empty() ? "its name" : columns.time.setting));
  }
  for (Series* series : {&columns.first, &columns.second, &columns.time}) {
    if (series->values.empty()) continue;
    const std::span<double> values = rows.of(series->values);
    const std::vector<double> unsorted(values.begin(), values.end());
    for (std::size_t i = 0; i < order.size(); ++i) values[i] = unsorted[order[i]];
  }
}

/// Trades may share a time, but lie on no grid. Rows that share the times of a grid are those of several series.
void refuse_shared_times(const Columns& columns, Rows rows) {
  const std::span<const double> times = rows.of(columns.time.values);
  const auto is_step = [&](std::size_t i) { return times[i] != times[i - 1]; };
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < times.size(); ++i) repeats += is_step(i) ? 0 : 1;
  if (repeats * 10 <= times.size() || repeats + 1 == times.size()) return;
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (is_step(i)) steps.push_back(times[i] - times[i - 1]);
  }
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  const auto usual = std::ranges::count_if(steps, [&](double step) { return std::abs(step / *middle - 1) < 0.15; });
  if (usual * 2 <= std::ssize(steps)) return;
  throw InputError(
      fmt::format("{} repeats a time in {} of {} rows, so the table seems to hold several series; {}{}",
                  time_of(columns, rows), repeats, times.size(), several_advice,
                  columns.group.codes.empty() ? ". Only if the rows are one series, set group to none" : ""));
}

/// Whether the known values ever rise, and whether they ever fall.
std::pair<bool, bool> movement(std::span<const double> times) {
  bool rises = false, falls = false;
  double last = not_a_number;
  for (const double time : times) {
    rises = rises || time > last;
    falls = falls || time < last;
    if (!std::isnan(time)) last = time;
  }
  return {rises, falls};
}

}  // namespace

std::vector<Rows> series_in(const Columns& columns) {
  const std::vector<std::uint32_t>& codes = columns.group.codes;
  std::vector<Rows> series{{0, columns.first.values.size()}};
  for (std::size_t row = 1; row < codes.size(); ++row) {
    if (codes[row] != codes[row - 1]) series.push_back({row, std::exchange(series.back().end, row)});
  }
  return series;
}

void order_rows(Columns& columns) {
  if (std::ranges::any_of(columns.time.values, is_nan)) {
    throw InputError(columns.time.name +
                     " has missing times; if the rows run evenly from oldest to newest, set time to none");
  }
  bool reversed = false, sorted = false;
  for (const Rows rows : series_in(columns)) {
    if (columns.time.values.empty()) {
      reversed = columns.reading.ages;
      if (reversed) reverse_rows(columns, rows);
      continue;
    }
    const std::span<const double> times = rows.of(columns.time.values);
    if (std::ranges::adjacent_find(times, std::greater_equal()) == times.end()) continue;
    if (!std::ranges::is_sorted(times)) {
      const bool backward = std::ranges::is_sorted(times, std::greater());
      (backward ? reversed : sorted) = true;
      backward ? reverse_rows(columns, rows) : sort_rows(columns, rows);
    }
    if (!columns.reading.one_series) refuse_shared_times(columns, rows);
  }
  if (reversed) columns.notes.emplace_back(reversed_note);
  if (sorted)
    columns.notes.push_back(fmt::format("The rows were out of order, and were sorted by {}.", columns.time.name));
}

double to_intervals(Columns& columns) {
  Series& events = columns.first;
  std::vector<std::uint32_t>& codes = columns.group.codes;
  // Dates are decimal, so intervals between them are rounded to the digits that the longest time still holds.
  double longest = 1, first = infinity;
  for (const double time : events.values) {
    longest = std::max(longest, std::abs(time));
    first = std::min(first, time);
  }
  const double ticks = std::pow(10.0, std::floor(14 - std::log10(longest + 86400)));

  bool reversed = false, sorted = false;
  std::size_t kept = 0, unplaced = 0;
  for (const Rows rows : series_in(columns)) {
    std::span<double> times = rows.of(events.values);
    const auto [rises, falls] = movement(times);
    if (falls) (rises ? sorted : reversed) = true;
    if (falls && rises) {
      const auto unknown = static_cast<std::size_t>(times.end() - std::remove_if(times.begin(), times.end(), is_nan));
      unplaced += unknown;
      times = times.first(times.size() - unknown);
      std::ranges::sort(times);
    } else if (falls) {
      std::ranges::reverse(times);
    }
    for (std::size_t i = 1; i < times.size(); ++i, ++kept) {
      const double interval = times[i] - times[i - 1];
      events.values[kept] = events.dates ? std::round(interval * ticks) / ticks : interval;
      if (!codes.empty()) codes[kept] = codes[rows.end - 1];
    }
  }
  if (kept == 0) throw InputError(events.name + " holds a single event, and so no interval");
  events.values.resize(kept);
  if (!codes.empty()) codes.resize(kept);

  std::vector<std::string>& notes = columns.notes;
  if (reversed) notes.emplace_back(reversed_note);
  if (sorted) notes.emplace_back("The events were not in order of time, and were sorted.");
  if (unplaced > 0)
    notes.push_back(
        fmt::format("{} event(s) without a time have no place in that order, and were left out.", unplaced));
  if (const auto ties = std::ranges::count(events.values, 0.0); ties > 0) {
    notes.push_back(fmt::format("{} event(s) have the time of the one before, which gives intervals of 0.", ties));
  }
  return first;
}

}  // namespace longtau::table

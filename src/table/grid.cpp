// Tells even sampling with absent rows from uneven sampling.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "longtau/error.hpp"
#include "table/timing.hpp"

namespace longtau::table {
namespace {

/// How far a step may lie from a whole number of usual steps. Months, of 28 to 31 days, pass as even.
constexpr double slack = 0.15;

/// Without the rounding that differences of times pick up.
double tidy(double step) { return std::strtod(fmt::format("{:.10g}", step).c_str(), nullptr); }

/// Dates and clocks in digits, such as 240131, 2024.01 or 1359, leap to the next hundred, which is no gap.
void refuse_digits_of_dates(const Series& time, const SampleGrid& grid, double usual) {
  const auto last_digits = [&](std::size_t row) {
    return std::fmod(std::round((time.values[row] + time.origin) * (usual < 0.5 ? 100 : 1)), 100);
  };
  std::uint64_t leaps = 0, absent = 0;
  for (const auto [row, length] : grid.gaps) {
    if (!(last_digits(row - 1) >= 11 && last_digits(row - 1) < 60 && last_digits(row) <= 3)) continue;
    ++leaps;
    absent += length;
  }
  if (leaps < 3 || 4 * absent < 3 * grid.absent) return;
  throw InputError(
      fmt::format("{} leaps to the next hundred {} times, as the digits of a date or a clock do. If it holds those, "
                  "write them like "
                  "2024-01-31 13:59, or set time to none if the rows run evenly from oldest to newest; if the gaps are "
                  "real, set time to {}",
                  time.name, leaps, time.setting.empty() ? "its name" : time.setting));
}

}  // namespace

double usual_step(const Columns& columns) {
  const std::vector<double>& times = columns.time.values;
  const std::vector<Rows> series = series_in(columns);
  // The stride is prime to the lengths of weeks, years and such, in all but a few cases.
  const std::size_t stride = 1 + 840 * (times.size() / 100'000);
  std::vector<double> steps;
  for (const Rows rows : series) {
    for (std::size_t i = rows.begin + 1; i < rows.end; i += stride) steps.push_back(times[i] - times[i - 1]);
  }
  if (steps.empty()) return 0;
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle);
  const double median = *middle;
  double sum = 0, count = 0;
  for (const Rows rows : series) {
    for (std::size_t i = rows.begin + 1; i < rows.end; ++i) {
      const double step = times[i] - times[i - 1];
      if (std::abs(step - median) > 0.4 * median) continue;
      sum += step;
      ++count;
    }
  }
  return sum / count;
}

SampleGrid find_grid(Columns& columns, double usual) {
  const Series& time = columns.time;
  const std::span<const double> times = time.values;
  std::vector<std::string>& notes = columns.notes;
  SampleGrid grid;
  std::size_t uneven = 0, repeats = 0;
  double span = 0, steps = 0, least = usual, most = usual, jitter = 0, absent = 0;
  for (const Rows rows : series_in(columns)) {
    span += times[rows.end - 1] - times[rows.begin];
    steps += static_cast<double>(rows.end - rows.begin - 1);
    for (std::size_t i = rows.begin + 1; i < rows.end; ++i) {
      const double step = times[i] - times[i - 1];
      if (step == usual && step > 0) continue;
      least = std::min(least, step);
      most = std::max(most, step);
      const double ratio = step / usual;
      const double places = std::abs(ratio - 1) < 0.5 ? 1 : std::round(ratio);
      repeats += step == 0 ? 1 : 0;
      if (places >= 1 && std::abs(ratio - places) <= slack) {
        jitter = std::max(jitter, std::abs(ratio - places));
      } else {
        ++uneven;
      }
      if (places > 1) {
        grid.gaps.push_back({i, static_cast<std::uint64_t>(std::min(places - 1, 1e18))});
        absent += places - 1;
      }
    }
  }
  if (steps == 0) return grid;
  if (!(span > 0 && std::isfinite(span))) {
    throw InputError(time.name +
                     " does not advance; set time to another column, or to none if the rows run evenly from oldest to "
                     "newest");
  }

  const char* const unit = time.dates ? " s" : "";
  const std::string repeated = repeats > 0 ? fmt::format(" {} row(s) repeat the time before them.", repeats) : "";
  if (static_cast<double>(uneven) > 0.1 * steps) {
    notes.push_back(fmt::format(
        "The sampling is uneven: the steps of {} run from {:.4g} to {:.4g}{}.{} The rows were taken as consecutive "
        "samples, so scales count rows and not time.",
        time.name, least, most, unit, repeated));
    return {{}, 0, tidy(span / steps), false};
  }
  if (absent > 10 * steps + 1e7) {
    throw InputError(
        fmt::format("{} has steps of {:.4g}{} but a jump of {:.4g}{}, which would leave {:.3g} samples missing; "
                    "mend the time, or read the rows on one side of it with lines",
                    time.name, usual, unit, most, unit, absent));
  }
  grid.absent = static_cast<std::uint64_t>(absent);
  if (!time.dates && !columns.reading.may_sort) refuse_digits_of_dates(time, grid, usual);
  grid.step = tidy(uneven > 0 ? usual : span / (steps + absent));
  grid.exact = uneven == 0 && jitter <= 0.01;
  if (uneven > 0) {
    notes.push_back(
        fmt::format("The sampling is uneven in places: {} step(s) of {} are no multiple of the usual {:.4g}{}.{} "
                    "Those rows were kept in their order.",
                    uneven, time.name, usual, unit, repeated));
  } else if (jitter > 0.01) {
    notes.push_back(
        fmt::format("The sampling is slightly uneven: the steps of {} differ by up to {:.0f}% from their mean.",
                    time.name, 100 * jitter));
  }
  return grid;
}

}  // namespace longtau::table

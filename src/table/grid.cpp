// Tells even sampling with absent rows from uneven sampling.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "longtau/error.hpp"
#include "table/recording.hpp"

namespace longtau::table {
namespace {

constexpr double day = 86400;
/// How far a step may lie from a whole number of usual steps. Months, of 28 to 31 days, pass as even.
constexpr double slack = 0.15;

/// The mean of the steps near the median one; 0 if most rows repeat a time.
double usual_step(std::span<const double> times) {
  // The stride is prime to the lengths of weeks, years and such, in all but a few cases.
  const std::size_t stride = 1 + 840 * (times.size() / 100'000);
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); i += stride) steps.push_back(times[i] - times[i - 1]);
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle);
  const double median = *middle;
  double sum = 0, count = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double step = times[i] - times[i - 1];
    if (std::abs(step - median) > 0.4 * median) continue;
    sum += step;
    ++count;
  }
  return sum / count;
}

/// For daily rows that skip the same two days every week, as markets do: the grid of working days.
std::optional<Grid> working_days(std::span<const double> times, std::vector<std::string>& notes) {
  const auto day_of = [&](std::size_t row) { return std::llround((times[row] - times.front()) / day); };
  std::array<bool, 7> used{};
  for (std::size_t i = 0; i < times.size(); ++i) used[day_of(i) % 7] = true;
  if (times.size() < 15 || std::ranges::count(used, true) != 5) return std::nullopt;

  const auto worked_before = [&](long long days) {
    return days / 7 * 5 + std::count(used.begin(), used.begin() + days % 7, true);
  };
  constexpr long long longest_holiday = 2;
  Grid grid{{}, 0, day};
  long long holidays = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const long long absent = worked_before(day_of(i)) - worked_before(day_of(i - 1)) - 1;
    if (absent < 0) return std::nullopt;
    if (absent <= longest_holiday) {
      holidays += absent;
    } else {
      grid.gaps.push_back({i, static_cast<std::uint64_t>(absent)});
      grid.absent += grid.gaps.back().length;
    }
  }
  notes.push_back(fmt::format(
      "The rows skip two days of every week, so time is counted in working days: weekends are no gaps, nor are {} "
      "other day(s), absent one or two at a time, which were taken as holidays.",
      holidays));
  return grid;
}

/// Without the rounding that differences of times pick up.
double tidy(double step) { return std::strtod(fmt::format("{:.10g}", step).c_str(), nullptr); }

}  // namespace

Grid find_grid(const Series& time, std::vector<std::string>& notes) {
  const std::span<const double> times = time.values;
  const double span = times.back() - times.front();
  const auto steps = static_cast<double>(times.size() - 1);
  if (!(span > 0 && std::isfinite(span)))
    throw InputError(time.name + " does not advance; set time to none to ignore it");
  const double usual = usual_step(times);
  if (time.dates && std::abs(usual / day - 1) < 0.02) {
    if (auto grid = working_days(times, notes)) return *grid;
  }

  Grid grid;
  std::size_t uneven = 0, repeats = 0;
  double least = span, most = 0, jitter = 0, absent = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double step = times[i] - times[i - 1];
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

  const char* const unit = time.dates ? " s" : "";
  const std::string repeated = repeats > 0 ? fmt::format(" {} row(s) repeat the time before them.", repeats) : "";
  if (static_cast<double>(uneven) > 0.1 * steps) {
    notes.push_back(fmt::format(
        "The sampling is uneven: the steps of {} run from {:.4g} to {:.4g}{}.{} The rows were taken as consecutive "
        "samples, so scales count rows and not time.",
        time.name, least, most, unit, repeated));
    return {{}, 0, tidy(span / steps)};
  }
  if (absent > 10 * steps + 1e7) {
    throw InputError(
        fmt::format("{} has steps of {:.4g}{} but a jump of {:.4g}{}, which would leave {:.3g} samples missing; "
                    "mend the time, split the file, or set time to none",
                    time.name, usual, unit, most, unit, absent));
  }
  grid.absent = static_cast<std::uint64_t>(absent);
  grid.step = tidy(uneven > 0 ? usual : span / (steps + absent));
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

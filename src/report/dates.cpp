#include "report/dates.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>
#include <sstream>

#include "core/durations.hpp"

namespace longtau::report {
namespace {

namespace chrono = std::chrono;

constexpr double minute = 60, hour = 3600, day = 86400, month = 365.2425 / 12 * day;
/// In seconds; std::chrono's years end at 32767.
constexpr double furthest = 9e11;
/// What fits under a plot.
constexpr double characters_in_a_row = 52;

/// The characters that a date of this precision leaves off "2024-01-31 12:00:00.000".
enum Precision { milliseconds = 0, seconds = 4, minutes = 7, days = 13, months = 16, years = 19 };
constexpr double whole_date = 23;

double time_of(int year, unsigned month_of_year, unsigned day_of_month) {
  const chrono::sys_days date = chrono::year(year) / chrono::month(month_of_year) / chrono::day(day_of_month);
  return day * static_cast<double>(date.time_since_epoch().count());
}

std::string written(double time, Precision precision) {
  const std::string text = timestamp(time);
  return text.substr(0, text.size() - precision);
}

Precision precision_of(double step) {
  if (step >= month) return step >= 12 * month ? years : months;
  return step >= day ? days : step >= minute ? minutes : step >= 1 ? seconds : milliseconds;
}

/// The shortest round step whose labels do not touch; 0 if there is none.
double step_for(double span) {
  std::vector<double> steps{0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5};
  for (const double unit : {1.0, minute}) {
    for (const double count : {1, 2, 5, 10, 15, 30}) steps.push_back(count * unit);
  }
  for (const double count : {1, 2, 3, 6, 12, 24, 48, 96, 168, 336}) steps.push_back(count * hour);
  for (const double count : {1, 2, 3, 6}) steps.push_back(count * month);
  for (const double scale : {1, 10, 100, 1000, 10000}) {
    for (const double count : {1, 2, 5}) steps.push_back(count * scale * 12 * month);
  }
  const auto fits = [&](double step) {
    return span / step * (whole_date - static_cast<double>(precision_of(step)) + 2) <= characters_in_a_row;
  };
  const auto found = std::ranges::find_if(steps, fits);
  return found != steps.end() ? *found : 0;
}

}  // namespace

std::optional<Calendar> Calendar::from_units(const std::string& units) {
  std::istringstream text(units);
  std::string unit, since;
  int year = 0;
  unsigned month_of_year = 0, day_of_month = 0;
  char mark = 0;
  if (!(text >> unit >> since >> year >> mark >> month_of_year >> mark >> day_of_month) || since != "since") return {};
  Calendar calendar;
  calendar.unit_ = seconds_in(unit);
  calendar.origin_ = time_of(year, month_of_year, day_of_month);
  for (const double size : {hour, minute, 1.0}) {
    if (double count = 0; text.ignore() >> count) calendar.origin_ += count * size;
  }
  return calendar.unit_ > 0 ? std::optional(calendar) : std::nullopt;
}

std::vector<std::string> Calendar::labels(const std::vector<double>& values) const {
  const std::size_t different = std::set(values.begin(), values.end()).size();
  const bool whole_days =
      std::ranges::all_of(values, [&](double value) { return std::abs(std::remainder(seconds(value), day)) < 1; });
  for (const Precision precision : {whole_days ? days : minutes, Precision::seconds, milliseconds}) {
    std::vector<std::string> texts;
    for (const double value : values) {
      if (!(std::abs(seconds(value)) < furthest)) return {};
      texts.push_back(written(seconds(value), precision));
    }
    if (std::set(texts.begin(), texts.end()).size() == different) return texts;
  }
  return {};
}

std::vector<Tick> Calendar::ticks(double from, double to) const {
  const double first = seconds(from), last = seconds(to), step = step_for(last - first);
  if (step == 0 || !(std::max(-first, last) < furthest)) return {};
  std::vector<Tick> ticks;
  // Months are counted from the year 0, and only roughly here, hence one more step at each end.
  const double shift = step >= month ? 1970 * 12 * month : 0;
  const std::int64_t end = std::llround((last + shift) / step) + 1;
  for (std::int64_t i = std::llround((first + shift) / step) - 1; i <= end; ++i) {
    double time = static_cast<double>(i) * step;
    if (step >= month) {
      const double count = std::round(time / month), year = std::floor(count / 12);
      time = time_of(static_cast<int>(year), static_cast<unsigned>(count - 12 * year) + 1, 1);
    }
    if (time >= first && time <= last) ticks.push_back({(time - origin_) / unit_, written(time, precision_of(step))});
  }
  return ticks;
}

}  // namespace longtau::report

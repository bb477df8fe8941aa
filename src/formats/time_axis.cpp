#include "formats/time_axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <tuple>

#include "core/text.hpp"
#include "formats/conventions.hpp"
#include "longtau/error.hpp"
#include "longtau/fields.hpp"
#include "table/headings.hpp"

namespace longtau::formats {
namespace {

constexpr double day = 86400;
constexpr double gregorian_year = 365.2425;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

double days_a_year(const Variable& variable) {
  const std::string calendar = lowercase(variable.attribute("calendar").text);
  if (calendar == "360_day") return 360;
  if (is_among(calendar, {"noleap", "365_day"})) return 365;
  if (is_among(calendar, {"all_leap", "366_day"})) return 366;
  return calendar == "julian" ? 365.25 : gregorian_year;
}

/// The units "UNIT since DATE [TIME]".
struct Dates {
  double unit;       ///< in seconds
  double reference;  ///< in seconds from 1970
};

/// Days from 1970. CF's standard calendar is Julian before October 1582, and many files count from the year 1.
double day_number(const Variable& variable, const std::string& date) {
  int year = 1970;
  unsigned month = 1, day_of_month = 1;
  std::sscanf(date.c_str(), "%5d-%2u-%2u", &year, &month, &day_of_month);
  const std::chrono::sys_days first(std::chrono::year(std::clamp(year, -9999, 9999)) /
                                    std::chrono::month(std::clamp(month, 1U, 12U)) / 1);
  const double days = static_cast<double>(first.time_since_epoch().count()) + day_of_month - 1;
  const bool standard = is_among(lowercase(variable.attribute("calendar").text), {"", "standard", "gregorian"});
  if (!standard || std::tuple(year, month, day_of_month) >= std::tuple(1582, 10U, 15U)) return days;
  const double centuries = std::floor((year - (month < 3 ? 1 : 0)) / 100.0);
  return days + centuries - std::floor(centuries / 4) - 2;
}

std::optional<Dates> dates_of(const Variable& variable) {
  const std::vector<std::string> words = words_of(lowercase(variable.attribute("units").text));
  if (words.size() < 3 || !is_among(words[1], {"since", "after", "from"})) return std::nullopt;
  const double year = days_a_year(variable) * day;
  const std::pair<std::string_view, double> units[] = {
      {"ns", 1e-9},  {"nanosecond", 1e-9}, {"us", 1e-6},          {"microsecond", 1e-6},
      {"ms", 1e-3},  {"msec", 1e-3},       {"millisecond", 1e-3}, {"s", 1},
      {"sec", 1},    {"second", 1},        {"min", 60},           {"minute", 60},
      {"h", 3600},   {"hr", 3600},         {"hour", 3600},        {"d", day},
      {"day", day},  {"week", 7 * day},    {"month", year / 12},  {"yr", year},
      {"year", year}};
  const auto* const unit = std::ranges::find_if(
      units, [&](const auto& known) { return words[0] == known.first || words[0] == std::string(known.first) + 's'; });
  if (unit == std::end(units)) return std::nullopt;
  const std::size_t letter = words[2].find('t');
  const std::string clock = letter != std::string::npos ? words[2].substr(letter + 1)
                            : words.size() > 3          ? words[3]
                                                        : "";
  double hour = 0, minute = 0, second = 0;
  std::sscanf(clock.c_str(), "%2lf:%2lf:%9lf", &hour, &minute, &second);
  return Dates{unit->second, day * day_number(variable, words[2]) + 3600 * hour + 60 * minute + second};
}

table::Series read_dates(ArrayFile& file, const Selection& selection, const table::Request& request) {
  if (std::ranges::count_if(selection.variable->dimensions, [](const Dimension& d) { return d.size > 1; }) > 1)
    throw InputError(selection.title + " is a table of text, and no list of dates");
  table::Series series{selection.title, {}, true};
  table::DateReader reader(request.order);
  for (const std::string& text : selection.kept(file.read_text(*selection.variable))) {
    const std::optional<double> time = reader.date(table::trimmed(text));
    if (!time && !table::is_missing(text)) {
      throw InputError(fmt::format("{} in {} cannot be read as a date", table::shown(text), selection.title));
    }
    series.values.push_back(time.value_or(not_a_number));
  }
  series.origin = reader.origin();
  series.setting = selection.variable->name;
  return series;
}

/// Counts `times` from the first that is known, which it returns. Nanoseconds since 1970 need all of their 64 bits.
double count_from_first(ArrayFile& file, const Selection& selection, std::vector<double>& times) {
  const auto known = std::ranges::find_if(times, [](double time) { return std::isfinite(time); });
  if (known == times.end()) return 0;
  const double first = *known;
  const Variable& variable = *selection.variable;
  const bool exact =
      variable.type != Type::real && variable.bytes == 8 && !is_packed(variable) && std::abs(first) < 0x1p63;
  std::vector<std::int64_t> stored(exact ? times.size() : 0);
  if (exact) file.read(variable, selection.slab(), stored);
  const long double origin = exact ? stored[known - times.begin()] : static_cast<long double>(first);
  for (std::size_t i = 0; i < times.size(); ++i)
    times[i] = exact && !std::isnan(times[i]) ? static_cast<double>(stored[i] - origin) : times[i] - first;
  return first;
}

}  // namespace

bool is_time_name(std::string_view name) {
  return is_among(lowercase(name), {"time", "t", "times", "timestamp", "timestamps", "frame", "frames"});
}

bool is_time(const Variable& variable) {
  if (variable.holds_times) return *variable.holds_times;
  return variable.holds_times.emplace(
      dates_of(variable) || variable.attribute("axis").text == "T" ||
      variable.attribute("standard_name").text == "time" || is_time_name(base_name(variable.name)) ||
      table::Heading(variable.attribute("units").text).has({"bp", "b2k", "ago", "before"}));
}

bool is_age(const Variable& variable, const table::Series& times) {
  if (times.dates) return false;
  const table::Heading words(std::string(base_name(variable.name)) + ' ' + variable.attribute("units").text);
  // Ages that are all negative already say "ago" by their sign.
  if (words.says_ago()) return std::ranges::any_of(times.values, [&](double age) { return times.origin + age > 0; });
  if (!words.has({"age", "depth"})) return false;
  throw InputError(times.name + " could grow with time or into the past; set direction to forward or to backward");
}

table::Series read_times(ArrayFile& file, const Selection& selection, const table::Request& request,
                         std::vector<std::string>& notes) {
  const Variable& variable = *selection.variable;
  if (variable.type == Type::text) return read_dates(file, selection, request);
  std::vector<double> times = read_values(file, variable, selection.slab(), notes);
  table::Series series{.name = selection.title, .setting = variable.name};
  const auto is_rounded = [](double time) { return std::abs(time) > 0x1p53; };
  if (const std::optional<Dates> dates = dates_of(variable)) {
    const double elapsed = count_from_first(file, selection, times) * dates->unit;
    const double first = dates->reference + elapsed, midnight = day * std::floor(first / day);
    for (double& time : times) time = time * dates->unit + (first - midnight);
    series.dates = true;
    // A model's calendar has years of its own length. This keeps the first time in its year and season.
    series.origin = midnight + day * std::round(elapsed / day * (gregorian_year / days_a_year(variable) - 1));
  } else if (variable.type != Type::real && std::ranges::any_of(times, is_rounded)) {
    series.origin = count_from_first(file, selection, times);
  }
  series.values = selection.kept(std::move(times));
  return series;
}

}  // namespace longtau::formats

#include "table/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/lists.hpp"
#include "longtau/fields.hpp"
#include "table/headings.hpp"

namespace longtau::table {
namespace {

/// The order under which the first rows are dates, or failing that, dates that run one way.
DayOrder day_order(const Layout& layout, std::size_t column, const Lines& lines) {
  struct Trial {
    DayOrder order;
    const char* setting;
    DateReader dates{order};
    std::optional<double> last;
    bool rises = false, falls = false;
  };
  std::vector<Trial> trials{
      {DayOrder::day_first, "day_first"}, {DayOrder::month_first, "month_first"}, {DayOrder::year_first, "year_first"}};
  const Row* doubtful = nullptr;
  for (const Row& row : layout.rows) {
    if (doubtful == nullptr && DateReader(DayOrder::unknown).date(row[column])) return DayOrder::unknown;
    for (Trial& trial : trials) {
      const auto date = trial.dates.date(row[column]);
      trial.rises = trial.rises || (trial.last && date && *date > *trial.last);
      trial.falls = trial.falls || (trial.last && date && *date < *trial.last);
      trial.last = date;
    }
    const auto fails = [](const Trial& trial) { return !trial.last; };
    if (std::ranges::all_of(trials, fails)) continue;
    std::erase_if(trials, fails);
    if (trials.size() == 1) return trials.front().order;
    if (doubtful == nullptr) doubtful = &row;
  }
  if (doubtful == nullptr) return DayOrder::unknown;
  const auto one_way = [](const Trial& trial) { return !trial.rises || !trial.falls; };
  // In a few rows, dates that are out of order could run one way by chance under the wrong order.
  if (layout.rows.size() >= 20 && std::ranges::count_if(trials, one_way) == 1)
    return std::ranges::find_if(trials, one_way)->order;
  throw InputError(
      lines.at(doubtful->line),
      fmt::format("{} in {} could have the day or the month {}first; set dates to {}", shown((*doubtful)[column]),
                  layout.title(column), trials.back().order == DayOrder::year_first ? "or the year " : "",
                  fmt::join(mapped(trials, &Trial::setting), " or ")));
}

/// Whether a column of numbers that is headed as dates holds 240131 or 2024031, the 31st day of that year.
bool holds_short_dates(const Layout& layout, std::size_t column) {
  const std::size_t digits = layout.rows.front()[column].size();
  if ((digits != 6 && digits != 7) || !Heading(layout.columns[column].name).has({"date", "yymmdd", "yyyyddd"}))
    return false;
  DateReader reader(DayOrder::year_first);
  std::vector<double> times;
  for (const Row& row : layout.rows) {
    const auto time = reader.date(row[column]);
    if (!time) return false;
    times.push_back(*time);
  }
  // 200112 may be a month too.
  const auto is_no_month = [&](const Row& row) { return digits == 7 || row[column].substr(4) > "12"; };
  return std::ranges::any_of(layout.rows, is_no_month) &&
         (std::ranges::is_sorted(times) || std::ranges::is_sorted(times, std::greater()));
}

double seconds_of(Part part, double value) {
  if (part < Part::hhmm) return value * (part == Part::hour ? 3600 : part == Part::minute ? 60 : 1);
  const double digits = part == Part::hhmm ? 100 * value : value;
  return 3600 * std::floor(digits / 10000) + 60 * std::fmod(std::floor(digits / 100), 100) + std::fmod(digits, 100);
}

/// The whole part of a number, and the rest of its text.
std::optional<std::pair<std::int64_t, std::string_view>> whole_part(std::string_view text) {
  std::int64_t whole = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (error != std::errc() || whole < 0) return std::nullopt;
  return std::pair(whole, std::string_view(rest, text.data() + text.size()));
}

}  // namespace

void Source::read_as_time(const Layout& layout, const Fields& fields, const Request& request, const Lines& lines) {
  constexpr std::ptrdiff_t digits_of_double = 15;
  const Holds holds = layout.columns[column].holds;
  const Part part = std::ranges::find(fields, column, &Field::column)->part;
  const std::string_view first = layout.rows.front()[column];
  short_years = part == Part::year && first.size() == 2;
  if (holds == Holds::dates || (part == Part::whole && fields.size() > 1)) {
    reads = Reads::dates;
    dates = DateReader(request.order != DayOrder::unknown ? request.order : day_order(layout, column, lines));
  } else if (holds == Holds::numbers && part == Part::whole && holds_short_dates(layout, column)) {
    reads = Reads::dates;
    dates = DateReader(DayOrder::year_first);
  } else if (holds == Holds::clocks) {
    reads = Reads::clocks;
  } else if (holds == Holds::text && part == Part::month) {
    reads = Reads::month_names;
  } else if (const auto number = whole_part(first);
             number && number->first >= 100'000'000 && std::ranges::count_if(first, is_digit) > digits_of_double) {
    reads = Reads::long_numbers;
    offset = number->first;
  }
}

std::optional<double> Source::read_time(std::string_view text) {
  if (reads == Reads::dates) return dates.date(text);
  if (reads == Reads::clocks) return dates.clock(text);
  if (reads == Reads::month_names) return month_named(text);
  if (const auto number = whole_part(text)) {
    const auto& [whole, rest] = *number;
    const bool digits =
        rest.size() > 1 && rest[0] == static_cast<char>(mark) && std::all_of(rest.begin() + 1, rest.end(), is_digit);
    if (rest.empty() || digits)
      return static_cast<double>(whole - offset) + (digits ? read_number(rest, mark).value_or(0) : 0);
  }
  const auto rounded = read_number(text, mark == Decimal::comma ? mark : Decimal::point);
  return rounded ? std::optional(*rounded - static_cast<double>(offset)) : std::nullopt;
}

double Source::origin() const {
  return reads == Reads::dates ? dates.origin() : reads == Reads::clocks ? not_a_number : static_cast<double>(offset);
}

void pass_midnights(std::vector<double>& clocks) {
  constexpr double day = 86400;
  if (std::ranges::is_sorted(clocks)) return;
  std::vector<double> times = clocks;
  double days = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (const double step = clocks[i] - clocks[i - 1]; std::abs(step) > day / 2) days += step < 0 ? 1 : -1;
    times[i] += days * day;
  }
  if (std::ranges::is_sorted(times) || std::ranges::is_sorted(times, std::greater())) clocks = std::move(times);
}

std::optional<double> join_time(const Fields& fields, std::span<Source* const> sources, bool year_before) {
  std::optional<int> year;
  std::optional<unsigned> month;
  unsigned day = 1;
  double seconds = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const double value = sources[i]->value;
    const Part part = fields[i].part;
    if (std::isnan(value)) return value;
    if (part == Part::whole || part > Part::day) {
      seconds += seconds_of(part, value);
      continue;
    }
    if (!(value >= 0 && value <= 9999) || value != std::floor(value)) return std::nullopt;
    const auto number = static_cast<unsigned>(value);
    const int century = !sources[i]->short_years || number > 99 ? 0 : number > latest_short_year % 100 ? 1900 : 2000;
    if (part == Part::year) year = century + static_cast<int>(number);
    if (part == Part::quarter) month = 3 * number - 2;
    if (part == Part::month) month = number;
    if (part == Part::day) day = number;
  }
  if (!year) return seconds;
  const auto start = start_of_day(year_before ? *year - 1 : *year, month, day);
  return start ? std::optional(*start + seconds) : std::nullopt;
}

}  // namespace longtau::table

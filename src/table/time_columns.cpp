// Which columns could hold the time, judged from their headings and first rows.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/lists.hpp"
#include "longtau/error.hpp"
#include "table/choice.hpp"
#include "table/headings.hpp"

namespace longtau::table {
namespace {

/// The numbers among the first rows of a column.
std::vector<double> numbers_in(const Layout& layout, std::size_t column) {
  const Decimal mark = layout.decimal(column) == Decimal::comma ? Decimal::comma : Decimal::point;
  std::vector<double> numbers;
  for (const Row& row : layout.rows) {
    if (const auto value = read_number(row[column], mark)) numbers.push_back(*value);
  }
  return numbers;
}

/// Shares of the steps from one number to the next.
struct Steps {
  double onward = 0;  ///< that go the way of the median step
  double still = 0;
  double usual = 0;  ///< that equal the median step, unless that is 0

  explicit Steps(const std::vector<double>& numbers) {
    if (numbers.size() < 2) return;
    std::vector<double> steps;
    for (std::size_t i = 1; i < numbers.size(); ++i) steps.push_back(numbers[i] - numbers[i - 1]);
    const auto middle = steps.begin() + std::ssize(steps) / 2;
    std::ranges::nth_element(steps, middle);
    const double median = *middle;
    const auto share = [&](auto test) {
      return static_cast<double>(std::ranges::count_if(steps, test)) / static_cast<double>(steps.size());
    };
    onward = share([&](double step) { return step * median > 0; });
    still = share([](double step) { return step == 0; });
    usual = share([&](double step) { return std::abs(step - median) < 0.02 * std::abs(median); });
  }

  /// A few may be out of order, so that a damaged time column is reported rather than ignored.
  bool one_way() const { return onward > 0 && onward + still >= 0.98; }
  bool even() const { return usual >= 0.7; }
};

std::optional<Evidence> evidence_in_numbers(const Layout& layout, std::size_t column) {
  constexpr std::size_t leading_columns = 4;  // where a time without a heading stands
  constexpr std::size_t beyond_chance = 20;   // rows that do not run one way by chance
  const Heading heading(layout.columns[column].name);
  const bool hinted = heading.may_be_time();
  std::vector<double> numbers = numbers_in(layout, column);
  const Steps steps(numbers);
  const auto is_even_once_sorted = [&] {
    std::ranges::sort(numbers);
    return Steps(numbers).even();
  };
  if (heading.is_row_number() && steps.one_way()) return Evidence::even;
  if (heading.is_row_number())
    return numbers.size() >= beyond_chance && is_even_once_sorted() ? std::optional(Evidence::disordered)
                                                                    : std::nullopt;
  if (hinted && (steps.one_way() || numbers.size() < 2)) return Evidence::named;
  if (heading.is_time()) return Evidence::disordered;
  if (hinted) {
    // Months and hours start again in one series too. Other times do so in several, or are even once sorted.
    if (heading.opens_with({"quarter", "month", "week", "weekday", "doy", "hour", "minute", "second"}))
      return Evidence::weak;
    return steps.even() || is_even_once_sorted() ? Evidence::disordered : Evidence::weak;
  }
  if (numbers.size() < 4) return std::nullopt;
  if (!steps.one_way()) {
    const bool shuffled = column < leading_columns && numbers.size() >= beyond_chance && is_even_once_sorted();
    return shuffled ? std::optional(Evidence::weak) : std::nullopt;
  }
  // Minutes and days of the year are even too, until they start again.
  if (column < leading_columns && steps.even() && (column == 0 || steps.onward == 1)) return Evidence::even;
  if (numbers.size() < beyond_chance) return std::nullopt;
  const auto is_recent = [&](double ticks) { return numbers.front() > 1e9 * ticks && numbers.front() < 2.2e9 * ticks; };
  return std::ranges::any_of(std::array{1.0, 1e3, 1e6, 1e9}, is_recent) ? Evidence::named : Evidence::weak;
}

/// Whether four digits in it, and no more, make a year.
bool mentions_year(std::string_view text) {
  for (std::size_t from = 0, to = 0; from < text.size(); from = to + 1) {
    to = std::min(text.find_first_not_of("0123456789", from), text.size());
    if (to - from == 4 && text.substr(from, 4) >= "1600" && text.substr(from, 4) <= "2200") return true;
  }
  return false;
}

/// Text with digits under a heading for time. Or else text that changes in most rows, and has a year in every one, or
/// digits under a heading that may be for time.
bool seems_to_be_dates(const Layout& layout, std::size_t column) {
  const Heading heading(layout.columns[column].name);
  if (heading.is_time()) return std::ranges::any_of(layout.rows.back()[column], is_digit);
  const bool hinted = heading.may_be_time();
  std::size_t changes = 0;
  for (std::size_t i = 1; i < layout.rows.size(); ++i) {
    const std::string_view cell = layout.rows[i][column];
    if (!(hinted ? std::ranges::any_of(cell, is_digit) : mentions_year(cell))) return false;
    changes += layout.rows[i][column] != layout.rows[i - 1][column] ? 1 : 0;
  }
  return 2 * changes > layout.rows.size() && !heading.is_label();
}

std::optional<Evidence> evidence_in(const Layout& layout, std::size_t column) {
  switch (layout.columns[column].holds) {
    case Holds::dates:
      return Evidence::dates;
    case Holds::clocks:
      return Evidence::clocks;
    case Holds::numbers:
      return evidence_in_numbers(layout, column);
    case Holds::text:
      return seems_to_be_dates(layout, column) ? std::optional(Evidence::unreadable) : std::nullopt;
    default:
      return std::nullopt;
  }
}

/// Whether the column holds numbers, nearly all of them whole and from `least` to `most`.
bool lies_within(const Layout& layout, std::size_t column, double least, double most, bool whole = true) {
  if (column >= layout.columns.size() || layout.columns[column].holds != Holds::numbers) return false;
  const std::vector<double> numbers = numbers_in(layout, column);
  const auto outside = [&](double x) { return x < least || x > most || (whole && x != std::floor(x)); };
  return std::ranges::count_if(numbers, outside) * 20 <= std::ssize(numbers);
}

bool is_headed_year(const Layout& layout, std::size_t column) {
  return Heading(layout.columns[column].name).opens_with({"year", "yr", "yyyy", "yy", "jahr"});
}

/// Under no heading, or one in another language, years are known by their size and their order.
bool holds_years(const Layout& layout, std::size_t column) {
  if (is_headed_year(layout, column)) return lies_within(layout, column, 0, 9999);
  if (!lies_within(layout, column, 1600, 2200)) return false;
  const Steps steps(numbers_in(layout, column));
  return steps.onward + steps.still >= 0.7;
}

/// Gathers the columns of a time that is split over several.
class Joiner {
 public:
  Joiner(const Layout& layout, Field first, bool events)
      : layout_(layout),
        fields_{first},
        events_(events),
        headed_(first.part == Part::year ? is_headed_year(layout, first.column)
                                         : !layout.columns[first.column].name.empty()) {}

  Fields after_year() {
    if (!repeats() && !events_) return fields_;
    if (add(Part::month, {"month", "mon", "mo", "mm", "mn", "monat"}, 1, 12)) {
      if (add(Part::day, {"day", "dd", "dy", "da", "tag"}, 1, 31)) return after_day();
      // Without a heading, months are known from quarters by their number.
      if (!headed_ && lies_within(layout_, fields_[1].column, 1, 4)) fields_.pop_back();
    } else if (add(Part::day, {"day", "doy", "yday", "dayofyear", "jday"}, 1, 366)) {
      return after_day();
    } else {
      add(Part::quarter, {"quarter", "qtr"}, 1, 4);
    }
    return fields_;
  }

  Fields after_day() {
    const std::size_t next = fields_.back().column + 1;
    if (next < layout_.columns.size() && layout_.columns[next].holds == Holds::clocks) {
      fields_.push_back({next, Part::clock});
    } else if (add(Part::hour, {"hour", "hr", "hh", "stunde", "time"}, 0, 24)) {
      if (add(Part::minute, {"minute", "min", "mm", "mn", "mi"}, 0, 59))
        add(Part::second, {"second", "sec", "ss"}, 0, 61);
    } else if (headed_ && !add(Part::hhmm, {"time", "hhmm", "hour"}, 0, 2400)) {
      add(Part::hhmmss, {"time", "hhmmss"}, 0, 240000);
    }
    return fields_;
  }

 private:
  /// Whether the columns so far leave two neighbouring rows with the same time.
  bool repeats() const {
    const auto same = [&](const Row& a, const Row& b) {
      return std::ranges::all_of(fields_, [&](Field field) { return a[field.column] == b[field.column]; });
    };
    return std::ranges::adjacent_find(layout_.rows, same) != layout_.rows.end();
  }

  /// Takes the column with one of these headings, or the next one where headings say nothing.
  bool add(Part part, Heading::Words headings, double least, double most) {
    if (!(headed_ && (events_ || part <= Part::day)) && !repeats()) return false;
    for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
      if (std::ranges::count(fields_, i, &Field::column) > 0) continue;
      if (headed_ ? !Heading(layout_.columns[i].name).opens_with(headings) : i != fields_.back().column + 1) continue;
      const bool month_names = part == Part::month && month_named(layout_.rows.back()[i]);
      if (!month_names && !lies_within(layout_, i, least, most, part != Part::second)) continue;
      const auto beyond_sixty = [](double digits) { return std::fmod(digits, 100) >= 60; };
      if (part >= Part::hhmm && std::ranges::any_of(numbers_in(layout_, i), beyond_sixty)) continue;
      fields_.push_back({i, part});
      return true;
    }
    return false;
  }

  const Layout& layout_;
  Fields fields_;
  bool events_;
  bool headed_;  // the headings can be trusted to name the parts
};

}  // namespace

Fields time_fields(const Layout& layout, std::size_t column, bool events) {
  const std::string_view cell = layout.rows.back()[column];
  const Holds holds = layout.columns[column].holds;
  const bool day_in_digits = holds == Holds::numbers && cell.size() == 8 && lies_within(layout, column, 16e6, 22e6) &&
                             DateReader(DayOrder::unknown).date(cell);
  Fields fields;
  if (day_in_digits || (holds == Holds::dates && cell.find(':') == std::string_view::npos)) {
    fields = Joiner(layout, {column}, events).after_day();
  } else if (holds_years(layout, column)) {
    fields = Joiner(layout, {column, Part::year}, events).after_year();
  }
  return fields.size() > 1 ? fields : Fields{{column}};
}

std::vector<TimeCandidate> time_candidates(const Layout& layout, bool events) {
  constexpr std::size_t joinable_columns = 32;
  std::vector<TimeCandidate> found;
  std::vector<bool> joined(layout.columns.size());
  for (std::size_t i = 0; i < std::min(layout.columns.size(), joinable_columns); ++i) {
    Fields fields = joined[i] ? Fields{} : time_fields(layout, i, events);
    if (fields.size() < 2) continue;
    for (const Field field : fields) joined[field.column] = true;
    const Evidence evidence = fields.front().part == Part::whole ? Evidence::dates : Evidence::split;
    found.push_back({std::move(fields), evidence});
  }
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (const auto evidence = joined[i] ? std::nullopt : evidence_in(layout, i)) found.push_back({{{i}}, *evidence});
  }
  std::ranges::stable_sort(found, {}, [](const auto& one) { return std::pair(one.evidence, one.fields[0].column); });
  return found;
}

bool counts_backward(const Series& time, Direction given) {
  constexpr double lifetime = 150;  // years
  if (given != Direction::unknown) return given == Direction::backward;
  const Heading heading(time.heading);
  const bool age = heading.has({"age"}), geological = heading.has({"kyr", "myr", "gyr", "ky"});
  if (!heading.has({"depth"})) {
    if (time.dates || !(heading.says_ago() || age || geological)) return false;
    double greatest = 0;
    for (const double value : time.values) greatest = std::max(greatest, value);
    if (greatest == 0) return false;  // the sign already says "ago"
    if (heading.says_ago() || (age && geological)) return true;
    if (!geological && heading.has({"ce", "ad", "s", "h", "d", "hours", "day", "days", "weeks", "months"}))
      return false;
    if (!geological && greatest > lifetime) return true;
  }
  throw InputError(time.name +
                   " could grow with time, or into the past as in a core; set direction to forward for the first, or "
                   "to backward for the second");
}

bool counts_backward(const Layout& layout, std::size_t column, Direction given) {
  return counts_backward({.name = layout.title(column),
                          .values = numbers_in(layout, column),
                          .dates = layout.columns[column].holds != Holds::numbers,
                          .heading = layout.columns[column].name},
                         given);
}

Fields year_and_months(const Layout& layout) {
  constexpr int alike_in_europe = 4;  // names of months that begin as the English ones do
  const auto& columns = layout.columns;
  if (columns.size() < 13) return {};
  const auto months = mapped(columns, [](const Column& column) { return month_named(column.name.substr(0, 3)); });
  Fields by_name{{0, Part::year}};
  for (unsigned month = 1; month <= 12 && std::ranges::count(months, month) == 1; ++month)
    by_name.push_back({static_cast<std::size_t>(std::ranges::find(months, month) - months.begin())});

  for (std::size_t year = 0; year < columns.size(); ++year) {
    by_name.front().column = year;
    if (by_name.size() == 13 && holds_years(layout, year)) return by_name;
    Fields by_place{by_name.front()};
    int named = 0, numbered = 0;
    for (unsigned month = 1; month <= 12 && year + 12 < columns.size(); ++month) {
      by_place.push_back({year + month});
      named += months[year + month] == month ? 1 : 0;
      numbered += read_number(columns[year + month].name, Decimal::point) == month ? 1 : 0;
    }
    if (named >= alike_in_europe && lies_within(layout, year, 0, 9999)) return by_place;
    const bool bare = year == 0 && columns.size() == 13 && columns[1].name.empty();
    if ((numbered == 12 || bare) && holds_years(layout, year) && Steps(numbers_in(layout, year)).even())
      return by_place;
  }
  return {};
}

}  // namespace longtau::table

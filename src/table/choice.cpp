#include "table/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "table/headings.hpp"

namespace longtau::table {
namespace {

class Chooser {
 public:
  Chooser(const Layout& layout, const Request& request, const Location& file)
      : layout_(layout), request_(request), file_(file), taken_(layout.columns.size()) {}

  Choice choose() {
    for (const auto& [name, value] : request_.where) choice_.where.push_back(take(name));
    if (!request_.split.empty()) choice_.split = take(request_.split);
    const bool one_series = choice_.reading.one_series = lowercase(request_.group) == "none";
    choice_.reading.may_sort = !request_.time.empty();
    if (!request_.group.empty() && !one_series) choice_.group = take(request_.group);
    times_ = time_candidates(layout_, request_.events);
    if (layout_.commas_may_be_decimal && layout_.title_lines > 0 && !is_axis(0)) {
      throw InputError(
          {file_.file, static_cast<int>(layout_.rows[0].line)},
          fmt::format("'{},{}' could be one number or two; set decimal to comma for one, or to point for two",
                      layout_.rows[0][0], layout_.rows[0][1]));
    }
    if (request_.whole) {
      choose_timing();
    } else if (request_.events) {
      choice_.first = time_fields(layout_, request_.column.empty() ? only_times() : find(request_.column), true);
      if (choice_.first.size() == 1) choose_direction(choice_.first[0].column);
    } else if (const Fields months = request_.column.empty() ? year_and_months(layout_) : Fields(); !months.empty()) {
      choose_months(months);
    } else {
      choose_series();
    }
    for (const Fields* fields : {&choice_.first, &choice_.time}) {
      for (const Field field : *fields) taken_[field.column] = true;
    }
    if (!one_series && !choice_.group) choice_.suspects = label_candidates(layout_, taken_);
    for (const std::size_t column : choice_.suspects) taken_[column] = true;
    if (request_.whole)
      choice_.plain =
          columns_where([&](std::size_t i) { return !taken_[i] && !holds_times(i) && holds(i) != Holds::text; });
    return std::move(choice_);
  }

 private:
  Holds holds(std::size_t column) const { return layout_.columns[column].holds; }
  bool holds_times(std::size_t column) const { return holds(column) == Holds::dates || holds(column) == Holds::clocks; }

  std::size_t take(const std::string& name) {
    const std::size_t column = find(name);
    taken_[column] = true;
    return column;
  }

  template <class Test>
  std::vector<std::size_t> columns_where(Test test) const {
    return indices_where(layout_.columns.size(), test);
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    constexpr std::size_t most = 40;
    constexpr const char* contents[] = {"empty", "numbers", "dates", "times of day", "text"};
    std::string message = cause + ". The columns are:";
    for (std::size_t i = 0; i < std::min(layout_.columns.size(), most); ++i) {
      const std::string& name = layout_.columns[i].name;
      message += fmt::format("\n  {}: {}{}, such as {}", i + 1, name.empty() ? "" : shown(name) + ", ",
                             contents[static_cast<std::size_t>(holds(i))], shown(layout_.rows.front()[i]));
    }
    if (layout_.columns.size() > most) message += fmt::format("\n  and {} more", layout_.columns.size() - most);
    if (layout_.commas_may_be_decimal) message += "\nIf the commas are decimal marks, set decimal to comma.";
    throw InputError(file_, message);
  }

  std::size_t find(const std::string& name) const {
    const auto& columns = layout_.columns;
    auto found = columns_where([&](std::size_t i) { return columns[i].name == name; });
    if (found.empty() && !folded(name).empty() && !is_number(name)) {
      found = columns_where([&](std::size_t i) { return folded(columns[i].name) == folded(name); });
    }
    if (found.size() == 1) return found.front();
    if (found.size() > 1) refuse(fmt::format("several columns are called {}; give a number", shown(name)));
    std::size_t number = 0;
    const char* const end = name.data() + name.size();
    if (std::from_chars(name.data(), end, number).ptr == end && number >= 1 && number <= columns.size())
      return number - 1;
    refuse("there is no column " + shown(name));
  }

  Fields numbers(std::size_t column) const {
    if (holds_times(column)) {
      refuse(layout_.title(column) + " holds times; set kind to times if they are those of events");
    }
    return {{column}};
  }

  void choose_months(const Fields& year_and_months) {
    if (!request_.second.empty()) refuse("a table of years by months holds one series, so column_2 needs column too");
    choice_.months = choice_.reading.may_sort = true;
    choice_.time = {year_and_months.front()};
    choice_.first = {year_and_months.begin() + 1, year_and_months.end()};
    choice_.notes.emplace_back("Each row was read as the twelve months of a year.");
    Fields& months = choice_.first;
    const auto wrap = std::ranges::is_sorted_until(months, {}, &Field::column);
    if (wrap == months.end() || months.back().column > months.front().column ||
        !std::ranges::is_sorted(wrap, months.end(), {}, &Field::column))
      return;
    choice_.early_months = static_cast<std::size_t>(months.end() - wrap);
    choice_.notes.push_back(
        fmt::format("A row runs from {}, and was taken to end in its year.", layout_.title(wrap->column)));
    std::rotate(months.begin(), wrap, months.end());
  }

  void choose_series() {
    if (!request_.second.empty()) choice_.second = numbers(take(request_.second));
    if (!request_.time.empty() && !timeless()) take(request_.time);
    choice_.first = numbers(request_.column.empty() ? only_series() : find(request_.column));
    taken_[choice_.first[0].column] = true;
    // A year that `where` has fixed is still part of a date, but one that is the series is not.
    std::erase_if(times_, [&](const TimeCandidate& time) {
      return std::ranges::count(time.fields, choice_.first[0].column, &Field::column) > 0;
    });
    choose_timing();
  }

  bool timeless() const { return lowercase(request_.time) == "none"; }

  void choose_timing() {
    choice_.reading.ages = request_.direction == Direction::backward;
    if (timeless()) return;
    if (request_.time.empty()) {
      find_time();
    } else {
      choice_.time = time_fields(layout_, find(request_.time), false);
    }
    if (choice_.time.size() == 1) choose_direction(choice_.time[0].column);
    if (choice_.time.size() > 1) choice_.reading.ages = false;
  }

  void choose_direction(std::size_t time) {
    try {
      choice_.reading.ages = counts_backward(layout_, time, request_.direction);
    } catch (const InputError& error) {
      throw InputError(file_, error.what());
    }
  }

  void find_time() {
    std::erase_if(times_,
                  [&](const TimeCandidate& time) { return time.fields.size() == 1 && taken_[time.fields[0].column]; });
    if (times_.empty()) return;
    const auto& [fields, evidence] = times_.front();
    if (evidence == Evidence::unreadable) {
      throw InputError(file_,
                       fmt::format("{} seems to hold times, but {} is no known form of one; write them like "
                                   "2024-01-31, or, if the rows are evenly spaced, set time to none, "
                                   "and direction to backward if the newest comes first",
                                   layout_.title(fields[0].column), shown(layout_.rows.back()[fields[0].column])));
    }
    if (evidence != Evidence::weak) choice_.time = fields;
    choice_.reading.row_numbers = evidence == Evidence::even;
    const auto unused = std::ranges::find(times_, Evidence::weak, &TimeCandidate::evidence);
    if (evidence >= Evidence::even && unused != times_.end()) {
      const std::size_t column = unused->fields[0].column;
      taken_[column] = taken_[column] || request_.whole;
      choice_.notes.push_back(fmt::format("The numbers in {} were not taken as times. If they are, set time to {}.",
                                          layout_.title(column), layout_.setting(column)));
    }
  }

  /// Whether the column is, or is part of, what could well be the time.
  bool is_axis(std::size_t column, Evidence weakest = Evidence::even) const {
    return std::ranges::any_of(times_, [&](const TimeCandidate& time) {
      // Beside a better time, "age" or "time to peak" is something measured.
      const bool measured = time.evidence == Evidence::disordered && times_[0].evidence < time.evidence;
      return time.evidence <= weakest && !measured && std::ranges::count(time.fields, column, &Field::column) > 0;
    });
  }

  std::size_t only_series() const {
    if (layout_.columns.size() == 1 && !is_axis(0, Evidence::named)) return 0;
    auto found = columns_where([&](std::size_t i) { return holds(i) == Holds::numbers && !taken_[i]; });
    const std::size_t numeric = found.size();
    // Beside a column of dates, a lone column of numbers is the series even if it only rises.
    if (numeric > 1 || (numeric == 1 && times_.size() == 1 && times_[0].evidence == Evidence::named)) {
      std::erase_if(found, [&](std::size_t i) { return is_axis(i) || Heading(layout_.columns[i].name).is_label(); });
    }
    if (found.size() == 1) return found.front();
    if (numeric > 1)
      refuse("several columns could be the series; choose one by name or number, with column or --column");
    refuse(times_.empty() ? "no column holds numbers"
                          : "no column holds a series; set kind to times if the rows are events");
  }

  std::size_t only_times() const {
    if (layout_.columns.size() == 1) return 0;
    // A column of row numbers is even, which times of events are not.
    if (!times_.empty() && times_[0].evidence <= Evidence::disordered) {
      if (times_.size() == 1 || times_[0].evidence < times_[1].evidence) return times_[0].fields[0].column;
    } else {
      const auto found =
          columns_where([&](std::size_t i) { return holds(i) == Holds::numbers && !taken_[i] && !is_axis(i); });
      if (found.size() == 1) return found.front();
    }
    refuse("it is not clear which column holds the times; choose one by name or number, with column or --column");
  }

  const Layout& layout_;
  const Request& request_;
  const Location& file_;
  std::vector<bool> taken_;  // columns that have a use
  std::vector<TimeCandidate> times_;
  Choice choice_;
};

}  // namespace

Choice choose_columns(const Layout& layout, const Request& request, const Location& file) {
  return Chooser(layout, request, file).choose();
}

}  // namespace longtau::table

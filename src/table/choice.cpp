// Which column holds the series, and which the time.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "table/layout.hpp"

namespace longtau::table {

bool is_named_like_time(const std::string& name) {
  constexpr std::string_view words[] = {"t",    "time", "times", "timestamp", "date",        "datetime",    "year",
                                        "yr",   "day",  "epoch", "seconds",   "decimaldate", "decimalyear", "unixtime",
                                        "step", "jd",   "mjd",   "index",     "ts"};
  const auto end = std::ranges::find_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
  return std::ranges::count(words, folded(std::string(name.begin(), end))) + std::ranges::count(words, folded(name)) >
         0;
}

namespace {

class Chooser {
 public:
  Chooser(const Layout& layout, const Request& request, const Location& file)
      : layout_(layout), request_(request), file_(file) {}

  Choice choose() const {
    if (layout_.commas_may_be_decimal && layout_.title_lines > 0 && !is_axis(0)) {
      throw InputError(
          {file_.file, static_cast<int>(layout_.rows[0].line)},
          fmt::format("'{},{}' could be one number or two; set decimal to comma for one, or to point for two",
                      layout_.rows[0][0], layout_.rows[0][1]));
    }
    Choice choice;
    if (!request_.second.empty()) choice.second = find(request_.second);
    const bool timeless = request_.events || lowercase(request_.time) == "none";
    if (!timeless && !request_.time.empty()) choice.time = find(request_.time);
    choice.first = !request_.column.empty() ? find(request_.column)
                   : request_.events        ? only_times()
                                            : only_series(choice);
    if (!request_.events) require_numbers(choice.first);
    if (choice.second) require_numbers(*choice.second);
    if (!timeless && !choice.time) {
      std::vector<std::size_t> times = time_columns();
      std::erase_if(times, [&](std::size_t i) { return i == choice.first || i == choice.second; });
      if (!times.empty()) choice.time = times.front();
    }
    return choice;
  }

 private:
  Holds holds(std::size_t column) const { return layout_.columns[column].holds; }

  template <class Test>
  std::vector<std::size_t> columns_where(Test test) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
      if (test(i)) found.push_back(i);
    }
    return found;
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

  void require_numbers(std::size_t column) const {
    if (holds(column) == Holds::dates || holds(column) == Holds::clocks) {
      refuse(layout_.title(column) + " holds times; set kind to times if they are those of events");
    }
  }

  /// Numbers that run one way: under a name for time, or in even steps in one of the first columns. A few may be
  /// out of order, so that a damaged time column is reported rather than ignored.
  bool is_axis(std::size_t column) const {
    if (holds(column) != Holds::numbers) return false;
    const bool named = is_named_like_time(layout_.columns[column].name);
    if (!named && column > 3) return false;
    const Decimal mark = layout_.decimal(column) == Decimal::comma ? Decimal::comma : Decimal::point;
    std::vector<double> steps;
    std::optional<double> last;
    for (const Row& row : layout_.rows) {
      const auto value = read_number(row[column], mark);
      if (value && last) steps.push_back(*value - *last);
      last = value;
    }
    if (steps.size() < (named ? 1 : 3)) return named;
    const auto nearly_all = [&](auto test) {
      return std::ranges::count_if(steps, test) * 50 >= std::ssize(steps) * 49;
    };
    const auto middle = steps.begin() + std::ssize(steps) / 2;
    std::ranges::nth_element(steps, middle);
    const double usual = *middle;
    if (usual == 0 || !nearly_all([&](double step) { return step / usual >= 0; })) return false;
    // Minutes and days of the year are even too, until they start again.
    if (!named && column > 0 && std::ranges::any_of(steps, [&](double step) { return step / usual <= 0; }))
      return false;
    const auto is_usual = [&](double step) { return std::abs(step / usual - 1) < 0.02; };
    return named || std::ranges::count_if(steps, is_usual) * 10 >= std::ssize(steps) * 7;
  }

  /// The columns that could hold the time, the likeliest first.
  std::vector<std::size_t> time_columns() const {
    std::vector<std::size_t> found = columns_where([&](std::size_t i) {
      return holds(i) == Holds::dates || (holds(i) == Holds::clocks && (i == 0 || !layout_.has_clock(i - 1))) ||
             is_axis(i);
    });
    std::ranges::stable_sort(found, {}, [&](std::size_t i) { return rank(i); });
    return found;
  }

  int rank(std::size_t column) const {
    const std::string& name = layout_.columns[column].name;
    if (holds(column) != Holds::numbers) return holds(column) == Holds::dates ? 0 : 1;
    return is_named_like_time(name) && folded(name) != "index" && folded(name) != "step" ? 2 : 3;
  }

  std::size_t only_series(const Choice& taken) const {
    auto found = columns_where(
        [&](std::size_t i) { return holds(i) == Holds::numbers && i != taken.second && i != taken.time; });
    if (layout_.columns.size() == 1 && !(rank(0) == 2 && is_axis(0))) return 0;
    const std::size_t numeric = found.size();
    const std::vector<std::size_t> times = time_columns();
    // Beside a column of dates, a lone column of numbers is the series even if it only rises.
    if (numeric > 1 || (numeric == 1 && times.size() == 1 && rank(times[0]) == 2)) {
      std::erase_if(found, [&](std::size_t i) { return is_axis(i); });
    }
    if (found.size() == 1) return found.front();
    if (numeric > 1)
      refuse("several columns could be the series; choose one by name or number, with column or --column");
    refuse(times.empty() ? "no column holds numbers"
                         : "no column holds a series; set kind to times if the rows are events");
  }

  std::size_t only_times() const {
    if (layout_.columns.size() == 1) return 0;
    std::vector<std::size_t> found = time_columns();
    // A column of row numbers is even, which times of events are not.
    std::erase_if(found, [&](std::size_t i) { return rank(i) == 3; });
    if (found.empty()) found = columns_where([&](std::size_t i) { return holds(i) == Holds::numbers && !is_axis(i); });
    if (found.size() == 1 || (found.size() > 1 && rank(found[0]) < rank(found[1]))) return found.front();
    refuse("it is not clear which column holds the times; choose one by name or number, with column or --column");
  }

  const Layout& layout_;
  const Request& request_;
  const Location& file_;
};

}  // namespace

Choice choose_columns(const Layout& layout, const Request& request, const Location& file) {
  return Chooser(layout, request, file).choose();
}

}  // namespace longtau::table

// Working days and hours are learnt from the rows: a weekday or a time of day that is hardly ever used is closed.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "longtau/fields.hpp"
#include "table/labels.hpp"
#include "table/timing.hpp"

namespace longtau::table {
namespace {

/// More working days than this without a value are a gap, unless such breaks come about every year.
constexpr std::int64_t longest_holiday = 2;
constexpr std::int64_t longest_yearly_holiday = 7;
/// The times of day are told apart to the minute.
constexpr std::int64_t most_slots = 1440;

/// The length of a day in the unit of the times, or 0. Numbers may count days, or fractions of a second from 1970.
double day_length(const Series& time, double usual) {
  if (time.dates) return 86400;
  for (const double ticks : {1.0, 1e3, 1e6, 1e9}) {
    const double seconds = (time.origin + time.values.front()) / ticks;
    if (seconds > 1e8 && seconds < 5e9) return 86400 * ticks;
  }
  // Spreadsheets count days from 1900, and hours or minutes as their fractions.
  const double first = time.origin + time.values.front(), in_an_hour = 1 / (24 * usual);
  const bool serial = first > 2e4 && first < 8e4 && std::abs(in_an_hour / std::round(in_an_hour) - 1) < 1e-3;
  return usual == 1 || serial ? 1 : 0;
}

/// The days of a week, or the slots of a day, and on how many days each had a value.
class Cycle {
 public:
  explicit Cycle(std::int64_t length) : days_(static_cast<std::size_t>(length)), last_(days_.size(), -1) {}

  void use(std::int64_t place, std::int64_t day) {
    if (std::exchange(last_[static_cast<std::size_t>(place)], day) != day) ++days_[static_cast<std::size_t>(place)];
  }

  /// Closes the places that are used less than half as often as the busiest, if some are hardly used at all and that
  /// is beyond chance: the cycle has come round often, or the other places are nearly full.
  void settle() {
    const std::int64_t most = std::ranges::max(days_);
    std::int64_t unused = 0, open = 0, uses = 0;
    for (const std::int64_t days : days_) {
      unused += 10 * days <= most ? 1 : 0;
      open += 2 * days >= most ? 1 : 0;
      uses += 2 * days >= most ? days : 0;
    }
    // A break of less than half an hour is no night.
    const bool closes = unused * 48 >= std::ssize(days_) && (most >= 20 || (most >= 3 && 10 * uses >= 8 * most * open));
    open_before_ = {0};
    for (const std::int64_t days : days_)
      open_before_.push_back(open_before_.back() + (!closes || 2 * days >= most ? 1 : 0));
  }

  std::int64_t open_before(std::int64_t place) const { return open_before_[static_cast<std::size_t>(place)]; }
  bool is_open(std::int64_t place) const { return open_before(place + 1) > open_before(place); }
  std::int64_t open() const { return open_before_.back(); }
  std::int64_t closed() const { return std::ssize(days_) - open(); }

 private:
  std::vector<std::int64_t> days_, last_, open_before_;
};

/// Time cut into numbered slots, a whole number to the day, with the rows at their middles.
class Calendar {
 public:
  Calendar(double first, double origin, double day, double usual)
      : slots_(std::clamp<std::int64_t>(static_cast<std::int64_t>(std::min(day / usual + 0.05, 1e6)), 1, most_slots)),
        width_(day / static_cast<double>(slots_)),
        start_(first -
               width_ * (0.5 + std::floor((first + origin - day * std::floor((first + origin) / day)) / width_))),
        hours_(slots_) {}

  std::int64_t slot(double time) const { return static_cast<std::int64_t>((time - start_) / width_); }
  double width() const { return width_; }
  bool daily() const { return slots_ == 1; }
  const Cycle& week() const { return week_; }
  const Cycle& hours() const { return hours_; }

  void use(std::int64_t slot) {
    week_.use(slot / slots_ % 7, slot / slots_);
    hours_.use(slot % slots_, slot / slots_);
  }

  /// Returns whether anything is closed. Fewer than four days a week are a way of sampling, not a working week.
  bool settle() {
    week_.settle();
    hours_.settle();
    return week_.closed() + hours_.closed() > 0 && week_.open() >= 4;
  }

  /// The open slots between those of two times.
  std::int64_t absent(double from, double to) const {
    return slot(to) > slot(from) + 1 ? open_before(slot(to)) - open_before(slot(from) + 1) : 0;
  }

 private:
  std::int64_t open_before(std::int64_t slot) const {
    const std::int64_t day = slot / slots_;
    return (day / 7 * week_.open() + week_.open_before(day % 7)) * hours_.open() +
           (week_.is_open(day % 7) ? hours_.open_before(slot % slots_) : 0);
  }

  std::int64_t slots_;
  double width_, start_;
  Cycle week_{7}, hours_;
};

/// In working days. Some markets close for a week at the new year.
std::int64_t longest_holiday_in(const Columns& columns, const Calendar& calendar, double years) {
  const std::vector<double>& times = columns.time.values;
  double breaks = 0;
  for (const Rows rows : series_in(columns)) {
    for (std::size_t i = rows.begin + 1; i < rows.end; ++i) {
      const std::int64_t days = calendar.absent(times[i - 1], times[i]) / calendar.hours().open();
      breaks += days > longest_holiday && days <= longest_yearly_holiday ? 1 : 0;
    }
  }
  return years >= 2 && breaks >= std::max(3.0, 0.7 * years) ? longest_yearly_holiday : longest_holiday;
}

std::string note_on(const Calendar& calendar, std::int64_t holidays) {
  if (calendar.daily()) {
    return fmt::format(
        "The rows skip {} day(s) of the week, so time is counted in working days: weekends are no gaps, nor are {} "
        "other "
        "day(s), absent or blank, which were taken as holidays.",
        calendar.week().closed(), holidays);
  }
  const auto open = static_cast<double>(calendar.hours().open());
  return fmt::format(
      "The rows keep {:.3g} hours of the day on {} days of the week, so time is counted in working hours: nights and "
      "weekends are no gaps, nor are {} holiday(s).",
      24 * open / (open + static_cast<double>(calendar.hours().closed())), calendar.week().open(), holidays);
}

}  // namespace

std::vector<double> keep_working_time(Columns& columns, double usual, bool complete) {
  std::vector<double>& times = columns.time.values;
  const double day = day_length(columns.time, usual);
  if (!(usual > 0 && usual < 1.02 * day) || columns.reading.ages) return {};
  const auto known = [&](std::size_t row) {
    return !std::isnan(columns.first.values[row]) ||
           (!columns.second.values.empty() && !std::isnan(columns.second.values[row]));
  };
  double first = infinity, last = -infinity, span = 0;
  for (const Rows rows : series_in(columns)) {
    first = std::min(first, times[rows.begin]);
    last = std::max(last, times[rows.end - 1]);
    span += times[rows.end - 1] - times[rows.begin] + usual;
  }
  std::size_t unknown = 0;
  for (std::size_t row = 0; !complete && row < times.size(); ++row) unknown += known(row) ? 0 : 1;
  if (static_cast<double>(times.size() - unknown) * usual > 0.98 * span || last - first < 2 * day ||
      !(last - first < 1e9 * day))
    return {};

  Calendar calendar(first, std::isnan(columns.time.origin) ? 0 : columns.time.origin, day, usual);
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (known(row)) calendar.use(calendar.slot(times[row]));
  }
  if (!calendar.settle()) return {};
  if (unknown > 0) columns = rows_of(columns, indices_where(times.size(), known));

  std::vector<double> real_times = times;
  const double unit = std::abs(usual / day - 1) < 0.02 ? day : usual;
  const std::int64_t longest = longest_holiday_in(columns, calendar, span / (365 * day));
  std::int64_t holidays = 0;
  for (const Rows rows : series_in(columns)) {
    double before = times[rows.begin], closed_time = 0;
    for (double& time : rows.of(times).subspan(1)) {
      const std::int64_t absent = calendar.absent(before, time),
                         between = calendar.slot(time) - calendar.slot(before) - 1;
      const double step = time - std::exchange(before, time);
      if (absent < between || step > 0.9 * day) {
        const std::int64_t days = absent / calendar.hours().open();
        const bool holiday = days <= longest;
        holidays += holiday ? days : 0;
        closed_time +=
            step - unit * (holiday ? 1 : 1 + std::round(static_cast<double>(absent) * calendar.width() / unit));
      }
      time -= closed_time;
    }
  }
  columns.notes.push_back(note_on(calendar, holidays));
  return real_times;
}

}  // namespace longtau::table

/// Dates and times of day, as seconds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace longtau::table {

/// How to read 01/02/2024.
enum class DayOrder { unknown, day_first, month_first };

/// Reads the cells of one column. The date library takes a microsecond a call, so its answers for the last day and
/// the last zone are kept. A time without a zone is taken as UTC.
class DateReader {
 public:
  explicit DateReader(DayOrder order) : order_(order) {}

  /// Seconds from the start of the first day that was read, which keeps the fractions that a count from 1970 loses.
  std::optional<double> date(std::string_view cell);
  /// Seconds from midnight, for a time of day such as 13:05:59.5 or 1:05 PM.
  std::optional<double> clock(std::string_view cell);

 private:
  struct Suffix {
    int half_day = -1;  // 0 for AM and 1 for PM
    int offset = 0;     // seconds east of Greenwich
  };
  static std::optional<Suffix> read_suffix(std::string_view text);
  std::optional<std::int64_t> read_day(std::string_view text);

  DayOrder order_;
  std::size_t format_ = 0;  // the last one that fitted
  std::optional<std::int64_t> origin_;
  std::string day_text_;
  std::optional<std::int64_t> day_;
  std::string suffix_text_;
  std::optional<Suffix> suffix_ = Suffix{};
};

/// If `numbers` are dates in digits alone, such as 19580329, 195803 or 19580329120000, turns them into seconds from
/// the first day and returns true. Throws InputError if all but a few of them are.
bool convert_compact_dates(std::span<double> numbers);

}  // namespace longtau::table

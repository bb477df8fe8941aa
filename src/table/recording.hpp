/// From columns to a series in time order, with its gaps in place.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "table/table.hpp"

namespace longtau::table {

/// What the first column measures.
enum class Content { samples, counts, intervals, event_times };

/// All that is known of a recording but its samples.
struct Facts {
  std::string source;  ///< such as "column 'co2'"
  std::uint64_t length = 0;
  std::uint64_t missing = 0;  ///< of the first series, absent rows included
  bool gaps = false;          ///< in either series
  bool integer = true;
  bool seconds = false;  ///< times came as dates
  double step = 0;       ///< of the time column, or 0
  double total = 0;      ///< of the intervals between events
  std::vector<std::string> notes;
};

struct Recording {
  Facts facts;
  /// NaN where missing. Times of events have become the intervals between them.
  std::vector<double> first;
  std::vector<double> second;
};

/// `missing` are the words of Request::missing; those that are numbers mark missing values here. Throws InputError,
/// naming `file`, for values or times that cannot be what `content` says.
Recording arrange(Columns columns, Content content, const std::vector<std::string>& missing, const std::string& file);

/// Where rows belong on an even grid of times.
struct Grid {
  struct Gap {
    std::size_t before_row;
    std::uint64_t length;
  };
  std::vector<Gap> gaps;
  std::uint64_t absent = 0;
  double step = 0;
};

/// `time` does not fall, and has at least two values. What was found and assumed is added to `notes`.
Grid find_grid(const Series& time, std::vector<std::string>& notes);

}  // namespace longtau::table

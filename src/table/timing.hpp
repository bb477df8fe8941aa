/// Puts rows in the order of time, and on an even grid where they have one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "table/table.hpp"

namespace longtau::table {

/// The rows of one series, among those of a group.
struct Rows {
  std::size_t begin = 0;
  std::size_t end = 0;

  template <class Values>
  auto of(Values& values) const {
    return std::span(values).subspan(begin, end - begin);
  }
};

/// The series of `columns`, whose rows are in the order of their group, if they have one.
std::vector<Rows> series_in(const Columns& columns);

/// Leaves each series with times that do not fall. Without times, Reading::ages reverses the rows.
/// Throws InputError where that would take a guess.
void order_rows(Columns& columns);

/// Turns the times of events into the intervals between them, and returns the first time.
double to_intervals(Columns& columns);

/// The mean of the steps near the median one; 0 if most rows repeat a time.
double usual_step(const Columns& columns);

/// If the rows keep working days or hours, takes the weekends, holidays and nights out of their times, and drops the
/// rows without a value, since a blank holiday is no more a gap than an absent one. Returns the real times of the
/// rows that are left, or nothing if there is no such calendar. `complete` says that no value is missing.
std::vector<double> keep_working_time(Columns& columns, double usual, bool complete);

/// Where rows belong on an even grid of times.
struct SampleGrid {
  struct Gap {
    std::size_t before_row;
    std::uint64_t length;
  };
  std::vector<Gap> gaps;
  std::uint64_t absent = 0;
  double step = 0;
  bool exact = true;  ///< the rows lie on it to 1% of a step
};

/// For rows in order. All series of a group share the step. What was found and assumed is added to the notes.
SampleGrid find_grid(Columns& columns, double usual);

}  // namespace longtau::table

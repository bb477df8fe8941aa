/// A result as text.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "longtau/result.hpp"

namespace longtau {

/// How a sweep stands. Expectations count once for each point that they apply to.
struct Shortfalls {
  std::size_t points = 0;
  std::size_t pending = 0;
  std::size_t failed = 0;  ///< points whose simulation or one of whose analyses failed
  std::size_t met = 0;
  std::size_t missed = 0;
  std::size_t agreeing = 0;  ///< of those with `check: false`
  std::size_t differing = 0;
};

Shortfalls outcome_of(const Result& result);

/// What a run ends with: the main scalars of at most `max_rows` points, the expectations, the notes and the failures.
std::string short_table(const Result& result, std::size_t max_rows = 40);
/// The same with every scalar of every point.
std::string full_table(const Result& result);

/// The datasets that have one value for each point.
std::vector<const Variable*> per_point(const Result& result);

struct Remark {
  std::string text;
  std::size_t first = 0;  ///< point
  std::size_t count = 0;
  bool exact = true;  ///< all have the same numbers
};

/// The different lines of a dataset of text, as they first appear. With `but_for_numbers`, lines that differ only in
/// their numbers count as one.
std::vector<Remark> remarks_in(const Variable& variable, bool but_for_numbers = false);

/// Such as "0.693 +/- 0.012": rounded to the second digit of the error, if that is positive.
std::string measurement_text(double value, double error);

/// Lines in which the cells of each column start at the same place.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

}  // namespace longtau

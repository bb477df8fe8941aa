/// One experiment on each of several series in memory, without a sweep's journal and copies.
#pragma once

#include <string>
#include <vector>

#include "engine/summary.hpp"
#include "longtau/result.hpp"
#include "python/watch.hpp"

namespace longtau::python {

/// The point that an experiment without a sweep stands for. Throws InputError.
PointSpec lone_spec(const Value& experiment);

/// What was found in one series. Laying it out as a Result takes longer than analysing a short series, and is seldom
/// asked for, so it waits until then.
class LoneResult {
 public:
  /// `point` is bound from `experiment`. Throws InputError if its one analysis cannot take the series.
  LoneResult(Value experiment, Point point, Watch& watch);

  /// Null with sliding windows.
  const Record* record() const;
  Result result() const;

 private:
  Value experiment_;
  Point point_;  ///< without all that refers to the samples
  PointSummary summary_;
};

/// How the `values` of an experiment are cut into series, and what these are called.
struct Rows {
  std::vector<std::size_t> lengths;
  std::string axis;
  std::vector<std::string> labels;  ///< if there are none, the rows are numbered from 0
};

/// Runs on all allowed cores. A row that the analysis cannot take fails alone, unless all do: that is an InputError.
Result analyse_rows(const Value& experiment, const Rows& rows, const Catalogue& catalogue, Watch& watch);

}  // namespace longtau::python

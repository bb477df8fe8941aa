/// Lays the summaries of points out as arrays over the sweep's axes.
#pragma once

#include <cstddef>

#include "engine/summary.hpp"
#include "experiment/experiment.hpp"
#include "longtau/result.hpp"

namespace longtau {

class ResultBuilder {
 public:
  explicit ResultBuilder(const Experiment& experiment);
  /// Points come in any order, which does not change the result. Those never added are NaN.
  void add(std::size_t index, const Point& point, const PointSummary& summary);
  /// All that has been added, with the expectations judged. More may be added afterwards.
  Result build() const;
};

}  // namespace longtau

/// Lays the summaries of points out as arrays over the sweep's axes.
#pragma once

#include <cstddef>
#include <memory>

#include "engine/summary.hpp"
#include "experiment/experiment.hpp"
#include "longtau/result.hpp"

namespace longtau {

/// Not for several threads at once.
class ResultBuilder {
 public:
  /// `experiment` must outlive the builder.
  explicit ResultBuilder(const Experiment& experiment);
  ~ResultBuilder();
  ResultBuilder(const ResultBuilder&) = delete;
  ResultBuilder& operator=(const ResultBuilder&) = delete;

  /// Points come once each and in any order, which does not change the result. Those never added are NaN. Of `point`
  /// only `type` and `numbers` are read. Throws InputError if two quantities would have the same name.
  void add(std::size_t index, const Point& point, const PointSummary& summary);
  /// All that has been added, with the expectations judged. More may be added afterwards. The root attributes describe
  /// the experiment and the release; those of the run (`created`, `command`, `instruction_set`) are the caller's to
  /// add.
  Result build() const;

 private:
  void add_cell(std::size_t index, const Point& point, const PointSummary& summary,
                const std::vector<AnalysisSummary>& analyses);

  struct State;
  std::unique_ptr<State> state_;
};

/// Adds `fit_rank` if several points were fitted to the same data: by Akaike's criterion where they matched the same
/// statistics, and otherwise by their p-values.
void rank_fits(Result& result);

}  // namespace longtau

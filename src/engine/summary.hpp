/// From the replicas of a point to its results.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/job.hpp"

namespace longtau {

struct AnalysisSummary {
  std::string name;
  std::string type;
  std::string channel;
  Record record;
  /// Why there is no record; empty on success.
  std::string failure;
};

struct PointSummary {
  std::uint64_t steps = 0;
  std::uint64_t replicas = 0;
  /// Stored as `/model_<name>`.
  Record model;
  std::vector<AnalysisSummary> analyses;
  /// Why the simulation failed, in which case there is nothing else.
  std::string failure;
};

/// `replicas` are all those of the point, in order. This is a pure function, safe to call from any thread.
PointSummary summarise_point(const Point& point, std::vector<ReplicaResult> replicas);

}  // namespace longtau

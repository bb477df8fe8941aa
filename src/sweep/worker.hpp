/// Carries out orders, on one thread.
#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "sweep/messages.hpp"

namespace longtau {

class Worker {
 public:
  /// Once `stop` is set, a job saves a checkpoint and ends. `catalogue` and `stop` must outlive the worker.
  Worker(const Catalogue& catalogue, CrewSettings settings, const std::atomic<bool>& stop,
         std::function<void(Report)> report);

  /// Ends with a report that is marked `last`, whatever happens.
  void carry_out(Order order);

 private:
  const Point& point_of(const Order& order);
  /// Nothing if it was stopped or the model failed; the last report has then been made.
  std::optional<std::string> simulate(const Order& order, const Point& whole);

  const Catalogue& catalogue_;
  CrewSettings settings_;
  const std::atomic<bool>& stop_;
  std::function<void(Report)> report_;
  /// Binding can be costly, and the jobs of one point tend to follow each other.
  std::optional<Point> point_;
  std::uint64_t point_index_ = 0;
};

}  // namespace longtau

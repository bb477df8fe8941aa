#include "python/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "engine/reader.hpp"

namespace longtau::python {
namespace {

/// Less work than this is not worth a thread.
constexpr double least_job_seconds = 2e-3;

Samples allocate(std::size_t replicas, std::size_t length) {
  const double bytes = sizeof(double) * static_cast<double>(replicas) * static_cast<double>(length);
  if (bytes > memory_limit()) {
    throw InputError(
        fmt::format("{} replicas of {} samples need {} of memory, and there are {}; run() analyses them "
                    "without keeping them",
                    replicas, length, bytes_text(bytes), bytes_text(memory_limit())));
  }
  return {{new double[replicas * length], std::default_delete<double[]>()}, replicas, length};
}

void put(std::span<const double> series, std::uint64_t replica, const Samples& table) {
  double* row = table.numbers.get() + replica * table.length;
  std::fill(std::ranges::copy(series.first(std::min(series.size(), table.length)), row).out, row + table.length,
            not_a_number);
}

void read_all(const Point& point, Watch& watch, const SeriesVisitor& visit) {
  const PointCost cost = cost_of(point);
  const auto lanes = static_cast<double>(cost.lanes);
  const auto per_job = static_cast<std::uint64_t>(lanes * std::ceil(least_job_seconds / (lanes * cost.seconds)));
  const std::size_t jobs = (point.replicas + per_job - 1) / per_job;
  parallel_for(jobs, [&](std::size_t job) {
    double counted = 0;
    const auto count_up_to = [&](double progress) {
      watch.throw_if_stopped();
      watch.fraction += (progress - counted) / static_cast<double>(jobs);
      counted = progress;
    };
    read_replicas(point, job * per_job, std::min(per_job, point.replicas - job * per_job), visit,
                  [&](const Job& running) { count_up_to(running.progress()); });
    count_up_to(1);
  });
}

}  // namespace

Samples samples_of(const Point& point, Watch& watch) {
  const Channel& channel = point.analyses.front().input.channel;
  if (channel.exact_length) {
    Samples table = allocate(point.replicas, channel.length);
    read_all(point, watch, [&](std::uint64_t replica, std::span<const double> series) { put(series, replica, table); });
    return table;
  }
  std::vector<std::vector<double>> all(point.replicas);
  read_all(point, watch, [&](std::uint64_t replica, std::span<const double> series) {
    all[replica].assign(series.begin(), series.end());
  });
  Samples table = allocate(all.size(), std::ranges::max_element(all, {}, &std::vector<double>::size)->size());
  for (std::size_t replica = 0; replica < all.size(); ++replica) put(std::exchange(all[replica], {}), replica, table);
  return table;
}

}  // namespace longtau::python

/// Runs some replicas of one point. Threads, MPI ranks and library calls all come through here.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/point.hpp"

namespace longtau {

/// What one analysis keeps of one replica.
struct ReplicaSums {
  /// Consecutive blocks of replica 0, which give the errors when it is alone; a single part for the others.
  std::vector<Sums> parts;
  /// Why the analysis could not take this replica; the other analyses are unaffected.
  std::string failure;

  void archive(Archive& a) { a(parts, failure); }
};

/// A finished replica. Its bits depend on the point's key, its index and the instruction set, and on nothing else:
/// not on the replicas or analyses that shared its job, nor on checkpoints.
struct ReplicaResult {
  std::uint64_t replica = 0;
  std::uint64_t steps = 0;
  std::vector<double> tallies;
  std::vector<ReplicaSums> analyses;  ///< in the order of Point::analyses

  void archive(Archive& a) { a(replica, steps, tallies, analyses); }
};

class Job {
 public:
  /// Runs replicas `first` to `first + count - 1`. `point` must outlive the job.
  Job(const Point& point, std::uint64_t first, std::uint64_t count);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Advances by one block, which as a rule takes well under a millisecond; false once all is done. Throws Failure
  /// when the model fails, which fails the whole point.
  bool advance();
  /// Hands over the replicas that have finished since the last call, in any order.
  std::vector<ReplicaResult> collect();
  /// The share of the work that is done, from 0 to 1.
  double progress() const;
  /// Saves the job between two calls of advance(), or restores it into a new job made with the same arguments.
  /// Results that were not collected are saved with it.
  void archive(Archive& archive);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Runs a job to its end, and returns the replicas in order.
std::vector<ReplicaResult> run_job(const Point& point, std::uint64_t first, std::uint64_t count);

/// The instruction set that the kernels use on this processor, such as "AVX2".
std::string instruction_set();

}  // namespace longtau

/// One analysis attached to one replica.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/job.hpp"

namespace longtau {

/// Feeds an accumulator, keeps its failure from the other analyses, and cuts replica 0 into blocks.
class Tap {
 public:
  Tap(const BoundAnalysis& bound, std::uint64_t replica);

  /// NaN marks a missing sample, if the channel has gaps.
  void push(std::span<const double> samples);
  void push_partner(std::span<const double> samples);
  /// A WholeSeries analysis is given its samples here, and all others have had them.
  ReplicaSums finish(std::span<const double> whole, std::span<const double> whole_partner);
  void archive(Archive& a);

 private:
  template <class Action>
  void guarded(Action action);
  void feed(std::span<const double> samples);
  void cut();

  const BoundAnalysis* bound_;
  bool reads_;  ///< this replica
  std::unique_ptr<Accumulator> accumulator_;
  std::uint64_t block_size_;
  std::uint64_t filled_ = 0;
  ReplicaSums sums_;
};

}  // namespace longtau

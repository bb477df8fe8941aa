/// The channels of a model, and the stages that derive them from its samples.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "longtau/analysis.hpp"

namespace longtau {

/// The model's own samples, the channel derived from them, and the same two for a second series. Counts have no
/// derived channel.
std::vector<Channel> channels_of(const Shape& shape);

std::string default_channel(const Shape& shape, Reads reads);

/// Calls `known(run)` for each unbroken run of `samples`, and `missing(count)` for each run of NaN.
void split_at_gaps(std::span<const double> samples, const std::function<void(std::span<const double>)>& known,
                   const std::function<void(std::size_t)>& missing);

/// Turns one series of one replica into its derived channel, a block at a time.
class Deriver {
 public:
  using Sink = std::function<void(std::span<const double>)>;

  explicit Deriver(const Shape& shape);

  /// Gives `sink` what follows from `samples`, with NaN for what is unknown. Returns how many of the samples belong
  /// to the replica, which is all of them unless its last window has closed.
  std::size_t push(std::span<const double> samples, const Sink& sink);
  std::uint64_t windows() const { return windows_; }
  void archive(Archive& a) { a(started_, last_, events_, windows_); }

 private:
  std::size_t count_events(std::span<const double> intervals, const Sink& sink);
  std::uint64_t windows_left() const;

  const Shape* shape_;
  bool started_ = false;
  double last_ = 0;    ///< the last value, or the time of the last event within its window
  double events_ = 0;  ///< in the open window
  std::uint64_t windows_ = 0;
};

}  // namespace longtau

/// What an analysis must provide. See Catalogue::add_analysis.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "longtau/archive.hpp"
#include "longtau/model.hpp"
#include "longtau/record.hpp"

namespace longtau {

/// The stream that an analysis reads. It does not say whether the samples are simulated or measured.
struct Channel {
  std::string name = "values";  ///< values, increments, counts or intervals
  std::uint64_t length = 0;     ///< samples in a replica, missing ones included
  bool exact_length = true;     ///< false when `length` is only a guess
  double dt = 1;                ///< time between samples
  bool integer = false;
  bool gaps = false;
  bool of_walk = false;  ///< the values or the increments of a walk
  Truth truth;
};

/// The channel that an analysis reads unless told otherwise.
enum class Reads {
  first,  ///< the model's first channel
  noise,  ///< the increments of a walk, else the first channel
};

/// What is kept of a replica, or of a block of one. Sums on the same `grid` merge by adding their `values`.
struct Sums {
  std::vector<double> grid;
  std::vector<double> values;

  bool empty() const { return grid.empty() && values.empty(); }
  void archive(Archive& a) { a(grid, values); }
};

/// Takes one replica's samples, in order and in pieces of any size.
class Accumulator {
 public:
  virtual ~Accumulator() = default;
  /// The next samples; all are finite.
  virtual void push(std::span<const double> samples) = 0;
  /// The next `missing` samples are unknown. Nothing may be computed across them in silence.
  virtual void gap(std::uint64_t missing) = 0;
  /// The next samples of Analysis::partner(), with NaN where they are missing.
  virtual void push_partner(std::span<const double> /*samples*/) {}
  /// No more samples will come; take() follows. May throw Failure.
  virtual void finish() {}
  /// Hands over the sums gathered since the last call, or empty ones. Unfinished windows stay inside.
  virtual Sums take() = 0;
  /// Lists all that changes with the samples, so that a long job can be checkpointed.
  virtual void archive(Archive& archive) = 0;
};

/// An analysis with its parameters and its channel fixed. It is shared between threads.
class Analysis {
 public:
  virtual ~Analysis() = default;
  virtual std::unique_ptr<Accumulator> start() const = 0;

  /// Puts all `parts` on one grid. Needed only where the grid follows the data.
  virtual void align(std::span<Sums> /*parts*/) const {}
  /// Turns sums into curves and fits; sums on the same grid must give quantities of the same sizes. Throws Failure,
  /// naming the cause, where the series cannot give the estimate.
  virtual Record estimate(const Sums& sums) const = 0;
  /// The result with its errors. `parts` are the replicas, or the blocks of a lone replica. The default estimates
  /// from their total, and gives a jackknife error to every quantity that is not exact and has none yet.
  virtual Record summarise(std::vector<Sums> parts) const;

  /// A second channel to read, or nothing.
  virtual std::string partner() const { return {}; }
  /// True if only replica 0 is to be read, in one part.
  virtual bool first_replica_only() const { return false; }
  virtual Cost cost() const { return {}; }
};

/// A base for analyses that need a whole replica in memory. Each replica gives one part.
class WholeSeries : public Analysis {
 public:
  explicit WholeSeries(Channel channel) : channel_(std::move(channel)) {}
  /// Both series hold NaN where a sample is missing; `partner` is empty unless one was asked for.
  virtual Sums analyse(std::span<const double> samples, std::span<const double> partner) const = 0;

  /// Null: the engine keeps one copy of the series for all such analyses.
  std::unique_ptr<Accumulator> start() const final;
  /// Counts the stored series only; override it if analyse() needs much more.
  Cost cost() const override;
  const Channel& channel() const { return channel_; }

 private:
  Channel channel_;
};

/// The aligned total of `parts`, added in order.
Sums merge(const Analysis& analysis, std::vector<Sums> parts);

}  // namespace longtau

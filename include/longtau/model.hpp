/// What a model must provide. See Catalogue::add_model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "longtau/archive.hpp"
#include "longtau/record.hpp"
#include "longtau/rng.hpp"

namespace longtau {

/// What a model's samples are. The other channels are derived from them.
enum class Kind {
  series,     ///< `values` of a noise; `increments` are derived
  walk,       ///< `values` of a walk; `increments` are derived, and the scaling analyses read those
  steps,      ///< `increments` of a walk; `values` are their running sum
  intervals,  ///< `intervals` between events; `counts` in windows of `dt` are derived
  counts,     ///< `counts` of events in windows of `dt`
};

/// Functions that are known exactly, by the name of the curve that estimates them, such as "drift".
using Truth = std::map<std::string, std::function<double(double)>>;

/// Everything that is known of a model's series before it is made.
struct Shape {
  Kind kind = Kind::series;
  /// Samples in a replica. When `windows` ends the replica, a guess.
  std::uint64_t length = 0;
  /// For intervals: the windows in a replica. It is exact if `ends_by_windows`, and a guess otherwise.
  std::uint64_t windows = 0;
  bool ends_by_windows = false;
  /// Samples that are made and dropped before the replica proper; windows, if `ends_by_windows`.
  std::uint64_t burn_in = 0;
  /// For intervals: an event at time 0 opens the first interval, and is counted in the first window.
  bool opens_with_event = false;
  /// For intervals: analyses read `intervals`, not `counts`, unless told otherwise.
  bool intervals_first = false;
  /// Time between samples, or the length of a window.
  double dt = 1;
  /// Samples are whole numbers.
  bool integer = false;
  /// NaN samples stand for missing values. Without this, a sample that is not finite fails the point.
  bool gaps = false;
  /// The model itself makes sure that its samples are finite, so they need no check.
  bool checked = false;
  /// A second series runs beside the first; its channels end in "_2".
  bool paired = false;
  /// All replicas would be the same, as for measured data, so only one is run.
  bool single = false;
  Truth truth;
  /// A sentence that the user should see before spending time on the run. It is kept among the model's notes too.
  std::string caution;
};

/// A rough price, for ordering jobs and for refusing those that cannot fit in memory.
struct Cost {
  double nanoseconds = 5;  ///< for each sample
  double bytes = 0;        ///< for each replica in flight
};

/// One replica in the making.
class Path {
 public:
  virtual ~Path() = default;
  /// Writes the next samples. Throws Failure, naming the step and the value, if the path cannot go on.
  virtual void fill(std::span<double> samples) = 0;
  /// For a paired shape: writes the second series at the places of the last fill().
  virtual void fill_second(std::span<double> /*samples*/) {}
  /// Counters such as hits on a wall, which are added up over replicas and given to Model::summarise.
  virtual std::vector<double> tallies() const { return {}; }
  /// Lists all that changes as the path advances, so that a long job can be checkpointed.
  virtual void archive(Archive& archive) = 0;
};

/// A model with its parameters fixed. It is shared between threads, so all that changes lives in its paths.
class Model {
 public:
  /// Samples asked for at once, except at the end of a replica.
  static constexpr std::size_t block = 1024;

  virtual ~Model() = default;
  virtual Shape shape() const = 0;
  /// Begins the replica whose random stream is `rng`.
  virtual std::unique_ptr<Path> start(Rng rng) const = 0;

  /// How many paths are best advanced together.
  virtual std::size_t lanes() const { return 1; }
  /// Writes `count` samples of path i to `rows[i]`, which has room for a whole block. A path's samples must not
  /// depend on its neighbours.
  virtual void fill(std::span<Path* const> paths, std::span<double* const> rows, std::size_t count) const;

  virtual Cost cost() const { return {}; }
  /// What the samples depend on besides the parameters, such as a hash of a file's content.
  virtual std::string fingerprint() const { return {}; }
  /// Quantities stored as `/model_<name>`, from the steps taken and the tallies of all replicas.
  virtual Record summarise(std::uint64_t /*steps*/, std::span<const double> /*tallies*/) const { return {}; }
};

}  // namespace longtau

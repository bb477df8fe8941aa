/// What the master and its workers say to each other. Threads pass these as they are, and ranks as bytes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/summary.hpp"

namespace longtau {

/// Simulate some replicas of a point, summarise the point, or do one after the other.
struct JobRequest {
  std::uint64_t id = 0;
  std::uint64_t point = 0;  ///< its index in the experiment
  std::uint64_t key = 0;    ///< that `spec` must have on the worker too
  PointSpec spec;
  std::uint64_t first = 0;
  std::uint64_t count = 0;  ///< 0 to summarise only
  std::vector<std::uint64_t> analyses;
  std::string checkpoint;  ///< an entry to go on from
  bool summarise = false;
  std::vector<std::string> stored;  ///< the point's other entries, if `summarise`
  double seconds = 0;               ///< estimated
  double bytes = 0;                 ///< estimated

  void archive(Archive& a) {
    a(id, point, key, spec, first, count, analyses, checkpoint, summarise, stored, seconds, bytes);
  }
};

struct JobReport {
  enum class Kind : std::uint8_t {
    running,  ///< with `share`, and perhaps a checkpoint as `entry`; the last report of a request that was stopped
    sums,     ///< in `entry`
    failure,  ///< the model failed for one of the replicas, as `entry` says
    summary,  ///< with `type` and `numbers`
    error,    ///< the worker could not do the request, as `entry` says in words
  };

  std::uint64_t id = 0;  ///< of the request
  Kind kind = Kind::running;
  bool last = false;  ///< the worker is done with the request
  double share = 0;
  std::string entry;
  PointSummary summary;
  std::string type;                       ///< Point::type
  std::map<std::string, double> numbers;  ///< Point::numbers

  void archive(Archive& a);
};

struct WorkerSettings {
  std::uint64_t threads = 1;
  double report_every = 0.25;
  double checkpoint_every = infinity;
  /// Checkpoints are also this far apart for each of their bytes, so that all workers together do not swamp the disk.
  double checkpoint_seconds_per_byte = 0;
};

/// From the master to a rank.
struct RequestBatch {
  WorkerSettings settings;
  bool stop = false;
  std::vector<JobRequest> requests;

  void archive(Archive& a) { a(settings, stop, requests); }
};

/// From a rank to the master.
struct ReportBatch {
  bool signalled = false;  ///< this rank was told to stop
  std::vector<JobReport> reports;

  void archive(Archive& a) { a(signalled, reports); }
};

template <class... Parts>
std::string encode(Parts&... parts) {
  Archive archive;
  archive(parts...);
  return std::move(archive.bytes());
}

template <class Message>
Message decode(std::string_view bytes) {
  Message message;
  Archive archive(bytes);
  archive(message);
  return message;
}

}  // namespace longtau

/// Runs an experiment into a result file, computing only what that file and its journal do not hold yet.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "longtau/result.hpp"
#include "sweep/link.hpp"

namespace longtau {

/// Where a run stands. Jobs and replicas are those of this run alone; points include the ones finished before.
struct Progress {
  std::uint64_t points = 0;
  std::uint64_t points_done = 0;  ///< failed ones included
  std::uint64_t points_failed = 0;
  std::uint64_t jobs = 0;
  std::uint64_t jobs_done = 0;
  std::uint64_t jobs_stored = 0;   ///< by earlier runs
  std::uint64_t jobs_resumed = 0;  ///< of `jobs`, those that go on from a checkpoint
  std::uint64_t replicas = 0;      ///< that `jobs` simulate
  std::uint64_t workers = 0;
  double fraction = 0;  ///< of the whole experiment's estimated cost
  double seconds = 0;
  double seconds_left = not_a_number;
};

struct SweepOptions {
  /// In each process. 0 means one for each of `cores`, as far as the memory allows.
  std::size_t threads = 0;
  /// That each process was granted. 0 means all that are allowed.
  std::size_t cores = 0;
  /// Seconds after which the run saves and stops.
  double time_limit = infinity;
  /// Compute everything afresh. An existing result stays until the new one is whole.
  bool overwrite = false;
  /// Other results, whose jobs are taken over wherever they apply.
  std::vector<std::string> from;
  /// For a run that starts afresh and never grows a result: what it is about, such as a file and a column. It replaces
  /// earlier work unasked only if that has the same subject, and the subject is not empty.
  std::optional<std::string> subject;
  /// The run before this one may have died with its node, so its lock is waited for wherever it seems to be.
  bool requeued = false;
  /// Least seconds between checkpoints of a job, and between snapshots of the result. Large ones are made less often.
  double checkpoint_every = 10;
  double snapshot_every = 10;
  /// Recorded in the result.
  std::string command;
  /// Set it, from any thread or a signal handler, to save and stop.
  const std::atomic<bool>* stop = nullptr;
  /// To other ranks, which call serve_sweep().
  Link* link = nullptr;
  /// Called on the caller's thread: once the work is planned, and then about ten times a second.
  std::function<void(const Progress&)> on_progress;
  /// Called on the caller's thread with a sentence, such as that a point failed or that damaged work is done again.
  std::function<void(const std::string&)> on_warning;
};

struct SweepOutcome {
  /// Points that are unfinished or failed are NaN.
  Result result;
  Progress progress;
  /// The run ended early, and the same call carries on.
  bool stopped = false;
};

/// With an empty `output` nothing is written. Throws InputError before any job starts: for a bad experiment, an output
/// that is foreign or in use, or an edit that would drop stored results. Throws Failure when a write or a worker fails;
/// what was committed before is kept.
SweepOutcome run_sweep(const ExperimentSource& source, const Catalogue& catalogue, const std::string& output,
                       const SweepOptions& options = {});

/// Whether `output` and its journal hold nothing, or only the work of runs with this SweepOptions::subject.
bool may_redo(const std::string& output, const std::string& subject);

/// The part of every rank but 0. Returns when rank 0 closes its link.
void serve_sweep(Link& link, const Catalogue& catalogue, const std::atomic<bool>* stop = nullptr);

/// The result at `output`, brought up to date from its journal if the sweep is running or was stopped. A run that
/// grows it shows only once it has caught up with every point that the file holds.
Result current_result(const std::string& output, const Catalogue& catalogue,
                      const std::function<void(const std::string&)>& on_warning = {});

struct SweepStatus {
  enum class State { running, stopped, finished };
  State state = State::finished;
  /// The process that is running it.
  std::string holder;
  /// Of the latest run. Without a journal, only the points and the fraction are known.
  Progress progress;
};

/// Throws InputError if there is no sweep at `output`.
SweepStatus sweep_status(const std::string& output, const Catalogue& catalogue);

}  // namespace longtau

#include "sweep/worker.hpp"

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "journal/database.hpp"
#include "longtau/version.hpp"
#include "sweep/entry.hpp"
#include "sweep/stopwatch.hpp"

namespace longtau {
namespace {

constexpr const char* not_the_same_point =
    "it is not what it was when the run was planned; a data file has changed, or the ranks see different files or run "
    "different versions of longtau";

/// `whole` with just the analyses that `keys` name, in that order.
Point narrowed(Point whole, const std::vector<std::uint64_t>& keys) {
  whole.analyses = mapped(keys, [&](std::uint64_t key) {
    const auto analysis = std::ranges::find(whole.analyses, key, &BoundAnalysis::key);
    if (analysis == whole.analyses.end()) throw Failure(not_the_same_point);
    return *analysis;
  });
  return whole;
}

/// A job, and the entries that can be made of it.
class RunningJob {
 public:
  RunningJob(const JobRequest& request, const Point& whole)
      : point_(narrowed(whole, request.analyses)),
        head_{.point = request.key, .first = request.first, .count = request.count, .analyses = request.analyses} {
    head_.instruction_set = instruction_set();
  }

  /// A checkpoint that this release cannot use costs time, but does no harm: the job starts again.
  Job& start(const std::string& checkpoint) {
    job_ = std::make_unique<Job>(point_, head_.first, head_.count);
    if (checkpoint.empty()) return *job_;
    Archive archive(checkpoint);
    EntryHead saved;
    Identities identities;
    std::string release;
    archive(saved, identities, release);
    if (release != version) return *job_;
    try {
      job_->archive(archive);
    } catch (const Failure&) {
      return start({});
    }
    earlier_seconds_ = saved.seconds;
    const bool moved = !("+" + saved.instruction_set).ends_with("+" + head_.instruction_set);
    head_.instruction_set = saved.instruction_set + (moved ? "+" + head_.instruction_set : "");
    return *job_;
  }

  template <class... Body>
  std::string entry(EntryHead::Kind kind, Body&... body) {
    head_.kind = kind;
    head_.share = kind == EntryHead::Kind::checkpoint ? job_->progress() : 1;
    head_.seconds = earlier_seconds_ + clock_.seconds();
    Identities identities = Identities::of(point_);
    return encode(head_, identities, body...);
  }

  /// Empty if it is too large for the journal.
  std::string checkpoint() {
    std::string release = version;
    std::string bytes = entry(EntryHead::Kind::checkpoint, release, *job_);
    if (bytes.size() > Database::largest_entry) return {};
    return bytes;
  }

 private:
  Stopwatch clock_;
  Point point_;
  EntryHead head_;
  double earlier_seconds_ = 0;
  std::unique_ptr<Job> job_;
};

}  // namespace

Worker::Worker(const Catalogue& catalogue, WorkerSettings settings, const std::atomic<bool>& stop,
               std::function<void(JobReport)> report)
    : catalogue_(catalogue), settings_(settings), stop_(stop), report_(std::move(report)) {}

const Point& Worker::point_of(const JobRequest& request) {
  if (!point_ || point_index_ != request.point) {
    point_.reset();
    point_ = bind_point(request.spec, catalogue_);
    point_index_ = request.point;
  }
  if (point_->key != request.key) throw Failure(not_the_same_point);
  return *point_;
}

std::optional<std::string> Worker::simulate(const JobRequest& request, const Point& whole) {
  RunningJob run(request, whole);
  const bool can_save = std::isfinite(settings_.checkpoint_every) && request.bytes < 2.0 * Database::largest_entry;
  const auto pause_after = [&](double bytes) {
    return std::max(settings_.checkpoint_every, bytes * settings_.checkpoint_seconds_per_byte);
  };
  JobSums replicas;
  try {
    Job& job = run.start(request.checkpoint);
    const Stopwatch clock;
    double next_report = settings_.report_every;
    double next_checkpoint = pause_after(request.bytes);
    while (job.advance()) {
      const double now = clock.seconds();
      const bool stopping = stop_.load(std::memory_order_relaxed);
      if (!stopping && now < next_report && now < next_checkpoint) continue;
      JobReport report{.id = request.id, .last = stopping, .share = job.progress()};
      if (stopping || now >= next_checkpoint) {
        if (can_save) report.entry = run.checkpoint();
        next_checkpoint =
            report.entry.empty() ? infinity : clock.seconds() + pause_after(static_cast<double>(report.entry.size()));
      }
      next_report = now + settings_.report_every;
      report_(std::move(report));
      if (stopping) return {};
    }
    replicas = job.collect();
  } catch (const Failure& failure) {
    std::string message = failure.what();
    report_({.id = request.id,
             .kind = JobReport::Kind::failure,
             .last = true,
             .entry = run.entry(EntryHead::Kind::failure, message)});
    return {};
  }
  return run.entry(EntryHead::Kind::sums, replicas);
}

void Worker::execute(JobRequest request) {
  if (stop_) return report_({.id = request.id, .last = true});
  try {
    const Point& point = point_of(request);
    if (request.count > 0) {
      std::optional<std::string> sums = simulate(request, point);
      if (!sums) return;
      if (request.summarise) request.stored.push_back(*sums);
      report_({.id = request.id, .kind = JobReport::Kind::sums, .last = !request.summarise, .entry = std::move(*sums)});
      if (!request.summarise) return;
    }
    report_({.id = request.id,
             .kind = JobReport::Kind::summary,
             .last = true,
             .summary = summarise_entries(point, std::move(request.stored)),
             .type = point.type,
             .numbers = point.numbers});
  } catch (const std::bad_alloc&) {
    report_({.id = request.id, .kind = JobReport::Kind::error, .last = true, .entry = "out of memory"});
  } catch (const std::exception& error) {
    report_({.id = request.id, .kind = JobReport::Kind::error, .last = true, .entry = error.what()});
  }
}

}  // namespace longtau

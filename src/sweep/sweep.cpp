#include "sweep/sweep.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <bit>
#include <future>
#include <utility>

#include "core/memory.hpp"
#include "core/replace.hpp"
#include "engine/job.hpp"
#include "journal/lock.hpp"
#include "sweep/dispatcher.hpp"
#include "sweep/reopen.hpp"

namespace longtau {
namespace {

constexpr double progress_every = 0.1;
/// While no job ends, the journal's note of the progress is renewed this often.
constexpr double note_every = 2;
/// All workers together write checkpoints no faster than this.
constexpr double checkpoint_bytes_per_second = 20e6;
/// Snapshots take no more than one part in this many of the master's time.
constexpr double snapshot_time_ratio = 30;
constexpr double longest_catching_up = 10;
/// NFSv4 keeps the lock of a lost node for 90 s by default, and as long again after its server restarts.
constexpr double longest_lock_wait = 200;
constexpr std::size_t most_failures_told = 10;

/// A bad output is reported along with the experiment's own problems.
std::unique_ptr<KeyedExperiment> check_input(const ExperimentSource& source, const Catalogue& catalogue,
                                             const std::string& output, std::vector<std::string> inputs) {
  std::vector<Problem> problems;
  std::unique_ptr<KeyedExperiment> keyed;
  try {
    keyed = std::make_unique<KeyedExperiment>(source, catalogue);
  } catch (const InputError& error) {
    problems = error.problems();
  }
  try {
    inputs.push_back(source.path);
    if (keyed) inputs.insert(inputs.end(), keyed->files.begin(), keyed->files.end());
    if (!output.empty()) check_sweep_output(output, std::move(inputs));
  } catch (const InputError& error) {
    problems.insert(problems.end(), error.problems().begin(), error.problems().end());
  }
  try {
    instruction_set();
  } catch (const std::invalid_argument& error) {
    problems.push_back({{}, error.what()});
  }
  if (!problems.empty()) throw InputError(problems);
  return keyed;
}

/// As many threads as asked for, or else as the cores and the memory allow.
std::size_t threads_for(const std::vector<Work>& work, const SweepOptions& options) {
  if (options.threads > 0) return options.threads;
  const auto cores = static_cast<double>(options.cores > 0 ? options.cores : allowed_cores());
  double bytes = 1;
  for (const Work& some : work) bytes = std::max(bytes, some.bytes());
  return static_cast<std::size_t>(std::clamp(0.8 * memory_limit() / bytes, 1.0, cores));
}

bool same_variable(const Variable& a, const Variable& b) {
  if (std::tie(a.name, a.dims, a.shape, a.attributes) != std::tie(b.name, b.dims, b.shape, b.attributes)) return false;
  const auto* left = std::get_if<std::vector<double>>(&a.data);
  const auto* right = std::get_if<std::vector<double>>(&b.data);
  if (!left || !right) return a.data == b.data;
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  return std::ranges::equal(*left, *right, {}, bits, bits);
}

/// Whether `old` already says all that `built` does.
bool says_the_same(const Result& old, const Result& built) {
  const auto held = [&](const Variable& variable) {
    const Variable* twin = old.find(variable.name);
    return twin && same_variable(*twin, variable);
  };
  const auto without_provenance = [](std::map<std::string, std::string> attributes) {
    for (const char* key : {"created", "command", "instruction_set", "experiment_file", "subject"})
      attributes.erase(key);
    return attributes;
  };
  return without_provenance(old.attributes) == without_provenance(built.attributes) &&
         old.variables.size() == built.variables.size() && std::ranges::all_of(built.variables, held);
}

/// One run, from taking the lock to publishing.
class Sweep {
 public:
  Sweep(const ExperimentSource& source, const Catalogue& catalogue, const std::string& output,
        const SweepOptions& options)
      : catalogue_(catalogue),
        options_(options),
        output_(link_target(output)),
        keyed_(check_input(source, catalogue, output_, options.from)) {
    std::vector<std::unique_ptr<Store>> sources;
    std::ranges::transform(options.from, std::back_inserter(sources), open_source);
    if (!output_.empty()) lock();
    Reopened reopened = reopen(output_, *keyed_, catalogue, options);
    store_ = std::move(reopened.store);
    manifest_ = std::move(reopened.manifest);
    if (store_->damaged()) warn(journal_path(output_) + " was damaged; what is lost of it will be computed again");
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (!take_jobs(*sources[i], *keyed_, *store_)) warn(options.from[i] + " holds no job of this experiment");
    }
    RemainingWork remaining = find_remaining_work(*keyed_, *store_);
    points_published_ = std::count(remaining.published.begin(), remaining.published.end(), true);
    threads_ = threads_for(remaining.work, options);
    if (options.link) options.link->claim_cores(threads_);
    workers_ = threads_ * (options.link ? options.link->size() : 1);
    std::vector<Work> jobs = plan_jobs(std::move(remaining.work), workers_).jobs;
    master_ = std::make_unique<Master>(*keyed_, *store_, std::move(remaining), std::move(jobs));
    master_->on_failure = [this](const std::string& message) {
      if (++failures_ <= most_failures_told) warn(message);
    };
    if (master_->simulating() && !keyed_->experiment.caution().empty()) warn(keyed_->experiment.caution());
    first_fraction_ = master_->progress().fraction;
  }

  SweepOutcome run() {
    work();
    if (snapshot_.valid()) snapshot_.get();
    // What the workers have freed lies in their own arenas, where it would add to the peak that the result makes.
    malloc_trim(0);
    const Progress last = progress();
    const bool stopped = last.points_done < last.points || !master_->caught_up();
    Result result = master_->result();
    if (stopped) {
      store_->note(last);
      store_->flush();
      stamp(result);
      if (worth_a_snapshot(last)) store_->publish(result, keyed_->cell_keys(), last);
      if (!master_->error().empty()) throw Failure(master_->error());
      return {std::move(result), progress(), true};
    }
    std::optional<Result> old;
    if (store_->all_published()) old = read_result(output_);
    if (old && says_the_same(*old, result)) {
      result = std::move(*old);
    } else {
      if (noting_) store_->note(last);
      // Otherwise a result that fills the disk would take the room that the last jobs need in the journal.
      store_->flush();
      stamp(result);
      store_->publish(result, keyed_->cell_keys(), last);
    }
    store_->finish();
    if (store_->holds_work_aside()) {
      warn(journal_path(output_) + " is kept: it holds work of a stopped run, whose command can still carry on");
    }
    return {std::move(result), progress(), false};
  }

 private:
  void warn(const std::string& message) const {
    if (options_.on_warning) options_.on_warning(message);
  }

  void lock() {
    bool told = false;
    lock_.emplace(output_, [&](const std::string& holder, bool local) {
      if ((local && !options_.requeued) || (options_.stop && *options_.stop)) return false;
      if (!std::exchange(told, true)) {
        warn(
            fmt::format("waiting up to {} s for the lock of {}, in case its node was lost", longest_lock_wait, holder));
      }
      return clock_.seconds() < longest_lock_wait;
    });
  }

  Progress progress() const {
    Progress now = master_->progress();
    now.workers = workers_;
    now.seconds = clock_.seconds();
    const double gained = now.fraction - first_fraction_;
    if (gained > 0) now.seconds_left = (now.seconds - started_) * (1 - now.fraction) / gained;
    return now;
  }

  void work() {
    WorkerSettings settings{.threads = threads_, .report_every = std::max(0.25, static_cast<double>(workers_) / 200)};
    if (!output_.empty()) settings.checkpoint_every = options_.checkpoint_every;
    settings.checkpoint_seconds_per_byte = static_cast<double>(workers_) / checkpoint_bytes_per_second;
    Dispatcher dispatcher(*master_, catalogue_, settings, options_.link);
    started_ = clock_.seconds();
    next_snapshot_ = started_ + options_.snapshot_every;
    // However slow the start was, some time goes to work, so that repeating the command gets somewhere.
    const double deadline = std::max(options_.time_limit, started_ + options_.time_limit / 2);
    // A run that only fits again writes nothing but its result.
    noting_ = master_->simulating() || store_->manifest() || !options_.from.empty();
    if (noting_) store_->note(manifest_);
    for (double next_progress = 0;;) {
      const double now = clock_.seconds();
      if (now >= next_progress) {
        report_and_snapshot();
        next_progress = now + progress_every;
      }
      if (now - started_ > std::min(longest_catching_up, options_.time_limit / 4)) master_->put_jobs_first();
      // Summaries are not stored, so a time limit that cut them short would do so in every later run too.
      const bool out_of_time = now >= deadline && master_->simulating();
      if (out_of_time || (options_.stop && *options_.stop)) dispatcher.stop();
      if (!dispatcher.step()) break;
    }
  }

  void report_and_snapshot() {
    store_->check();
    const Progress now = progress();
    if (options_.on_progress) options_.on_progress(now);
    const bool moved = !noted_ || now.jobs_done != noted_->jobs_done || now.points_done != noted_->points_done;
    if (noting_ && (moved || now.seconds - noted_->seconds >= note_every)) {
      store_->note(now);
      noted_ = now;
    }
    if (snapshot_.valid() && snapshot_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      next_snapshot_ = now.seconds + std::max(options_.snapshot_every, snapshot_time_ratio * snapshot_.get());
    }
    if (snapshot_.valid() || now.seconds < next_snapshot_ || !worth_a_snapshot(now) || now.fraction == 1) return;
    const Stopwatch cost;
    Result result = master_->result();
    stamp(result);
    points_published_ = now.points_done;
    snapshot_ = std::async(std::launch::async, [this, cost, now, snapshot = std::move(result)] {
      store_->publish(snapshot, keyed_->cell_keys(), now);
      return cost.seconds();
    });
  }

  /// A snapshot never shows less than the file that it replaces, and never replaces one that is being overwritten.
  bool worth_a_snapshot(const Progress& now) const {
    return manifest_.replaces.empty() && master_->caught_up() && master_->covers_published() &&
           now.points_done > points_published_;
  }

  void stamp(Result& result) const {
    result.attributes["created"] = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
    result.attributes["instruction_set"] = fmt::to_string(fmt::join(store_->instruction_sets(), ", "));
    if (!manifest_.subject.empty()) result.attributes["subject"] = manifest_.subject;
    if (!options_.command.empty()) result.attributes["command"] = options_.command;
  }

  Stopwatch clock_;
  const Catalogue& catalogue_;
  const SweepOptions& options_;
  std::string output_;
  std::unique_ptr<KeyedExperiment> keyed_;
  std::optional<OutputLock> lock_;
  Manifest manifest_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Master> master_;
  std::size_t threads_ = 1;
  std::size_t workers_ = 1;
  std::size_t failures_ = 0;
  double started_ = 0;
  double first_fraction_ = 0;
  bool noting_ = false;
  std::optional<Progress> noted_;
  std::uint64_t points_published_ = 0;
  double next_snapshot_ = 0;
  /// Gives the seconds that it took. Being last, it is waited for before anything that it uses is destroyed.
  std::future<double> snapshot_;
};

}  // namespace

SweepOutcome run_sweep(const ExperimentSource& source, const Catalogue& catalogue, const std::string& output,
                       const SweepOptions& options) {
  return Sweep(source, catalogue, output, options).run();
}

}  // namespace longtau

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <sstream>

#include "cli/command.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "core/text.hpp"
#include "experiment/tables.hpp"
#include "journal/lock.hpp"
#include "mpi/launch.hpp"

namespace longtau::cli {
namespace {

constexpr double most_threads = 4096;

std::atomic<bool> stop_requested = false;

void catch_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGUSR1}) {
    struct sigaction action = {};
    // Under nohup, a run is meant to outlive its terminal.
    if (signal == SIGHUP && sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int) { stop_requested = true; };
    // A second Ctrl-C ends the program at once.
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigaction(signal, &action, nullptr);
  }
  // A file that outgrows its quota then gives an error like any full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

/// Seconds, or numbers with units as in 1h30m, or [D-]HH:MM:SS and MM:SS as SLURM prints them.
std::optional<double> parse_duration(const std::string& text) {
  static const std::map<std::string, double> units = {{"ms", 1e-3}, {"s", 1},    {"sec", 1},  {"m", 60},
                                                      {"min", 60},  {"h", 3600}, {"d", 86400}};
  std::istringstream in(lowercase(text));
  std::vector<double> numbers;
  std::vector<std::string> marks;
  for (double number = 0; !(in >> std::ws).eof();) {
    if (!(in >> number) || number < 0) return {};
    numbers.push_back(number);
    std::string& mark = marks.emplace_back();
    for (in >> std::ws; std::isalpha(in.peek()) || in.peek() == ':' || in.peek() == '-';)
      mark += static_cast<char>(in.get());
  }
  static const std::map<std::vector<std::string>, std::vector<double>> clocks = {
      {{""}, {1}}, {{":", ""}, {60, 1}}, {{":", ":", ""}, {3600, 60, 1}}, {{"-", ":", ":", ""}, {86400, 3600, 60, 1}}};
  const auto clock = clocks.find(marks);
  double seconds = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (clock == clocks.end() && !units.contains(marks[i])) return {};
    seconds += numbers[i] * (clock == clocks.end() ? units.at(marks[i]) : clock->second[i]);
  }
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

double duration(const Arguments& arguments, const std::string& name, double fallback) {
  if (!arguments.has(name)) return fallback;
  if (const std::optional<double> seconds = parse_duration(arguments.text(name))) return *seconds;
  throw InputError(fmt::format("--{} is '{}'; expected a positive time such as 90 (seconds), 15m, 1h30m or 1:30:00",
                               name, arguments.text(name)));
}

SweepOptions options_from(const Arguments& arguments) {
  SweepOptions options;
  options.threads = arguments.integer("threads", closed(1, most_threads)).value_or(0);
  options.time_limit = duration(arguments, "time-limit", options.time_limit);
  options.checkpoint_every = duration(arguments, "checkpoint-every", options.checkpoint_every);
  options.snapshot_every = duration(arguments, "snapshot-every", options.snapshot_every);
  options.overwrite = arguments.has("overwrite");
  options.from = arguments.all("from");
  options.command = arguments.command_line();
  options.stop = &stop_requested;
  return options;
}

/// Ranks outlive a launcher that is killed, by a second or more. Stopping at once frees the output for the next run.
void stop_when_orphaned(SweepOptions& options) {
  options.on_progress = [show = options.on_progress, launcher = getppid()](const Progress& progress) {
    if (getppid() != launcher) stop_requested = true;
    show(progress);
  };
}

int lead(const Arguments& arguments, const Catalogue& catalogue, Link* link) {
  SweepOptions options = options_from(arguments);
  options.link = link;
  options.cores = granted_cores(link ? link->size() : 1);
  options.requeued = requeued();
  if (!link) unbind_for(options.threads);
  const std::string file = arguments.text("experiment");
  const std::string output = arguments.text("output", std::filesystem::path(file).stem().string() + ".h5");
  if (output.empty()) throw InputError("--output is empty; expected the name of a file");
  const SweepOutcome sweep = [&] {
    const ProgressDisplay display(options);
    if (link) stop_when_orphaned(options);
    return run_sweep(ExperimentSource::from_file(file, arguments.all("set")), catalogue, output, options);
  }();

  const Progress& progress = sweep.progress;
  const std::string ran = fmt::format("ran {} in {}", counted(progress.jobs_done, "job"), time_text(progress.seconds));
  if (sweep.stopped) {
    log_info(fmt::format("{} and stopped at {:.1f}%, with {} of {} points done; the same command carries on", ran,
                         100 * progress.fraction, progress.points_done, progress.points));
    return exit_stopped;
  }
  log_info(fmt::format("{}; the result is in {}", ran, output));
  print(short_table(sweep.result));
  const Shortfalls outcome = outcome_of(sweep.result);
  return outcome.failed > 0 ? exit_failed : outcome.missed > 0 ? exit_missed : exit_done;
}

/// What the ranks of one sweep have in common. A rank that does not see the experiment is in no folder that matters.
std::vector<std::string> task_of(const Arguments& arguments) {
  const std::string experiment = arguments.text("experiment");
  // Unlike the real path of a folder, the shell's is the same on nodes that mount it in different places.
  const char* folder = std::getenv("PWD");
  const bool relative = std::filesystem::path(arguments.text("output")).is_relative();
  return {fmt::format("{}\n{}\n{}", experiment, arguments.text("output"), fmt::join(arguments.all("set"), "\n")),
          folder != nullptr && relative && access(experiment.c_str(), F_OK) == 0 ? folder : ""};
}

int run(const Arguments& arguments, const Catalogue& catalogue) {
  catch_signals();
  const std::unique_ptr<Link> link = join_ranks(task_of(arguments));
  try {
    if (!link || link->rank() == 0) return lead(arguments, catalogue, link.get());
  } catch (const OutputInUse&) {
    if (stop_requested) return exit_stopped;
    throw;
  }
  // The launcher reports the first status that is not 0, which must be that of rank 0.
  serve_sweep(*link, catalogue, &stop_requested);
  return exit_done;
}

}  // namespace

Command run_command() {
  return {
      "run",
      "Run an experiment, or carry on with one that was stopped or has grown",
      {experiment_option(),
       {"--output", "OUT.h5", "The result; by default named after the experiment, in the current folder", 'o'},
       set_option(),
       {.name = "--from",
        .value = "OTHER.h5",
        .help = "Take every job that applies from another result, which stays as it is",
        .repeated = true},
       {"--threads", "N", "Threads in each process; by default the cores granted to it, or 1 under MPI outside SLURM"},
       {"--time-limit", "T", "Save and stop after this long, such as 90 (seconds), 15m or 1:30:00"},
       {"--overwrite", "", "Discard an earlier result and compute afresh; it stays until the new one is whole"},
       {"--checkpoint-every", "T", "Least time between checkpoints of a long job (10s)"},
       {"--snapshot-every", "T", "Least time between snapshots of an unfinished result (10s)"}},
      run};
}

}  // namespace longtau::cli

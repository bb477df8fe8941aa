#include <fmt/core.h>

#include <cmath>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "sweep/sweep.hpp"

namespace longtau::cli {
namespace {

std::string name_of(SweepStatus::State state) {
  using State = SweepStatus::State;
  return state == State::running ? "running" : state == State::stopped ? "stopped" : "finished";
}

std::string as_text(const SweepStatus& status) {
  const Progress& progress = status.progress;
  const bool running = status.state == SweepStatus::State::running;
  std::string text = "state     " + name_of(status.state);
  if (running) text += ", as " + status.holder;
  if (status.state == SweepStatus::State::stopped) text += "; the command that started it carries on";
  text += fmt::format("\ndone      {:.1f}%\n", std::floor(1000 * progress.fraction) / 10);
  if (progress.points == 0) return text;
  text += fmt::format("points    {} of {}", progress.points_done, progress.points);
  text += progress.points_failed > 0 ? fmt::format(", of which {} failed\n", progress.points_failed) : "\n";
  if (progress.workers == 0) return text;
  text += fmt::format("jobs      {} of {}\n", progress.jobs_stored + progress.jobs_done,
                      progress.jobs_stored + progress.jobs);
  text += fmt::format("{:<10}{} on {}\n", running ? "so far" : "last run", time_text(progress.seconds),
                      counted(progress.workers, "worker"));
  if (std::isfinite(progress.seconds_left)) text += "left      about " + time_text(progress.seconds_left) + "\n";
  return text;
}

std::string as_json(const SweepStatus& status) {
  const Progress& progress = status.progress;
  return fmt::format(
      R"({{"state": "{}", "fraction": {:.9f}, "points": {}, "points_done": {}, "points_failed": {}, "seconds_left": {}}})"
      "\n",
      name_of(status.state), progress.fraction, progress.points, progress.points_done, progress.points_failed,
      std::isfinite(progress.seconds_left) ? fmt::format("{:.1f}", progress.seconds_left) : "null");
}

}  // namespace

Command status_command() {
  return {"status",
          "Show the progress of a running or stopped sweep",
          {{.name = "result", .value = "OUT.h5", .help = "The sweep's output", .required = true},
           {.name = "--format", .value = "FORMAT", .help = "text (the default) or json", .choices = {"text", "json"}}},
          [](const Arguments& arguments, const Catalogue& catalogue) {
            const SweepStatus status = sweep_status(arguments.text("result"), catalogue);
            print(arguments.text("format") == "json" ? as_json(status) : as_text(status));
            return exit_done;
          }};
}

}  // namespace longtau::cli

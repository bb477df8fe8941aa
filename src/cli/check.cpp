#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cli/command.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "core/memory.hpp"
#include "experiment/expectations.hpp"
#include "experiment/tables.hpp"
#include "sweep/plan.hpp"

namespace longtau::cli {
namespace {

std::string rough_time(double seconds) {
  if (seconds < 0.1) return "under 0.1 s";
  if (seconds < 99.5) return fmt::format("about {:.2g} s", seconds);
  if (seconds < 99.5 * 60) return fmt::format("about {:.2g} min", seconds / 60);
  if (seconds < 99.5 * 3600) return fmt::format("about {:.2g} h", seconds / 3600);
  return fmt::format("about {:.0f} days", seconds / 86400);
}

std::string grid_text(const Experiment& experiment) {
  std::vector<std::string> parts;
  for (const Axis& axis : experiment.axes()) parts.push_back(fmt::format("{} {}", axis.labels.size(), axis.name));
  return fmt::format("{}", experiment.size()) + (parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, " x ")));
}

int check(const Arguments& arguments, const Catalogue& catalogue) {
  const auto workers = static_cast<std::size_t>(arguments.integer("ranks", closed(1, 1e6)).value_or(allowed_cores()));
  std::vector<Work> work;
  const auto prepare = [&](std::size_t points) {
    work.resize(points);
    return [&](std::size_t index, const Point& point) { work[index] = whole_work(index, point); };
  };
  const Experiment experiment(ExperimentSource::from_file(arguments.text("experiment"), arguments.all("set")),
                              catalogue, prepare);
  std::uint64_t replicas = 0;
  double steps = 0;
  for (const Work& whole : work) {
    replicas += whole.count;
    steps += static_cast<double>(whole.count) * whole.cost.samples;
  }
  const Plan plan = plan_jobs(std::move(work), workers);

  std::vector<std::vector<std::string>> rows;
  if (!experiment.title().empty()) rows.push_back({"title", experiment.title()});
  rows.push_back({"points", grid_text(experiment)});
  rows.push_back({"analyses", fmt::format("{}", fmt::join(experiment.analysis_names(), ", "))});
  rows.push_back({"expectations", std::to_string(experiment.expectations().list().size())});
  rows.push_back({"replicas", fmt::format("{} in all, about {:.2g} model steps", replicas, steps)});
  rows.push_back({"jobs", std::to_string(plan.jobs.size())});
  rows.push_back({"memory", fmt::format("about {} for the largest job", bytes_text(plan.job_bytes))});
  rows.push_back({"estimated time", fmt::format("{} on {} {}; {} of CPU", rough_time(plan.wall_seconds), workers,
                                                workers == 1 ? "core" : "cores", rough_time(plan.cpu_seconds))});
  rows.push_back({"ranks", fmt::format("there is work for {}", plan.useful_workers)});
  print(aligned(rows));
  if (!experiment.caution().empty()) log_warning(experiment.caution());
  return exit_done;
}

}  // namespace

Command check_command() {
  return {"check",
          "Validate an experiment, and print its points, jobs, memory and estimated time",
          {experiment_option(), set_option(), {"--ranks", "N", "Plan for so many cores or ranks, not for those here"}},
          check};
}

}  // namespace longtau::cli

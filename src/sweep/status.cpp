// Looks at a sweep from outside, without disturbing it.
#include <fmt/core.h>

#include <filesystem>

#include "core/replace.hpp"
#include "experiment/tables.hpp"
#include "journal/lock.hpp"
#include "sweep/dispatcher.hpp"
#include "sweep/output.hpp"
#include "sweep/sweep.hpp"

namespace longtau {
namespace {

/// Summarises the points that the store holds all of. Nothing if the result file has points besides those.
std::optional<Result> result_so_far(const Manifest& manifest, const std::string& output, const Catalogue& catalogue,
                                    Store& store) {
  if (const std::string stamp = file_stamp(output); !stamp.empty() && stamp != manifest.replaces) {
    store.read_result_file();
  }
  KeyedExperiment keyed(manifest.source, catalogue);
  Master master(keyed, store, find_remaining_work(keyed, store), {});
  Dispatcher dispatcher(master, catalogue, {.threads = allowed_cores()}, nullptr);
  while (dispatcher.step()) {
  }
  if (!master.error().empty()) throw Failure(master.error());
  if (!master.covers_published()) return {};
  return master.result();
}

}  // namespace

Result current_result(const std::string& output, const Catalogue& catalogue,
                      const std::function<void(const std::string&)>& on_warning) {
  const std::string path = link_target(output);
  if (!std::filesystem::exists(journal_path(path))) return read_result(output);
  const auto warn = [&](const std::string& message) {
    if (on_warning) on_warning(message);
  };
  try {
    Store store(path, Database::Mode::read);
    if (store.damaged()) warn(journal_path(path) + " is damaged; what is lost of it counts as not yet computed");
    if (const std::optional<Manifest>& manifest = store.manifest(); manifest && !manifest->set_aside) {
      if (std::optional<Result> result = result_so_far(*manifest, path, catalogue, store)) {
        if (!manifest->replaces.empty()) warn("these are the results of the run that is overwriting " + output);
        return std::move(*result);
      }
      warn(fmt::format("{} is shown as it was last published; the run that grows it is not finished", output));
    }
  } catch (const OtherRelease&) {
    const std::string cause = "its unfinished run is of another release of longtau, which alone can read or finish it";
    if (is_vacant(path)) throw InputError(fmt::format("{} has no snapshot, and {}", output, cause));
    warn(fmt::format("{} is shown as it was last published; {}", output, cause));
  } catch (const std::runtime_error& error) {
    if (is_vacant(path)) throw;
    warn(fmt::format("{} is shown as it was last published, since its journal cannot be used: {}", output,
                     error.what()));
  }
  if (is_vacant(path)) throw InputError(output + " has no results yet");
  return read_result(output);
}

SweepStatus sweep_status(const std::string& output, const Catalogue& catalogue) {
  const std::string path = link_target(output);
  SweepStatus status;
  status.holder = OutputLock::holder(path).value_or("");
  const bool running = !status.holder.empty();
  if (const std::optional<Progress> noted = noted_progress(path)) {
    status.progress = *noted;
  } else if (std::filesystem::exists(path)) {
    const Shortfalls outcome = outcome_of(current_result(output, catalogue));
    status.progress = {
        .points = outcome.points, .points_done = outcome.points - outcome.pending, .points_failed = outcome.failed};
    status.progress.fraction = 1 - static_cast<double>(outcome.pending) / static_cast<double>(outcome.points);
  } else if (!running && !std::filesystem::exists(journal_path(path))) {
    throw InputError("there is no sweep at " + output + ": neither that file nor its journal exists");
  }
  const std::optional<Manifest> manifest = noted_manifest(path);
  const bool journal_in_use = std::filesystem::exists(journal_path(path)) && !(manifest && manifest->set_aside);
  const bool unfinished = status.progress.points_done < status.progress.points || journal_in_use;
  status.state = running      ? SweepStatus::State::running
                 : unfinished ? SweepStatus::State::stopped
                              : SweepStatus::State::finished;
  return status;
}

}  // namespace longtau

#include "sweep/status.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "experiment/tables.hpp"
#include "journal/lock.hpp"
#include "sweep/dispatcher.hpp"

namespace longtau {
namespace {

/// Summarises the points that the store holds all of.
Result result_so_far(const Manifest& manifest, const std::string& output, const Catalogue& catalogue, Store& store) {
  if (const std::string stamp = file_stamp(output); !stamp.empty() && stamp != manifest.replaces) {
    store.read_result_file();
  }
  Survey survey(manifest.source, catalogue);
  Master master(survey, store, make_agenda(survey, store), {});
  Dispatcher dispatcher(master, catalogue, {.threads = allowed_cores()}, nullptr);
  while (dispatcher.turn()) {
  }
  if (!master.error().empty()) throw Failure(master.error());
  return master.result();
}

}  // namespace

std::string resolved_output(const std::string& output) {
  std::filesystem::path path = output;
  std::error_code unreadable;
  for (int links = 0; links < 40 && std::filesystem::is_symlink(path, unreadable); ++links) {
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

Result current_result(const std::string& output, const Catalogue& catalogue,
                      const std::function<void(const std::string&)>& on_warning) {
  const std::string path = resolved_output(output);
  if (!std::filesystem::exists(journal_path(path))) return read_result(output);
  const auto warn = [&](const std::string& message) {
    if (on_warning) on_warning(message);
  };
  try {
    Store store(path, Database::Mode::read);
    if (store.damaged()) warn(journal_path(path) + " is damaged; what is lost of it counts as not yet computed");
    if (const std::optional<Manifest>& manifest = store.manifest()) {
      Result result = result_so_far(*manifest, path, catalogue, store);
      if (!manifest->replaces.empty()) warn("these are the results of the run that is overwriting " + output);
      return result;
    }
  } catch (const std::runtime_error& error) {
    if (!std::filesystem::exists(path)) throw;
    warn(fmt::format("{} is shown as it was last published, since its journal cannot be used: {}", output,
                     error.what()));
  }
  if (!std::filesystem::exists(path)) throw InputError(output + " has no results yet");
  return read_result(output);
}

SweepStatus sweep_status(const std::string& output, const Catalogue& catalogue) {
  const std::string path = resolved_output(output);
  SweepStatus status;
  status.holder = OutputLock::holder(path).value_or("");
  const bool running = !status.holder.empty();
  if (const std::optional<Progress> noted = noted_progress(path)) {
    status.progress = *noted;
  } else if (std::filesystem::exists(path)) {
    const Outcome outcome = outcome_of(current_result(output, catalogue));
    status.progress = {
        .points = outcome.points, .points_done = outcome.points - outcome.pending, .points_failed = outcome.failed};
    status.progress.fraction = 1 - static_cast<double>(outcome.pending) / static_cast<double>(outcome.points);
  } else if (!running && !std::filesystem::exists(journal_path(path))) {
    throw InputError("there is no sweep at " + output + ": neither that file nor its journal exists");
  }
  const bool unfinished =
      status.progress.points_done < status.progress.points || std::filesystem::exists(journal_path(path));
  status.state = running      ? SweepStatus::State::running
                 : unfinished ? SweepStatus::State::stopped
                              : SweepStatus::State::finished;
  return status;
}

}  // namespace longtau

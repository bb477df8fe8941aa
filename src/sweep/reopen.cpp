#include "sweep/reopen.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "sweep/changes.hpp"

namespace longtau {
namespace {

std::unique_ptr<Store> open_store(const std::string& output) {
  return std::make_unique<Store>(output, Database::Mode::write);
}

/// Keeps the journal of this very overwrite, so that the same command carries on after a stop; drops any other.
Reopened start_afresh(const std::string& output, const Survey& survey, const Catalogue& catalogue, Manifest manifest) {
  manifest.replaces = file_stamp(output);
  try {
    std::unique_ptr<Store> store = open_store(output);
    const std::optional<Manifest>& old = store->manifest();
    if (old && old->fresh && old->source.text == manifest.source.text && old->source.sets == manifest.source.sets &&
        find_losses(survey, catalogue, *store).empty()) {
      // If there was no output at first, the one that is there now is this sweep's own snapshot.
      if (old->replaces.empty()) manifest.replaces.clear();
      return {std::move(store), std::move(manifest)};
    }
  } catch (const InputError&) {
    // The journal is of another version, and is dropped like any other.
  }
  if (!output.empty()) remove_database(journal_path(output));
  return {open_store(output), std::move(manifest)};
}

Reopened go_on(const std::string& output, const Survey& survey, const Catalogue& catalogue, Manifest manifest) {
  std::vector<Problem> problems;
  try {
    std::unique_ptr<Store> store = open_store(output);
    const std::string stamp = file_stamp(output);
    // Leave to replace a file holds for as long as it is the same file.
    if (const std::optional<Manifest>& old = store->manifest(); old && old->replaces == stamp)
      manifest.replaces = stamp;
    const bool builds_on_output = manifest.replaces != stamp;
    if (builds_on_output) store->read_result_file();
    for (const std::string& loss : find_losses(survey, catalogue, *store)) {
      const std::string holder = builds_on_output ? output : journal_path(output);
      problems.push_back({{}, fmt::format("this experiment would drop results stored in {}: {}", holder, loss)});
    }
    if (problems.empty()) return {std::move(store), std::move(manifest)};
  } catch (const InputError& error) {
    problems = error.problems();
  }
  problems.push_back({{}, "nothing was changed; choose another output, or give --overwrite to start afresh"});
  throw InputError(problems);
}

}  // namespace

Reopened reopen(const std::string& output, const Survey& survey, const Catalogue& catalogue, bool overwrite) {
  Manifest manifest{survey.experiment.source(), overwrite};
  manifest.source.path = std::filesystem::absolute(manifest.source.path);
  return (overwrite ? start_afresh : go_on)(output, survey, catalogue, std::move(manifest));
}

}  // namespace longtau

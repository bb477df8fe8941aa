#include "sweep/reopen.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/replace.hpp"
#include "sweep/output.hpp"

namespace longtau {
namespace {

std::unique_ptr<Store> open_store(const std::string& output) {
  return std::make_unique<Store>(output, Database::Mode::write);
}

/// Whether the journal is that of an unfinished overwrite by this very experiment.
bool continues(const std::optional<Manifest>& old, const Manifest& now) {
  return old && old->fresh && old->source.text == now.source.text && old->source.sets == now.source.sets;
}

/// Keeps the journal of this very overwrite, so that the same command carries on after a stop; drops any other.
Reopened start_afresh(const std::string& output, const KeyedExperiment& keyed, const Catalogue& catalogue,
                      Manifest manifest) {
  manifest.replaces = file_stamp(output);
  try {
    std::unique_ptr<Store> store = open_store(output);
    const std::optional<Manifest>& old = store->manifest();
    if (continues(old, manifest) && find_losses(keyed, catalogue, *store, false).empty()) {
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

Reopened go_on(const std::string& output, const KeyedExperiment& keyed, const Catalogue& catalogue, Manifest manifest) {
  std::vector<Problem> problems;
  std::string advice = "nothing was changed; to keep that work, give another --output";
  try {
    std::unique_ptr<Store> store = open_store(output);
    const std::string stamp = file_stamp(output);
    // Leave to replace a file holds for as long as it is the same file and the same experiment.
    const std::optional<Manifest>& old = store->manifest();
    if (continues(old, manifest) && !old->set_aside && old->replaces == stamp) {
      manifest.fresh = true;
      manifest.replaces = stamp;
    }
    const bool builds_on_output = manifest.replaces != stamp;
    if (builds_on_output) store->read_result_file();
    for (const std::string& loss : find_losses(keyed, catalogue, *store, builds_on_output)) {
      const std::string holder = builds_on_output ? output : journal_path(output);
      problems.push_back({{}, fmt::format("this experiment would drop results stored in {}: {}", holder, loss)});
    }
    if (problems.empty()) return {std::move(store), std::move(manifest)};
    advice += fmt::format(" and add --from {}, which reuses every job that still applies", output);
  } catch (const OtherRelease& error) {
    problems.push_back({{}, fmt::format("cannot add to {}: {}", output, error.what())});
  } catch (const InputError& error) {
    problems = error.problems();
  }
  problems.push_back({{}, advice + " (--overwrite discards it)"});
  throw InputError(problems);
}

}  // namespace

void check_sweep_output(const std::string& output, std::vector<std::string> inputs) {
  // What a result holds is weighed once it is locked and read.
  check_output({output, result_kind(), inputs, true});
  check_output({journal_path(output), {"journal", is_database}, std::move(inputs), true});
}

bool may_redo(const std::string& path, const std::string& subject) {
  const std::string output = link_target(path);
  if (!is_vacant(output) && !std::filesystem::is_regular_file(output)) return false;
  if (!is_vacant(journal_path(output))) {
    const std::optional<Manifest> manifest = is_database(journal_path(output)) ? noted_manifest(output) : std::nullopt;
    if (subject.empty() || !manifest || manifest->subject != subject) return false;
  }
  return is_vacant(output) ||
         (!subject.empty() && is_own_result(output) && StateReader(output).root_attribute("subject") == subject);
}

Reopened reopen(const std::string& output, const KeyedExperiment& keyed, const Catalogue& catalogue,
                const SweepOptions& options) {
  const bool overwrite = options.overwrite || options.subject.has_value();
  if (options.subject && !options.overwrite && !output.empty() && !may_redo(output, *options.subject)) {
    check_output({output, result_kind(), {}, false});
    check_output({journal_path(output), {"run's unfinished work", is_database}, {}, false});
  }
  Manifest manifest{.source = keyed.experiment.source(), .fresh = overwrite, .subject = options.subject.value_or("")};
  manifest.source.path = std::filesystem::absolute(manifest.source.path);
  return (overwrite ? start_afresh : go_on)(output, keyed, catalogue, std::move(manifest));
}

}  // namespace longtau

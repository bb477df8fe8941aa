// Takes finished jobs over from other results.
#include <fmt/core.h>

#include <algorithm>

#include "core/replace.hpp"
#include "sweep/coverage.hpp"
#include "sweep/output.hpp"
#include "sweep/reopen.hpp"

namespace longtau {
namespace {

bool is_relevant(const EntryHead& head, const Work& whole) {
  if (head.kind == EntryHead::Kind::checkpoint || usable_end(head, whole.count) == head.first) return false;
  return head.kind == EntryHead::Kind::failure || whole.analyses.empty() ||
         std::ranges::find_first_of(head.analyses, whole.analyses) != head.analyses.end();
}

/// `entries` are the point's own so far, and from `own` on those that are on offer.
void take_point(const Work& whole, const std::vector<StoredEntry>& entries, std::size_t own, Store& source,
                Store& store) {
  const auto failure = std::ranges::find_if(entries, [&](const StoredEntry& entry) {
    return entry.head.kind == EntryHead::Kind::failure && entry.head.first < whole.count;
  });
  if (failure != entries.end()) {
    if (static_cast<std::size_t>(failure - entries.begin()) >= own) store.adopt(source.load(failure->location));
    return;
  }
  Coverage coverage(whole, entries);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const EntryHead& head = entries[i].head;
    if (head.kind != EntryHead::Kind::sums || !coverage.fill(head) || i < own) continue;
    store.adopt(narrowed_entry(source.load(entries[i].location), usable_end(head, whole.count), whole.analyses));
  }
}

}  // namespace

std::unique_ptr<Store> open_source(const std::string& path) {
  const std::string target = link_target(path);
  try {
    if (is_vacant(target) && is_vacant(journal_path(target))) throw InputError("there is no such result");
    auto source = std::make_unique<Store>(target, Database::Mode::read);
    if (!is_vacant(target)) source->read_result_file();
    return source;
  } catch (const InputError& error) {
    throw InputError(fmt::format("--from {}: {}", path, error.problems().front().message));
  }
}

bool take_jobs(Store& source, const KeyedExperiment& keyed, Store& store) {
  bool relevant = false;
  for (const Work& whole : keyed.work) {
    const std::uint64_t key = keyed.keys[whole.point];
    const auto offered = source.inventory().find(key);
    if (offered == source.inventory().end()) continue;
    std::vector<StoredEntry> entries = store.inventory()[key];
    const std::size_t own = entries.size();
    for (const StoredEntry& entry : offered->second) {
      if (is_relevant(entry.head, whole)) entries.push_back(entry);
    }
    relevant = relevant || entries.size() > own;
    take_point(whole, entries, own, source, store);
  }
  return relevant;
}

}  // namespace longtau

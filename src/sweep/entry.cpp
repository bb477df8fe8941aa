#include "sweep/entry.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace longtau {

void EntryHead::archive(Archive& a) {
  std::uint32_t layout = entry_layout;
  a(layout);
  if (layout != entry_layout) {
    throw InputError("the stored work comes from a version of longtau whose algorithms differ, and cannot be mixed in");
  }
  a(kind, point, first, count, analyses, share, seconds, instruction_set);
}

Identities Identities::of(const Point& point) {
  Identities identities{point.identity};
  for (const BoundAnalysis& analysis : point.analyses) {
    identities.names.push_back(analysis.name);
    identities.analyses.push_back(analysis.identity);
  }
  return identities;
}

EntryHead head_of(std::string_view entry) {
  EntryHead head;
  Archive archive(entry);
  archive(head);
  return head;
}

Identities identities_of(std::string_view entry) {
  EntryHead head;
  Identities identities;
  Archive archive(entry);
  archive(head, identities);
  return identities;
}

std::vector<std::uint64_t> analysis_keys(const Point& point) {
  std::vector<std::uint64_t> keys;
  keys.reserve(point.analyses.size());
  for (const BoundAnalysis& analysis : point.analyses) keys.push_back(analysis.key);
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

PointSummary summarise_entries(const Point& point, std::vector<std::string> entries) {
  const std::size_t width = point.analyses.size();
  std::vector<ReplicaResult> replicas(point.replicas);
  // For each replica: a flag for each analysis, and one for its steps and tallies.
  std::vector<bool> found(point.replicas * (width + 1));
  for (std::string& entry : entries) {
    const std::string bytes = std::move(entry);
    Archive archive(bytes);
    EntryHead head;
    Identities identities;
    archive(head, identities);
    if (head.kind == EntryHead::Kind::failure) {
      PointSummary failed;
      archive(failed.failure);
      return failed;
    }
    std::vector<ReplicaResult> stored;
    archive(stored);
    for (ReplicaResult& from : stored) {
      if (from.replica >= point.replicas || from.analyses.size() != head.analyses.size()) continue;
      ReplicaResult& to = replicas[from.replica];
      const std::size_t flags = from.replica * (width + 1);
      if (!found[flags + width])
        to = {from.replica, from.steps, std::move(from.tallies), std::vector<ReplicaSums>(width)};
      found[flags + width] = true;
      for (std::size_t i = 0; i < width; ++i) {
        const auto key = std::ranges::find(head.analyses, point.analyses[i].key);
        if (key == head.analyses.end() || found[flags + i]) continue;
        to.analyses[i] = from.analyses[key - head.analyses.begin()];
        found[flags + i] = true;
      }
    }
  }
  if (const auto gap = std::find(found.begin(), found.end(), false); gap != found.end()) {
    throw Failure(
        fmt::format("sums of replica {} are missing", static_cast<std::size_t>(gap - found.begin()) / (width + 1)));
  }
  return summarise_point(point, std::move(replicas));
}

}  // namespace longtau

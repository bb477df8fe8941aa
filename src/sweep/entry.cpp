#include "sweep/entry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/lists.hpp"
#include "sweep/messages.hpp"

namespace longtau {

OtherRelease::OtherRelease()
    : InputError(
          "its sums come from a release of longtau whose random streams and algorithms differ, and cannot be mixed "
          "with new ones") {}

void EntryHead::archive(Archive& a) {
  std::uint32_t layout = entry_layout;
  a(layout);
  if (layout != entry_layout) throw OtherRelease();
  a(kind, point, first, count, analyses, share, seconds, instruction_set);
}

Identities Identities::of(const Point& point) {
  return {point.identity, mapped(point.analyses, &BoundAnalysis::name),
          mapped(point.analyses, &BoundAnalysis::identity)};
}

EntryHead head_of(std::string_view entry) { return decode<EntryHead>(entry); }

Identities identities_of(std::string_view entry) { return decode<std::pair<EntryHead, Identities>>(entry).second; }

std::string narrowed_entry(std::string_view entry, std::uint64_t end, const std::vector<std::uint64_t>& analyses) {
  EntryHead head;
  Identities identities;
  JobSums sums;
  Archive stored(entry);
  stored(head, identities, sums);
  const std::size_t width = head.analyses.size();
  if (identities.names.size() != width || identities.analyses.size() != width || sums.analyses.size() != width) {
    throw Failure("a stored job does not match its own description");
  }
  const auto beyond = [&](const auto& node) { return node.end() > end; };
  head.count = end - head.first;
  std::erase_if(sums.model, beyond);
  for (std::size_t i = width; i-- > 0;) {
    std::erase_if(sums.analyses[i], beyond);
    if (std::ranges::binary_search(analyses, head.analyses[i])) continue;
    const auto drop = [&](auto&... lists) { (lists.erase(lists.begin() + static_cast<std::ptrdiff_t>(i)), ...); };
    drop(head.analyses, identities.names, identities.analyses, sums.analyses);
  }
  return encode(head, identities, sums);
}

std::vector<std::uint64_t> analysis_keys(const Point& point) {
  std::vector<std::uint64_t> keys = mapped(point.analyses, &BoundAnalysis::key);
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

PointSummary summarise_entries(const Point& point, std::vector<std::string> entries) {
  JobSums sums;
  sums.analyses.resize(point.analyses.size());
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
    JobSums stored;
    archive(stored);
    for (Node<ModelSums>& node : stored.model) {
      if (node.end() <= point.replicas) sums.add(std::move(node));
    }
    for (std::size_t i = 0; i < point.analyses.size(); ++i) {
      const std::size_t place = std::ranges::find(head.analyses, point.analyses[i].key) - head.analyses.begin();
      if (place >= std::min(head.analyses.size(), stored.analyses.size())) continue;
      for (const Node<AnalysisSums>& node : stored.analyses[place]) {
        if (node.end() <= point.replicas) sums.add(i, *point.analyses[i].analysis, node);
      }
    }
  }
  const auto require_all = [&](const auto& nodes) {
    std::uint64_t next = 0;
    for (const auto& node : nodes) next = node.first == next ? node.end() : next;
    if (next < point.replicas) throw Failure(fmt::format("sums of replica {} are missing", next));
  };
  require_all(sums.model);
  std::ranges::for_each(sums.analyses, require_all);
  return summarise_point(point, std::move(sums));
}

}  // namespace longtau

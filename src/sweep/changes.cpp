// Finds the stored work that an edited experiment no longer asks for, and says why.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "sweep/reopen.hpp"

namespace longtau {
namespace {

/// So many points are explained, and each is compared with so many of the experiment's.
constexpr std::size_t most_explained = 5;
constexpr std::size_t most_compared = 5000;

using Settings = std::map<std::string, std::string>;

Settings settings_of(const std::string& identity) {
  Settings settings;
  for (const std::string& line : lines_of(identity)) {
    const std::size_t sign = line.find('=');
    if (sign != std::string::npos && sign + 1 < line.size()) settings[line.substr(0, sign)] = line.substr(sign + 1);
  }
  return settings;
}

std::string shortened(const std::string& text) { return text.size() <= 60 ? text : fmt::format("{:.57}...", text); }

/// Such as "hurst was 0.7 and is now 0.5". A change of type stands for all that follows from it.
std::vector<std::string> differences(Settings stored, Settings wanted, const std::string& prefix) {
  for (const auto& [key, value] : stored) wanted.try_emplace(key, "not set");
  for (const auto& [key, value] : wanted) stored.try_emplace(key, "not set");
  std::vector<std::string> found;
  for (const auto& [key, was] : stored) {
    const std::string& now = wanted[key];
    if (was == now || (stored["type"] != wanted["type"] && key != "type")) continue;
    if (key == "content") {
      found.emplace_back("the content of the data has changed");
    } else if (key == "revision") {
      found.push_back(fmt::format("the algorithm of {} has changed, from revision {} to {}", stored["type"], was, now));
    } else {
      found.push_back(
          fmt::format("{}{} was {} and is now {}", key == "seed" ? "" : prefix, key, shortened(was), shortened(now)));
    }
  }
  return found;
}

class Comparison {
 public:
  Comparison(const KeyedExperiment& keyed, const Catalogue& catalogue) : keyed_(keyed), catalogue_(catalogue) {
    for (const Work& whole : keyed.work) {
      want(keyed.keys[whole.point], whole.count);
      for (const std::uint64_t key : whole.analyses) want(key, whole.count);
    }
  }

  bool keeps(const EntryHead& head) const {
    const auto kept = [&](std::uint64_t key) { return replicas(key) >= head.end(); };
    return kept(head.point) && (head.kind == EntryHead::Kind::failure || std::ranges::all_of(head.analyses, kept));
  }

  /// `stored_replicas` are those of the whole point.
  std::string explain(const EntryHead& head, const Identities& stored, std::uint64_t stored_replicas) {
    if (replicas(head.point) == 0) return explain_model(stored.point);
    std::uint64_t wanted_replicas = replicas(head.point);
    for (std::size_t i = 0; i < std::min({head.analyses.size(), stored.names.size(), stored.analyses.size()}); ++i) {
      wanted_replicas = std::min(wanted_replicas, replicas(head.analyses[i]));
      if (wanted_replicas == 0) return explain_analysis(head.point, stored.names[i], stored.analyses[i]);
    }
    return fmt::format("replicas was {} and is now {}", stored_replicas, wanted_replicas);
  }

 private:
  void want(std::uint64_t key, std::uint64_t count) { replicas_[key] = std::max(replicas_[key], count); }
  std::uint64_t replicas(std::uint64_t key) const {
    const auto found = replicas_.find(key);
    return found == replicas_.end() ? 0 : found->second;
  }
  Point point(std::size_t index) const { return bind_point(keyed_.experiment.point(index), catalogue_); }

  std::string explain_model(const std::string& identity) {
    if (models_.empty()) {
      for (std::size_t i = 0; i < std::min(keyed_.keys.size(), most_compared); ++i) {
        models_.push_back(settings_of(point(i).identity));
      }
    }
    Settings stored = settings_of(identity);
    std::vector<std::string> nearest;
    std::pair least(true, SIZE_MAX);
    for (Settings& model : models_) {
      std::vector<std::string> found = differences(stored, model, "model.");
      const std::pair distance(model["type"] != stored["type"], found.size());
      if (distance >= least) continue;
      least = distance;
      nearest = std::move(found);
    }
    return fmt::format("{}{}", fmt::join(nearest, ", "), models_.size() > 1 ? " at the nearest point" : "");
  }

  std::string explain_analysis(std::uint64_t point_key, const std::string& name, const std::string& identity) const {
    const Point wanted = point(std::ranges::find(keyed_.keys, point_key) - keyed_.keys.begin());
    const auto same_name = std::ranges::find(wanted.analyses, name, &BoundAnalysis::name);
    if (same_name == wanted.analyses.end()) return fmt::format("analyses.{} is gone", name);
    const auto found = differences(settings_of(identity), settings_of(same_name->identity), "analyses." + name + ".");
    return fmt::to_string(fmt::join(found, ", "));
  }

  const KeyedExperiment& keyed_;
  const Catalogue& catalogue_;
  /// The replicas asked for, by the key of a point or of an analysis.
  std::unordered_map<std::uint64_t, std::uint64_t> replicas_;
  std::vector<Settings> models_;
};

}  // namespace

std::vector<std::string> find_losses(const KeyedExperiment& keyed, const Catalogue& catalogue, Store& store,
                                     bool published_only) {
  if (store.inventory().empty()) return {};
  Comparison comparison(keyed, catalogue);
  const auto lost = [&](const StoredEntry& entry) { return !comparison.keeps(entry.head); };
  const auto is_failure = [](const StoredEntry& entry) { return entry.head.kind == EntryHead::Kind::failure; };

  std::vector<std::string> losses;
  std::size_t points = 0;
  for (const auto& [key, entries] : store.inventory()) {
    const auto entry = std::ranges::find_if(
        entries, [&](const StoredEntry& one) { return lost(one) && (one.published || !published_only); });
    if (entry == entries.end() || std::ranges::any_of(entries, is_failure) || ++points > most_explained) continue;
    std::uint64_t replicas = 0;
    for (const StoredEntry& other : entries) {
      if (other.published || !published_only) replicas = std::max(replicas, other.head.end());
    }
    losses.push_back(comparison.explain(entry->head, identities_of(store.load(entry->location)), replicas));
  }
  std::ranges::sort(losses);
  losses.erase(std::unique(losses.begin(), losses.end()), losses.end());
  if (points > most_explained) losses.push_back(fmt::format("{} stored points are affected in all", points));
  if (points > 0) return losses;

  for (auto& [key, entries] : store.inventory()) {
    const bool failed = std::ranges::any_of(entries, is_failure);
    for (const StoredEntry& entry : entries) {
      if (lost(entry)) failed ? store.discard(entry.location) : store.set_aside(entry.location);
    }
    std::erase_if(entries, lost);
  }
  return {};
}

}  // namespace longtau

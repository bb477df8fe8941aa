#include "experiment/probe.hpp"

#include <algorithm>
#include <utility>

#include "engine/summary.hpp"

namespace longtau {
namespace {

constexpr double probe_length = 1 << 14;
constexpr int most_blocks = 4000;
constexpr double most_seconds = 0.2;

std::optional<Record> short_run(const PointSpec& spec, const Catalogue& catalogue) {
  try {
    const Point point = bind_point(spec, catalogue);
    Job job(point, 0, point.replicas);
    for (int blocks = 0; job.advance(); ++blocks) {
      if (blocks > most_blocks) return std::nullopt;
    }
    std::vector<ReplicaResult> replicas = job.collect();
    std::ranges::sort(replicas, {}, &ReplicaResult::replica);
    const PointSummary summary = summarise_point(point, std::move(replicas));
    if (!summary.failure.empty()) return std::nullopt;
    if (summary.analyses.empty()) return summary.model;
    if (summary.analyses.front().failure.empty()) return summary.analyses.front().record;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // the real run will say what is wrong, if anything is
  }
  return std::nullopt;
}

/// Shortens the model, if it has a length. Returns whether the point is then cheap.
bool shorten(PointSpec& spec, const Catalogue& catalogue) {
  const auto bound = [&]() -> std::optional<Point> {
    try {
      return bind_point(spec, catalogue);
    } catch (const InputError&) {
      return std::nullopt;
    }
  };
  const Value analyses = std::exchange(spec.analyses, Value::map());
  std::optional<Point> point = bound();
  if (point && point->numbers.contains("length") && point->numbers.at("length") > probe_length) {
    spec.model.set("length", probe_length);
  }
  spec.analyses = analyses;
  point = bound();
  return point && cost_of(*point).seconds < most_seconds;
}

}  // namespace

const std::optional<Prober::Finding>& Prober::probe(const PointSpec& spec, const std::string& analysis) {
  const Value* settings = spec.analyses.find(analysis);
  const std::string key =
      analysis + '\n' + (settings != nullptr ? to_string(*settings) : "") + '\n' + to_string(spec.model);
  const auto [entry, fresh] = findings_.try_emplace(key);
  if (!fresh) return entry->second;

  if (spec.model.type != Value::Type::map) return entry->second;
  for (const bool complete : {true, false}) {
    // Some quantities, such as bands, need more than one replica.
    PointSpec trial{spec.seed, std::min<std::uint64_t>(spec.replicas, 2), spec.model, Value::map()};
    if (settings != nullptr) {
      Value& kept = trial.analyses.items.emplace_back(*settings);
      if (!complete)
        std::erase_if(kept.items, [](const Value& item) { return item.key != "type" && item.key != "of"; });
    }
    if (!shorten(trial, catalogue_)) continue;
    if (std::optional<Record> record = short_run(trial, catalogue_))
      return entry->second = Finding{std::move(*record), complete};
  }
  return entry->second;
}

}  // namespace longtau

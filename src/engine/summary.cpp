#include "engine/summary.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/distributions.hpp"

namespace longtau {
namespace {

/// Adds `_low` and `_high`, between which 95% of single replicas lie, for every result that each of them gives.
void add_band(Record& record, const Analysis& analysis, std::vector<Sums> replicas) {
  analysis.align(replicas);
  std::vector<Record> singles;
  for (const Sums& sums : replicas) {
    try {
      singles.push_back(analysis.estimate(sums));
    } catch (const Failure&) {
      record.notes.emplace_back("There is no band, since a single replica is too short for this analysis.");
      return;
    }
  }
  std::vector<Quantity> limits;
  for (const Quantity& quantity : record.quantities) {
    if (quantity.exact || quantity.role != Quantity::Role::result) continue;
    Quantity low{quantity.name + "_low", "2.5% quantile over replicas", quantity.dims};
    Quantity high{quantity.name + "_high", "97.5% quantile over replicas", quantity.dims};
    for (std::size_t i = 0; i < quantity.values.size(); ++i) {
      std::vector<double> values;
      for (const Record& single : singles) {
        const Quantity* own = single.find(quantity.name);
        if (own != nullptr && own->values.size() == quantity.values.size() && !std::isnan(own->values[i])) {
          values.push_back(own->values[i]);
        }
      }
      std::ranges::sort(values);
      low.values.push_back(sample_quantile(values, 0.025));
      high.values.push_back(sample_quantile(values, 0.975));
    }
    for (Quantity* limit : {&low, &high}) {
      limit->logarithmic = quantity.logarithmic;
      limits.push_back(limit->detail());
    }
  }
  record.quantities.insert(record.quantities.end(), limits.begin(), limits.end());
}

Record summarise_analysis(const BoundAnalysis& bound, std::size_t index, std::vector<ReplicaResult>& replicas) {
  std::vector<Sums> parts;
  for (ReplicaResult& replica : replicas) {
    ReplicaSums& sums = replica.analyses.at(index);
    if (!sums.failure.empty()) throw Failure(sums.failure);
    if (replicas.size() == 1) {
      parts = std::move(sums.parts);
    } else if (!sums.parts.empty()) {
      parts.push_back(sums.parts.size() == 1 ? std::move(sums.parts[0])
                                             : merge(*bound.analysis, std::move(sums.parts)));
    }
  }
  if (parts.empty()) throw Failure("the channel '" + bound.channel.name + "' has no samples");
  if (!bound.band || replicas.size() == 1) return bound.analysis->summarise(std::move(parts));
  Record record = bound.analysis->summarise(parts);
  add_band(record, *bound.analysis, std::move(parts));
  return record;
}

}  // namespace

PointSummary summarise_point(const Point& point, std::vector<ReplicaResult> replicas) {
  PointSummary summary;
  summary.replicas = replicas.size();
  std::vector<double> tallies;
  for (const ReplicaResult& replica : replicas) {
    summary.steps += replica.steps;
    tallies.resize(std::max(tallies.size(), replica.tallies.size()));
    for (std::size_t i = 0; i < replica.tallies.size(); ++i) tallies[i] += replica.tallies[i];
  }
  summary.model = point.model->summarise(summary.steps, tallies);
  if (!point.shape.caution.empty()) summary.model.notes.push_back(point.shape.caution);
  for (std::size_t i = 0; i < point.analyses.size(); ++i) {
    const BoundAnalysis& bound = point.analyses[i];
    AnalysisSummary& entry = summary.analyses.emplace_back(AnalysisSummary{bound.name, bound.type, bound.channel.name});
    try {
      entry.record = summarise_analysis(bound, i, replicas);
    } catch (const Failure& failure) {
      entry.failure = failure.what();
    }
  }
  return summary;
}

}  // namespace longtau

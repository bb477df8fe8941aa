/// One point of a sweep: a model and its analyses, checked and ready to run.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "longtau/catalogue.hpp"
#include "longtau/value.hpp"

namespace longtau {

/// A point as the user wrote it. This is what travels to a worker.
struct PointSpec {
  std::uint64_t seed = 0;
  std::uint64_t replicas = 1;
  Value model;     ///< a map with a `type`
  Value analyses;  ///< a map from result names to settings, whose `type` defaults to the name

  void archive(Archive& a) { a(seed, replicas, model, analyses); }
};

struct BoundAnalysis {
  std::string name;
  std::string type;
  /// Type, revision, channel and every parameter that shapes the sums, as "key=value" lines. The name is not in it.
  std::string identity;
  /// Hash of the point's key and of `identity`. With a replica's index, it names that replica's sums for good.
  std::uint64_t key = 0;
  Channel channel;
  bool band = false;
  std::shared_ptr<const Analysis> analysis;

  /// Null for an analysis that streams.
  const WholeSeries* whole() const { return dynamic_cast<const WholeSeries*>(analysis.get()); }
};

struct Point {
  std::string type;
  /// Seed, type, revision, fingerprint and every model parameter, as "key=value" lines.
  std::string identity;
  /// Hash of `identity`.
  std::uint64_t key = 0;
  /// Key of the replicas' random streams: of the seed, the type, the fingerprint and the parameters.
  std::uint64_t stream = 0;
  /// The replicas to run, which is 1 where more would be copies.
  std::uint64_t replicas = 1;
  /// The model's numeric parameters, defaults included, by the last part of their names.
  std::map<std::string, double> numbers;
  Shape shape;
  std::shared_ptr<const Model> model;
  /// A job may run any subset of these: the sums of one do not depend on the others.
  std::vector<BoundAnalysis> analyses;
};

/// Throws InputError with every problem of the model and of the analyses.
Point bind_point(const PointSpec& spec, const Catalogue& catalogue);

/// The parameters that every analysis has besides its own.
struct CommonAnalysisParams {
  std::string of;
  bool band = false;
  void describe(Fields& fields);
};

struct PointCost {
  double seconds = 0;     ///< for each replica, when `lanes` of them run together
  double bytes = 0;       ///< for a job with `lanes` replicas in flight
  std::size_t lanes = 1;  ///< replicas that a job advances together; fewer cost more time each
  double samples = 0;     ///< model steps in a replica, roughly
};

PointCost cost_of(const Point& point);

}  // namespace longtau

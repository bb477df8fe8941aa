// One suite over the whole catalogue: however a replica is run, it gives the same bits.
#include <algorithm>

#include "engine/summary.hpp"
#include "support.hpp"

namespace longtau {
namespace {

std::string bytes_of(ReplicaResult result) {
  Archive archive;
  archive(result);
  return archive.bytes();
}

/// Every model that runs without a file, with every analysis that reads one channel.
std::vector<Point> all_points() {
  const Catalogue catalogue = standard_catalogue();
  Value analyses = Value::map();
  for (const AnalysisEntry& entry : catalogue.analyses) {
    if (entry.name != "dcca") analyses.set(entry.name, Value::map());
  }
  analyses.set("logarithmic", Value::map({{"type", "pdf"}, {"scale", "log"}}));
  std::vector<Value> models{Value::map({{"type", "fbm"}, {"method", "streaming"}, {"hurst", 0.8}}),
                            Value::map({{"type", "langevin"},
                                        {"preset", "M2"},
                                        {"burn_in", 1500},
                                        {"persistence.order", 7},
                                        {"persistence.p", "0.9 - k/200"}})};
  for (const ModelEntry& entry : catalogue.models) {
    if (entry.name == "data") continue;
    models.push_back(Value::map({{"type", entry.name}}));
    if (entry.name.ends_with("_events")) models.back().set("sigma", 0.01);
    if (entry.name.ends_with("_events") && entry.name != "power_law_events") models.back().set("hurst", 0.8);
  }
  std::vector<Point> points;
  for (Value& model : models) {
    model.set("length", 6001);
    points.push_back(bind_point({3, 37, model, analyses}, catalogue));
  }
  return points;
}

TEST(Job, AReplicaDoesNotDependOnItsNeighbours) {
  for (const Point& point : all_points()) {
    const std::vector<ReplicaResult> together = run_job(point, 0, 37);
    ASSERT_EQ(together.size(), 37);
    for (const auto& [first, count] : {std::pair(0, 1), std::pair(1, 11), std::pair(33, 4)}) {
      for (const ReplicaResult& apart : run_job(point, first, count)) {
        EXPECT_TRUE(bytes_of(apart) == bytes_of(together[apart.replica])) << point.type << " " << apart.replica;
      }
    }
    EXPECT_FALSE(together[1].analyses[0].parts[0].values == together[2].analyses[0].parts[0].values) << point.type;
  }
}

TEST(Job, AnAnalysisDoesNotDependOnTheOthers) {
  for (const Point& point : all_points()) {
    const ReplicaResult together = run_job(point, 0, 1).front();
    for (std::size_t i = 0; i < point.analyses.size(); ++i) {
      Point alone = point;
      alone.analyses = {point.analyses[i]};
      ReplicaResult expected = together;
      expected.analyses = {together.analyses[i]};
      EXPECT_TRUE(bytes_of(run_job(alone, 0, 1).front()) == bytes_of(expected))
          << point.type << " " << point.analyses[i].name;
    }
  }
}

TEST(Job, CarriesOnFromACheckpointAtAnyBlock) {
  for (const Point& point : all_points()) {
    auto job = std::make_unique<Job>(point, 0, 3);
    while (job->advance()) {
      Archive saved;
      job->archive(saved);
      job = std::make_unique<Job>(point, 0, 3);
      Archive restored(saved.bytes());
      job->archive(restored);
    }
    EXPECT_EQ(job->progress(), 1);
    const std::vector<ReplicaResult> undisturbed = run_job(point, 0, 3);
    const std::vector<ReplicaResult> resumed = job->collect();
    ASSERT_EQ(resumed.size(), 3);
    for (const ReplicaResult& result : resumed)
      EXPECT_TRUE(bytes_of(result) == bytes_of(undisturbed[result.replica])) << point.type;
  }
}

TEST(Job, InstructionSetsAgreeToRounding) {
  const Point point = bind_point(
      {1, 4, Value::map({{"type", "langevin"}, {"preset", "M1"}, {"length", 20'000}, {"persistence.p", 0.7}}),
       Value::map({{"dfa", Value::map()}, {"psd", Value::map()}})},
      standard_catalogue());
  const PointSummary best = summarise_point(point, run_job(point, 0, 4));
  testing::on_every_target([&] {
    const PointSummary summary = summarise_point(point, run_job(point, 0, 4));
    EXPECT_NEAR(summary.analyses[0].record.value("hurst"), best.analyses[0].record.value("hurst"), 1e-9);
    EXPECT_NEAR(summary.analyses[1].record.value("slope"), best.analyses[1].record.value("slope"), 1e-9);
  });
}

Point small_point(const Value& analysis, double length = 1000) {
  return bind_point({0, 200, Value::map({{"type", "fbm"}, {"length", length}}), Value::map({{"it", analysis}})},
                    standard_catalogue());
}

TEST(Point, KeysFollowWhatShapesTheSums) {
  const Point plain = small_point(Value::map({{"type", "dfa"}}));
  const Value same =
      Value::map({{"type", "DFA"}, {"order", "3 - 2"}, {"of", "increments"}, {"fit", Value::list({10, 50})}});
  EXPECT_EQ(small_point(same).analyses[0].key, plain.analyses[0].key);
  EXPECT_NE(small_point(Value::map({{"type", "dfa"}, {"order", 2}})).analyses[0].key, plain.analyses[0].key);
  EXPECT_NE(small_point(Value::map({{"type", "dfa"}}), 1001).stream, plain.stream);
}

TEST(Point, ReportsEveryProblemAtOnce) {
  const Value model = Value::map({{"type", "markov_events"}, {"hurst", 1.2}, {"sigam", 0.1}});
  try {
    bind_point({0, 1, model, Value::map({{"dfa.order", 1.5}, {"spd", Value()}})}, standard_catalogue());
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(),
                 "model.hurst is 1.2; expected a number in [0.02, 0.99]\n"
                 "unknown key 'sigam' for model 'markov_events'; did you mean 'sigma'?\n"
                 "analyses.dfa.order is 1.5; expected a whole number in [1, 5]\n"
                 "unknown analysis 'spd'; did you mean 'psd'?");
  }
  EXPECT_THROW(small_point(Value::map({{"type", "psd"}, {"of", "counts"}})), InputError);
  EXPECT_THROW(small_point(Value::map({{"type", "dfa"}, {"fit", Value::list({500, 900})}})), InputError);
}

TEST(Summary, TheBandHoldsSingleReplicasAndTheErrorTheirMean) {
  const Point point = small_point(Value::map({{"type", "moments"}, {"of", "increments"}, {"band", true}}), 100);
  const Record r = summarise_point(point, run_job(point, 0, 200)).analyses[0].record;
  // A mean of 100 unit deviates has the deviation 0.1. Its 2.5% quantile from 200 draws is good to 0.019.
  EXPECT_NEAR(r.value("mean_low"), -0.196, 4 * 0.019);
  EXPECT_NEAR(r.value("mean_high"), 0.196, 4 * 0.019);
  EXPECT_NEAR(r.error("mean") / (0.1 / std::sqrt(200)), 1, 4 / std::sqrt(2 * 63));
}

}  // namespace
}  // namespace longtau

#include "methods/reconstruct/reconstruct.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "formula/formula.hpp"
#include "longtau/series.hpp"
#include "methods/reconstruct/formulas.hpp"
#include "methods/reconstruct/shrink.hpp"

namespace longtau::reconstruction {
namespace {

constexpr double dt = 0.01;

std::vector<double> langevin(const char* drift, double p, double q, double length = 1e5, std::uint64_t replica = 0) {
  return simulate(Value::map({{"type", "langevin"},
                              {"drift", drift},
                              {"length", length},
                              {"burn_in", 2000},
                              {"persistence.p", p},
                              {"persistence.q", q}}),
                  1, replica);
}

/// Five standard errors, since the posterior of a jump has exponential tails.
void expect_near(Estimate estimate, double truth) { EXPECT_NEAR(estimate.value, truth, 5 * estimate.error); }

/// Checks every bin, and returns the RMS error of the drift.
double expect_curves(const Reconstruction& result, const char* drift, const char* diffusion = "1") {
  const Formula a(drift, {"y"});
  const Formula b(diffusion, {"y"});
  double squares = 0;
  for (const Coefficients& bin : result.bins) {
    expect_near(bin.drift, a(bin.y));
    expect_near(bin.diffusion, b(bin.y));
    squares += std::pow(bin.drift.value - a(bin.y), 2);
  }
  EXPECT_GT(result.fit.pvalue, 1e-3);
  return std::sqrt(squares / static_cast<double>(result.bins.size()));
}

Record analysed(const std::vector<double>& series, Value settings = Value::map()) {
  settings.set("type", "reconstruct");
  return analyse(series, settings, Kind::walk, dt);
}

std::string failure_of(const std::vector<double>& series, Options options = {}) {
  try {
    reconstruct(series, options);
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "";
}

TEST(Reconstruct, SplinesReproduceACubicOnUnevenKnots) {
  LevelGrid grid;
  for (int i = 0; i <= 32; ++i) grid.edges.push_back(std::exp(i / 16.0));
  std::vector<Observation> observations;
  for (std::size_t cell = 0; cell < grid.cells(); ++cell) {
    observations.push_back({{cell, 0.3}, std::pow(grid.level({cell, 0.3}) - 2, 3), 1});
  }
  const Smooth smooth(grid, 4, observations);
  for (const double y : {1.0, 2.5, 7.0}) EXPECT_NEAR(smooth.curve(grid.locate(y)), std::pow(y - 2, 3), 1e-10);
  double leverage = 0;
  for (const Observation& o : observations) leverage += std::pow(smooth.gram.error(smooth.basis, o.at), 2);
  EXPECT_NEAR(leverage, 7, 1e-10);
}

TEST(Reconstruct, FindsTheDriftUnderAnyAsymmetry) {
  for (const double up : {0.02, 0.1, 0.3, 0.9}) {
    const Reconstruction result = reconstruct(langevin("-y", up, 1 - up), {dt});
    EXPECT_LT(expect_curves(result, "-y"), 0.02) << up;
    EXPECT_EQ(result.order, 1);
    expect_near(result.p[0], up);
    expect_near(result.q[0], 1 - up);
    EXPECT_LT(result.symmetry_pvalue, 1e-10);
  }
}

TEST(Reconstruct, FollowsADriftThatIsNoPolynomial) {
  EXPECT_LT(expect_curves(reconstruct(langevin("-y + sin(3*y)", 0.8, 0.7, 3e5), {dt}), "-y + sin(3*y)"), 0.02);
}

TEST(Reconstruct, NumbersPatternsAsTheModelDoesAndAllowsForAWall) {
  const std::vector p{0.8, 0.5, 0.7, 0.4};
  const std::vector q{0.7, 0.8, 0.4, 0.6};
  const auto series = simulate(Value::map({{"type", "langevin"},
                                           {"preset", "M2"},
                                           {"length", 2e5},
                                           {"persistence.p", Value::list({p.begin(), p.end()})},
                                           {"persistence.q", Value::list({q.begin(), q.end()})}}));
  const Reconstruction result = reconstruct(series, {dt});
  expect_curves(result, "1/2 - y^2", "y");
  EXPECT_NEAR(result.walls.low, 0, 1e-3);
  EXPECT_TRUE(std::isnan(result.walls.high));
  ASSERT_EQ(result.order, 3);
  for (std::size_t k = 0; k < p.size(); ++k) {
    expect_near(result.p[k], p[k]);
    expect_near(result.q[k], q[k]);
  }
  EXPECT_EQ(reconstruct(series, {.dt = dt, .order = 4}).p.size(), 8U);
  const FitTest too_low = reconstruct(series, {.dt = dt, .order = 2}).fit;
  EXPECT_LT(too_low.pvalue, 1e-10);
  EXPECT_EQ(too_low.worst, Misfit::order);
}

TEST(Reconstruct, WithoutPersistenceItIsAsGoodAsTheStandardProcedure) {
  const Reconstruction result = reconstruct(langevin("-y", 0.5, 0.5), {dt});
  double squares = 0;
  for (const Coefficients& bin : result.standard) squares += std::pow(bin.drift.value + bin.y, 2);
  EXPECT_LT(expect_curves(result, "-y"), std::sqrt(squares / 30));
  EXPECT_GT(result.persistence_pvalue, 1e-3);
}

TEST(Reconstruct, IntervalsCoverAndTestsHoldTheirSize) {
  constexpr int runs = 100;
  double covered = 0;
  int misfits = 0;
  int asymmetries = 0;
  for (int run = 0; run < runs; ++run) {
    const Reconstruction result = reconstruct(langevin("-y", 0.7, 0.7, 1e4, run), {dt});
    for (const Coefficients& bin : result.bins) covered += std::abs(bin.drift.value + bin.y) < 1.96 * bin.drift.error;
    misfits += result.fit.pvalue < 0.2;
    asymmetries += result.symmetry_pvalue < 0.2;
  }
  // A curve has seven coefficients, so the standard errors are about 0.01 and 4.
  EXPECT_NEAR(covered / (30 * runs), 0.95, 0.035);
  EXPECT_NEAR(misfits, 20, 13);
  EXPECT_NEAR(asymmetries, 20, 13);
}

TEST(Reconstruct, GapsTiesAndUnitsDoNoHarm) {
  std::vector<double> series = langevin("-y", 0.8, 0.4);
  for (std::size_t i = 0; i < series.size(); ++i) {
    series[i] = i % 7 == 0 ? not_a_number : 5e6 + std::round(1e4 * series[i]);
  }
  const Reconstruction result = reconstruct(series, {.dt = 60});
  EXPECT_GT(result.ties, 0);
  EXPECT_NEAR(result.steps, 1e5 * 5 / 7, 3);
  expect_curves(result, "(5e6 - y) * 0.01/60", "1e8 * 0.01/60");
  expect_near(result.p[0], 0.8);
  expect_near(result.q[0], 0.4);
}

TEST(Reconstruct, TellsADisplacedWellFromAShiftByAsymmetry) {
  const Record displaced = analysed(langevin("0.8 - y", 0.7, 0.7));
  EXPECT_EQ(displaced["shift_cause"].text, "none");
  expect_near({displaced.value("well"), displaced.error("well")}, 0.8);

  const Record pushed = analysed(langevin("-y", 0.55, 0.45));
  EXPECT_EQ(pushed["shift_cause"].text, "asymmetry");
  expect_near({pushed.value("well"), pushed.error("well")}, 0);
  // The mean kick is (2p - 1) sqrt(2 b dt / pi).
  expect_near({pushed.value("shift"), pushed.error("shift")}, 0.798);

  EXPECT_TRUE(std::isnan(analysed(langevin("-y", 0.8, 0.2)).value("well")));
  EXPECT_EQ(analysed(langevin("0", 0.7, 0.7))["shift_cause"].text, "unknown");
}

TEST(Reconstruct, ASeriesOutsideTheModelGetsNoCurve) {
  const std::vector<double> series = langevin("-y", 0.8, 0.7);
  const auto fbm = simulate(Value::map({{"type", "fbm"}, {"hurst", 0.7}, {"length", 2e4}}));
  for (const Record& record : {analysed(fbm), analysed(series, Value::map({{"thin", 5}}))}) {
    EXPECT_EQ(record["fit"].text, "does not fit");
    EXPECT_EQ(record["account"].text, "none");
    for (const char* name : {"drift", "diffusion", "p", "q", "order", "well"}) {
      for (const double value : record[name].values) EXPECT_TRUE(std::isnan(value)) << name;
    }
    EXPECT_TRUE(std::isfinite(record["standard_drift"].values[0]));
  }
  const Record forced = analysed(fbm, Value::map({{"level", 0}}));
  EXPECT_EQ(forced["fit"].text, "does not fit");
  EXPECT_TRUE(std::isfinite(forced["drift"].values[0]));
}

TEST(Reconstruct, NamesWhatIsWrongWithASeries) {
  const auto made = [](double (*sample)(double)) {
    std::vector<double> series(5000);
    for (std::size_t i = 0; i < series.size(); ++i) series[i] = sample(static_cast<double>(i));
    return series;
  };
  const std::pair<std::string, const char*> cases[] = {
      {failure_of({}), "too short"},
      {failure_of(made([](double i) { return std::fmod(i, 2) == 0 ? i : not_a_number; })), "too short"},
      {failure_of(made([](double) { return 3.0; })), "constant"},
      {failure_of(made([](double i) { return 0.1 * i; })), "no noise"},
      {failure_of(langevin("-y", 0.5, 0.5, 5000), {.order = 12}), "too short for order 12"}};
  for (const auto& [message, cause] : cases) EXPECT_NE(message.find(cause), std::string::npos) << cause;
}

TEST(Reconstruct, ADiscreteSeriesGetsTheStandardCurvesAndTheReason) {
  Rng rng(1);
  std::vector<double> counts(5000);
  for (double& count : counts) count = std::floor(3 * rng.uniform());
  const Record record = analysed(counts);
  EXPECT_EQ(record["fit"].text, "does not fit");
  EXPECT_NE(record.notes.front().find("repeats the same values"), std::string::npos);
  int levels = 0;
  for (std::size_t i = 0; i < record["y"].values.size(); ++i) {
    const double y = record["y"].values[i];
    EXPECT_TRUE(std::isnan(record["drift"].values[i]));
    if (std::isnan(y)) continue;
    ++levels;
    // The next count is 1 on average, to within 0.02 at each level.
    EXPECT_NEAR(record["standard_drift"].values[i] * record.value("dt"), 1 - y, 0.08);
  }
  EXPECT_EQ(levels, 3);
}

TEST(Reconstruct, ThePotentialIsThatOfTheStationaryDensity) {
  const Record record = analysed(simulate(Value::map(
      {{"type", "langevin"}, {"drift", "4 - y"}, {"diffusion", "y"}, {"start", 4}, {"dt", dt}, {"length", 4e5}})));
  // The density is y^7 exp(-2 y). Over 4,000 relaxation times a level has an error of 0.03, and a height one of 0.06.
  EXPECT_NEAR(record["wells"].values[0], 4, 0.12);
  EXPECT_NEAR(record["potential_wells"].values[0], 3.5, 0.12);
  for (const std::size_t node : {30, 100}) {
    const double y = record["node"].values[node];
    EXPECT_NEAR(record["potential"].values[node], 2 * (y - 3.5) - 7 * std::log(y / 3.5), 0.24);
  }
}

TEST(Reconstruct, OnlyASmoothTableIsShrunk) {
  std::vector<SideCounts> table(64, SideCounts{{30, 70}});
  table[10] = {{70, 30}};
  const std::vector<Estimate> smooth = shrink(table);
  EXPECT_LT(smooth[30].error, 0.6 * std::sqrt(0.21 / 100));
  EXPECT_DOUBLE_EQ(smooth[10].value, 0.3);
  for (std::size_t k = 0; k < table.size(); ++k)
    table[k] = k % 2 == 0 ? SideCounts{{3000, 7000}} : SideCounts{{7000, 3000}};
  EXPECT_NEAR(shrink(table)[30].value, 0.7, 1e-3);
}

TEST(Reconstruct, FormulasFollowTheTable) {
  for (const char* drift : {"1 - y^3", "1 - y + sin(6*y)"}) {
    const Formula truth(drift, {"y"});
    std::vector<Coefficients> table;
    for (int i = 0; i <= 128; ++i) table.push_back({i / 64.0 - 1, {truth(i / 64.0 - 1), 1e-3}, {2, 1e-2}});
    const Formulas formulas = to_formulas(table, {-2, 2});
    const Formula fitted(formulas.drift, {"y"});
    EXPECT_EQ(formulas.diffusion, "2");
    EXPECT_EQ(formulas.drift.find("abs") == std::string::npos, truth.polynomial(5).has_value());
    for (const double y : {-1.0, -0.31, 0.5, 1.0}) EXPECT_NEAR(fitted(y), truth(y), 0.005);
    EXPECT_LE(fitted(2.0), fitted(1.0) + 1e-9);
    EXPECT_GE(fitted(-2.0), fitted(-1.0) - 1e-9);
  }
}

}  // namespace
}  // namespace longtau::reconstruction

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "longtau/series.hpp"
#include "methods/reconstruct/hidden/level_filter.hpp"
#include "methods/reconstruct/hidden/sign_filter.hpp"
#include "methods/reconstruct/reconstruct.hpp"
#include "methods/reconstruct/well.hpp"

namespace longtau::reconstruction {
namespace {

double single_well(double y) { return -y; }
double double_well(double y) { return y - y * y * y; }

/// A Langevin model of unit diffusion and its instrument, by a plain loop.
struct System {
  std::function<double(double)> drift = single_well;
  double dt = 0.01;
  int steps_per_sample = 1;
  std::vector<double> up{0.5};  ///< after each pattern of signs, the latest in bit 0
  std::function<double(Rng&)> kick = [](Rng& rng) { return rng.normal(); };
  double noise = 0;
  double rounding = 0;

  std::vector<double> series(std::size_t length, std::uint64_t seed = 1) const {
    Rng rng(seed);
    std::vector<double> samples;
    const double h = dt / steps_per_sample;
    double y = 0;
    std::size_t pattern = 0;
    for (std::size_t i = 0; i < length + 500; ++i) {
      for (int k = 0; k < steps_per_sample; ++k) {
        const double size = std::abs(kick(rng)) * std::sqrt(h);
        const double step = drift(y) * h + (rng.uniform() < up[pattern] ? size : -size);
        y += step;
        pattern = (2 * pattern + (step > 0 ? 1 : 0)) % up.size();
      }
      const double seen = y + noise * rng.normal();
      if (i >= 500) samples.push_back(rounding > 0 ? rounding * std::round(seen / rounding) : seen);
    }
    return samples;
  }

  double drift_error(const std::vector<Coefficients>& bins) const {
    double squares = 0;
    for (const Coefficients& bin : bins) squares += std::pow(bin.drift.value - drift(bin.y), 2);
    return std::sqrt(squares / static_cast<double>(bins.size()));
  }

  /// The bounds are about three times the RMS errors over seeds in docs/methods/reconstruct.md, at this length.
  Reconstruction expect_recovered(const std::vector<double>& samples, double drift_bound,
                                  double diffusion_bound) const {
    Reconstruction result = reconstruct(samples, {dt});
    EXPECT_GT(result.fit.pvalue, 1e-3);
    EXPECT_LT(drift_error(result.bins), drift_bound);
    EXPECT_NEAR(result.bins[15].diffusion.value, 1, diffusion_bound);
    return result;
  }
};

double student(Rng& rng) {
  std::array<double, 6> normals{};
  rng.normals(normals);
  return normals[0] * std::sqrt(3 / std::inner_product(normals.begin() + 1, normals.end(), normals.begin() + 1, 0.0));
}

Record analysed(const std::vector<double>& series, double dt) {
  return analyse(series, Value::map({{"type", "reconstruct"}}), Kind::walk, dt);
}

bool mentions(const Record& record, const char* words) {
  return std::ranges::any_of(record.notes, [&](const auto& note) { return note.find(words) != std::string::npos; });
}

void expect_gradient(const Likelihood& likelihood, const Space& space, const Form& form) {
  const std::vector<double> directions = space.directions(form);
  const std::size_t free = directions.size() / space.size();
  std::vector<double> amounts(free);
  Rng(5).normals(amounts);
  Parameters at = multiply(amounts, directions, free);
  for (double& x : at) x *= 0.2;
  at[space.log_noise()] = -1.5;
  const std::vector<double> scores = likelihood.evaluate(at, form, directions, nullptr).scores;
  for (std::size_t p = 0; p < free; ++p) {
    const auto moved = [&](double distance) {
      Parameters there = at;
      for (std::size_t i = 0; i < at.size(); ++i) there[i] += distance * directions[p * at.size() + i];
      return likelihood.evaluate(there, form, std::span(directions).first(at.size()), nullptr).log_likelihood;
    };
    double sum = 0;
    for (std::size_t i = p; i < scores.size(); i += free) sum += scores[i];
    const double expected = (moved(1e-4) - moved(-1e-4)) / 2e-4;
    EXPECT_NEAR(sum, expected, 1e-3 * (std::abs(expected) + 10)) << "order " << form.order << ", parameter " << p;
  }
}

TEST(Instrument, ScoresAreTheDerivativesOfTheLikelihoods) {
  std::vector<double> series = System{.dt = 0.1, .noise = 0.1}.series(3000);
  for (std::size_t i = 0; i < series.size(); i += 20) series[i] = not_a_number;
  const Steps steps(series, Levels(series), 0.02, 0.98, 1);
  const Space space(steps, 0.35, 2, 2);
  expect_gradient(SignFilter(series, space), space, {2, 1});
  expect_gradient(SignFilter(series, space), space, {1, 2, 2, true, true});
  expect_gradient(LevelFilter(series, space, 0.35), space, {2, 1});
}

TEST(Instrument, NoiseIsTakenOutOfADoubleWell) {
  const System system{.drift = double_well, .noise = 0.1};
  const Reconstruction result = system.expect_recovered(system.series(100'000), 0.18, 0.03);
  EXPECT_NEAR(result.instrument.noise.value, 0.1, 0.002);
  EXPECT_FALSE(result.instrument.continuous);
  const Zeros zeros = find_zeros(result.table);
  ASSERT_EQ(zeros.wells.size(), 2U);
  ASSERT_EQ(zeros.barriers.size(), 1U);
  EXPECT_NEAR(zeros.wells[0].value, -1, 0.1);
  EXPECT_NEAR(zeros.wells[1].value, 1, 0.1);
  EXPECT_NEAR(zeros.barriers[0].value, 0, 0.2);
}

TEST(Instrument, SlowSamplingGivesTheDriftInContinuousTime) {
  for (const double noise : {0.0, 0.2}) {
    const System system{.drift = double_well, .dt = 0.2, .steps_per_sample = 40, .noise = noise};
    const Reconstruction result = system.expect_recovered(system.series(20'000), 0.1, 0.07);
    EXPECT_TRUE(result.instrument.continuous);
    EXPECT_NEAR(result.instrument.noise.value, noise, 0.015);
  }
}

TEST(Instrument, ALinearDriftThatIsSampledSlowlyIsContinuousUnlessToldOtherwise) {
  const System system{.dt = 0.5, .steps_per_sample = 50};
  const std::vector<double> series = system.series(10'000);
  EXPECT_TRUE(system.expect_recovered(series, 0.09, 0.06).instrument.continuous);
  const Reconstruction map = reconstruct(series, {.dt = 0.5, .sampling = Sampling::discrete});
  EXPECT_NEAR(relaxation(map.bins, 0.5), 1 - std::exp(-0.5), 0.04);
}

TEST(Instrument, PersistenceOfThirdOrderIsFoundUnderNoise) {
  const System system{.up = {0.3, 0.5, 0.6, 0.65, 0.5, 0.8, 0.4, 0.9}, .noise = 0.02};
  const Reconstruction result = system.expect_recovered(system.series(40'000), 0.3, 0.04);
  ASSERT_EQ(result.order, 3);
  EXPECT_NEAR(result.p[0].value, 0.9, 0.03);
  EXPECT_NEAR(result.q[0].value, 0.7, 0.05);
  EXPECT_NEAR(result.instrument.noise.value, 0.02, 0.003);
  EXPECT_GT(system.drift_error(result.standard), 1);
}

TEST(Instrument, RoundingIsFound) {
  const System system{.up = {0.2, 0.8}, .rounding = 0.1};
  const Reconstruction result = system.expect_recovered(system.series(40'000), 0.35, 0.04);
  EXPECT_NEAR(result.instrument.rounding, 0.1, 1e-9);
  EXPECT_NEAR(result.instrument.noise.value, 0.1 / std::sqrt(12), 1e-9);
  EXPECT_NEAR(result.p[0].value, 0.8, 0.03);
}

TEST(Instrument, TheLawOfTheKicksIsFound) {
  // The asymmetry is so weak that a normal law would misplace the drift.
  System system{.up = {0.6}, .kick = student};
  const Reconstruction heavy = system.expect_recovered(system.series(100'000), 0.06, 0.04);
  EXPECT_EQ(heavy.kicks.family, KickFamily::student);
  EXPECT_NEAR(heavy.kicks.shape.value, 5, 0.35);

  system.kick = [](Rng& rng) { return std::log(1 - rng.uniform()) / std::numbers::sqrt2; };
  const Reconstruction laplace = system.expect_recovered(system.series(100'000), 0.06, 0.04);
  EXPECT_EQ(laplace.kicks.family, KickFamily::exponential_power);
  EXPECT_NEAR(laplace.kicks.shape.value, 1, 0.03);
}

TEST(Instrument, HeavyTailsAreFoundUnderNoise) {
  const System system{.kick = student, .noise = 0.05};
  const Reconstruction result = system.expect_recovered(system.series(30'000), 0.3, 0.08);
  EXPECT_EQ(result.kicks.family, KickFamily::student);
  EXPECT_NEAR(result.kicks.shape.value, 5, 1.2);
  EXPECT_NEAR(result.instrument.noise.value, 0.05, 0.004);
}

TEST(Instrument, ChangingSizesLeaveTheDriftAndThePersistence) {
  const System system{.up = {0.3, 0.8}, .kick = [count = 0](Rng& rng) mutable {
                        return rng.normal() * (++count / 100 % 2 == 0 ? 1.2 : 0.75);
                      }};
  const Record record = analysed(system.series(100'000), system.dt);
  EXPECT_EQ(record["fit"].text, "does not fit");
  EXPECT_NEAR(record["drift"].values[15], -record["y"].values[15], 0.03);
  EXPECT_NEAR(record["p"].values[0], 0.8, 0.01);
  EXPECT_TRUE(std::isnan(record["diffusion"].values[15]));
  EXPECT_TRUE(mentions(record, "depends on the sizes before it"));
}

TEST(Instrument, QuietSpellsDoNotPassForAsymmetry) {
  const System system{.kick = [log_size = 0.0](Rng& rng) mutable {
    log_size = 0.95 * log_size + 0.25 * rng.normal();
    return std::exp(log_size - 0.64) * rng.normal();
  }};
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const Record record = analysed(system.series(4000, seed), system.dt);
    EXPECT_FALSE(record["symmetry_pvalue"].values[0] < 1e-4) << seed;
  }
}

TEST(Instrument, AThinnedPersistentSeriesIsNotCalledFreeOfPersistence) {
  const Record record = analysed(System{.dt = 0.05, .steps_per_sample = 20, .up = {0.53}}.series(5000), 0.05);
  EXPECT_TRUE(mentions(record, "persistence between the samples cannot be ruled out"));
  EXPECT_FALSE(mentions(record, "no shift is seen"));
}

/// As long and as noisy as the calcium of the NGRIP ice core. The kicks are larger by `bump` around y = 0.
Record like_the_ice_core(double rate, double kick, double bump, std::uint64_t seed) {
  Rng rng(seed);
  std::vector<double> samples(5000);
  double y = 0;
  for (double& sample : samples) {
    y += -rate * y + (kick + bump * std::exp(-4 * y * y)) * rng.normal();
    sample = y + 0.155 * rng.normal();
  }
  return analysed(samples, 1);
}

// The rates are in docs/methods/reconstruct.md: about nine in ten are found, which gives 12 runs a deviation of 1.
TEST(Instrument, ADiffusionMakesTwoWellsOfOne) {
  int found = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const Record record = like_the_ice_core(0.008, 0.08, 0.19, seed);
    EXPECT_LE(record.value("well_count"), 1);
    if (record.value("potential_well_count") != 2) continue;
    ++found;
    EXPECT_NEAR(record["potential_wells"].values[0], -0.84, 0.4);
    EXPECT_NEAR(record["potential_wells"].values[1], 0.84, 0.4);
    EXPECT_TRUE(mentions(record, "effective potential has 2 wells"));
  }
  EXPECT_GE(found, 8);
}

TEST(Instrument, NoiseNeitherHidesNorSplitsOneWell) {
  int found = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const Record record = like_the_ice_core(0.02, 0.14, 0, seed);
    EXPECT_LE(record.value("potential_well_count"), 1);
    found += record.value("well_count") == 1;
  }
  EXPECT_GE(found, 9);
}

TEST(Instrument, ZerosNeedAClearDriftOnBothSides) {
  std::vector<Coefficients> table;
  for (const double drift : {5.0, 1.0, -1.0, 1.0, -5.0, 1.0, -5.0, 5.0, -1.0}) {
    table.push_back({static_cast<double>(table.size()), {drift, 1}});
  }
  const Zeros zeros = find_zeros(table);
  ASSERT_EQ(zeros.wells.size(), 1U);
  ASSERT_EQ(zeros.barriers.size(), 1U);
  EXPECT_DOUBLE_EQ(zeros.wells[0].value, 2.5);
  EXPECT_DOUBLE_EQ(zeros.barriers[0].value, 6.5);
}

}  // namespace
}  // namespace longtau::reconstruction

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "longtau/rng.hpp"
#include "longtau/series.hpp"
#include "methods/memory/plateau.hpp"
#include "methods/memory/rivals.hpp"
#include "methods/memory/sampling.hpp"
#include "methods/memory/spectra.hpp"
#include "methods/memory/verdict.hpp"

namespace longtau::memory {
namespace {

using Series = std::vector<double>;
constexpr std::size_t length = 1 << 16;

Series white(std::uint64_t seed, std::size_t size = length) {
  Series x(size);
  Rng(seed).normals(x);
  return x;
}

Series relaxing(Series x, double keep) {
  for (std::size_t i = 1; i < x.size(); ++i) x[i] += keep * x[i - 1];
  return x;
}

Series summed(const Series& x) { return relaxing(x, 1); }

Series fractional(double hurst, std::uint64_t seed) {
  return simulate(Value::map({{"type", "fbm"}, {"hurst", hurst}, {"length", "2^16"}}), seed, 0, "increments");
}

Series events(const char* type, double hurst, const char* windows, const char* channel, std::uint64_t seed) {
  return simulate(Value::map({{"type", type}, {"hurst", hurst}, {"sigma", 1e-4}, {"length", windows}}), seed, 0,
                  channel);
}

Series with(Series x, const std::function<double(double value, double time)>& change) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = change(x[i], static_cast<double>(i));
  return x;
}

Judgement judged(const Series& x, Reading reading = Reading::series) { return judge(survey(x, reading)); }

/// Of ten seeds. A verdict that is right 97% of the time gets fewer than eight once in 400 tries.
int times(Verdict verdict, const std::function<Series(std::uint64_t)>& make, Reading reading = Reading::series) {
  int count = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) count += judged(make(seed), reading).verdict() == verdict ? 1 : 0;
  return count;
}

TEST(MemoryOctaves, TheCoarseCurvatureIsThatOfTheHalvedSeries) {
  const Series x = white(1, 8);
  const Series half = halve(x);
  ASSERT_EQ(half.size(), 3U);
  EXPECT_NEAR(curvature(Stretch(x)).coarse, std::pow(half[0] - 2 * half[1] + half[2], 2), 1e-12);
}

TEST(MemoryOctaves, ShortGapsCloseAndLongOnesStay) {
  Series x(32, 5);
  x[3] = not_a_number;
  std::fill(x.begin() + 16, x.begin() + 24, not_a_number);
  const Series half = halve(x);
  EXPECT_EQ(std::ranges::count(half, 5.0), 12);
  EXPECT_TRUE(std::isnan(half[8]) && std::isnan(half[9]) && std::isnan(half[10]));
}

TEST(MemoryOctaves, EachOctaveMatchesTheExactExpectation) {
  for (const double hurst : {0.1, 0.5, 0.9}) {
    for (const bool walk : {false, true}) {
      const double exponent = walk ? 1 + hurst : hurst;
      const Survey seen = survey(fractional(hurst, 2), walk ? Reading::increments : Reading::series);
      for (const Octave& octave : between(seen.plain, 2, 256)) {
        EXPECT_NEAR(octave.exponent, exponent + sampling_bias(exponent, walk, octave.scale), 4 * octave.error);
      }
      const Plateau all(seen.plain);
      EXPECT_EQ(all.summed, walk);
      EXPECT_NEAR(all.exponent, exponent, 3 * all.error);
    }
  }
}

TEST(MemoryOctaves, TheFiniteRangeFitFindsTheRelaxationTime) {
  const Survey seen = survey(relaxing(white(3), 0.98), Reading::series);
  const FiniteRangeFit fit = fit_finite_range(seen.plain, false);
  // Its error is sqrt(2 T / N) = 4% by maximum likelihood, and about twice that from octaves.
  EXPECT_NEAR(fit.time, 50, 12);
  EXPECT_LT(fit.misfit + 20, noisy_memory_misfit(seen.plain, false));
}

TEST(MemoryVerdict, FractionalNoiseAndItsSumAreTrue) {
  for (const double hurst : {0.3, 0.7}) {
    const auto noise = [=](std::uint64_t seed) { return fractional(hurst, seed); };
    EXPECT_GE(times(Verdict::genuine, noise), 8);
    EXPECT_GE(times(Verdict::genuine, noise, Reading::increments), 8);
    const Judgement walk = judged(summed(noise(0)));
    EXPECT_NEAR(walk.hurst, hurst, 3 * walk.error);
    EXPECT_LT(walk.pvalue, 1e-6);
  }
}

TEST(MemoryVerdict, SeriesWithoutScalingAreNone) {
  const auto noise = [](std::uint64_t seed) { return white(seed); };
  const auto reverting = [](std::uint64_t seed) { return relaxing(white(seed), 0.95); };
  EXPECT_GE(times(Verdict::none, noise), 8);
  EXPECT_GE(times(Verdict::none, noise, Reading::increments), 8);
  EXPECT_GE(times(Verdict::none, reverting), 8);
  EXPECT_GE(times(Verdict::none, reverting, Reading::walk), 8);
  EXPECT_GE(times(Verdict::none, reverting, Reading::increments), 8);
}

TEST(MemoryVerdict, LevelShiftsAreSpurious) {
  const auto shifting = [](std::uint64_t seed) {
    const Series levels = white(seed + 100, 16);
    return with(white(seed), [&](double x, double t) { return x + levels[static_cast<std::size_t>(t / 5000)]; });
  };
  EXPECT_GE(times(Verdict::spurious, shifting), 8);
}

TEST(MemoryVerdict, CrossoversCyclesJumpsAndNoiseAreNotTrue) {
  const std::vector<std::function<Series(std::uint64_t)>> imitations{
      [](std::uint64_t seed) { return relaxing(white(seed, 1 << 14), 0.99); },
      [](std::uint64_t seed) { return summed(relaxing(white(seed), 0.99)); },
      [](std::uint64_t seed) { return with(white(seed), [](double x, double t) { return x + std::sin(t / 500); }); },
      [](std::uint64_t seed) { return summed(with(white(seed), [](double x, double) { return 1 / x; })); },
      [](std::uint64_t seed) { return with(summed(white(seed)), [](double x, double) { return std::round(x / 10); }); },
      [](std::uint64_t seed) {
        Series x = summed(white(seed));
        std::ranges::transform(x, white(seed + 100), x.begin(), [](double a, double b) { return a + 5 * b; });
        return x;
      }};
  for (std::size_t i = 0; i < imitations.size(); ++i) EXPECT_EQ(times(Verdict::genuine, imitations[i]), 0) << i;
}

TEST(MemoryVerdict, CountsAloneSeparateFractionalFromMarkovEvents) {
  const auto counts = [](const char* type) {
    return [=](std::uint64_t seed) { return events(type, 0.7, "2^20", "counts", seed); };
  };
  EXPECT_GE(times(Verdict::genuine, counts("fractional_events")), 8);
  EXPECT_GE(times(Verdict::spurious, counts("markov_events")), 8);
  EXPECT_GE(times(Verdict::spurious, counts("nonlinear_events")), 8);
}

TEST(MemoryVerdict, AMonotoneChangeOfVariableKeepsTheDrivingNoise) {
  for (const double hurst : {0.35, 0.5, 0.7}) {
    const Series walk = summed(fractional(hurst, 4));
    const double span = std::ranges::max(walk) - std::ranges::min(walk);
    const Judgement found = judged(with(walk, [=](double x, double) { return std::exp(6 * x / span); }));
    EXPECT_EQ(found.ground, hurst == 0.5 ? Ground::local_diffusion : Ground::driven) << found.reason();
    EXPECT_NEAR(found.hurst, hurst, 0.02 + 3 * found.error);
  }
}

TEST(MemoryVerdict, GapsUnitsAndStraightTrendsChangeNothing) {
  const Series x = fractional(0.7, 5);
  const double hurst = judged(x).hurst;
  for (const double unit : {1e-200, -3.0, 1e200}) {
    EXPECT_NEAR(judged(with(x, [=](double v, double t) { return unit * (v + 1e3 + t / 1e3); })).hurst, hurst, 1e-6);
  }
  const Series gappy = with(x, [](double v, double t) { return std::fmod(t, 997) < 50 ? not_a_number : v; });
  for (const Reading reading : {Reading::series, Reading::increments}) {
    const Judgement found = judged(gappy, reading);
    EXPECT_EQ(found.verdict(), Verdict::genuine);
    EXPECT_NEAR(found.hurst, 0.7, 3 * found.error);
  }
}

TEST(MemoryVerdict, SeriesThatCannotTellSayWhy) {
  for (const Reading reading : {Reading::series, Reading::walk, Reading::increments}) {
    EXPECT_EQ(judged({}, reading).ground, Ground::too_short);
    EXPECT_EQ(judged(white(6, 1000), reading).ground, Ground::too_short);
    EXPECT_EQ(judged(Series(5000, not_a_number), reading).ground, Ground::too_short);
    EXPECT_EQ(judged(Series(5000, 0), reading).ground, Ground::featureless);
    EXPECT_EQ(judged(Series(5000, 0.1), reading).ground, Ground::featureless);
  }
  EXPECT_EQ(judged(summed(Series(5000, 0.1))).ground, Ground::featureless);
  const Judgement seasons =
      judged(with(summed(white(7, 4096)), [](double x, double t) { return x + 1e4 * std::sin(t / 30); }));
  EXPECT_EQ(seasons.ground, Ground::cycle);
  EXPECT_TRUE(seasons.scales.from < 188 && 188 < seasons.scales.to) << seasons.reason();
}

TEST(MemoryRivals, BothFindFractionalNoiseAndNeitherFindsAConstant) {
  for (const auto finds : {dfa_finds_memory, qu_finds_memory}) {
    int fractional_calls = 0, white_calls = 0;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      fractional_calls += finds(fractional(0.7, seed)) ? 1 : 0;
      white_calls += finds(white(seed)) ? 1 : 0;
    }
    EXPECT_GE(fractional_calls, 7);
    EXPECT_LE(white_calls, 3);
    EXPECT_FALSE(finds(Series(5000, 1)));
    EXPECT_FALSE(finds({}));
  }
}

TEST(MemoryAnalysis, ReadsAWalkByItsIncrements) {
  const Series walk = summed(white(8));
  const Value settings = Value::map({{"type", "memory"}});
  EXPECT_EQ(analyse(walk, settings, Kind::series)["verdict"].text, "spurious");
  const Record record = analyse(walk, settings, Kind::walk);
  EXPECT_EQ(record["verdict"].text, "none");
  EXPECT_NEAR(record.value("hurst"), 0.5, 3 * record.error("hurst"));
  EXPECT_EQ(record["reason"].text, judged(walk, Reading::walk).reason());
  EXPECT_EQ(record["n"].values.size(), record["interior"].values.size());
  EXPECT_EQ(analyse(white(8, 10), settings)["verdict"].text, "undecided");
}

}  // namespace
}  // namespace longtau::memory

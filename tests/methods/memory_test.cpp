#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>

#include "longtau/rng.hpp"
#include "longtau/series.hpp"
#include "methods/made_series.hpp"
#include "methods/memory/even_steps.hpp"
#include "methods/memory/jumps.hpp"
#include "methods/memory/plateau.hpp"
#include "methods/memory/sampling.hpp"
#include "methods/memory/usual_tools.hpp"
#include "methods/memory/verdict.hpp"
#include "methods/normal_scores.hpp"

namespace longtau::memory {
namespace {

using made::plus, made::relaxing, made::Series, made::summed, made::with;
constexpr std::size_t length = 1 << 16;

Series white(std::uint64_t seed, std::size_t size = length) { return made::white(seed, size); }
Series fractional(double hurst, std::uint64_t seed, std::size_t size = length) {
  return made::fractional(hurst, seed, size);
}

Series events(const char* type, double hurst, const char* windows, const char* channel, std::uint64_t seed) {
  return simulate(Value::map({{"type", type}, {"hurst", hurst}, {"sigma", 1e-4}, {"length", windows}}), seed, 0,
                  channel);
}

Judgement judged(const Series& x, Reading reading = Reading::series) { return judge(x, reading); }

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
      const Survey seen = survey(fractional(hurst, 2), walk ? Reading::steps : Reading::series);
      for (const Octave& octave : between(seen.plain, 2, 256)) {
        EXPECT_NEAR(octave.exponent, exponent + sampling_bias(exponent, walk, octave.scale), 4 * octave.error);
      }
      const Plateau all(seen.plain);
      EXPECT_EQ(all.summed, walk);
      EXPECT_NEAR(all.exponent, exponent, 3 * all.error);
    }
  }
}

TEST(MemoryVerdict, FractionalNoiseAndItsSumAreTrue) {
  for (const double hurst : {0.3, 0.7}) {
    const auto noise = [=](std::uint64_t seed) { return fractional(hurst, seed); };
    EXPECT_GE(times(Verdict::genuine, noise), 8);
    EXPECT_GE(times(Verdict::genuine, noise, Reading::steps), 8);
    const Judgement walk = judged(summed(noise(0)));
    EXPECT_NEAR(walk.hurst, hurst, 3 * walk.error);
    EXPECT_LT(walk.pvalue(), 1e-6);
  }
}

TEST(MemoryVerdict, SeriesWithoutScalingAreNone) {
  const auto noise = [](std::uint64_t seed) { return white(seed); };
  const auto reverting = [](std::uint64_t seed) { return relaxing(white(seed), 0.95); };
  EXPECT_GE(times(Verdict::none, noise), 8);
  EXPECT_GE(times(Verdict::none, noise, Reading::steps), 8);
  EXPECT_GE(times(Verdict::none, reverting), 8);
  EXPECT_GE(times(Verdict::none, reverting, Reading::walk), 8);
  EXPECT_GE(times(Verdict::none, reverting, Reading::steps), 8);
}

TEST(MemoryVerdict, LevelShiftsAreSpurious) {
  const auto shifting = [](std::uint64_t seed) {
    const Series levels = white(seed + 100, 16);
    return with(white(seed), [&](double x, double t) { return x + levels[static_cast<std::size_t>(t / 5000)]; });
  };
  EXPECT_GE(times(Verdict::spurious, shifting), 8);
}

TEST(MemoryVerdict, JumpsAreToldFromALevelThatSetsTheVolatility) {
  int shifting = 0, swelling = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Series levels = white(seed + 100, 32), slow = relaxing(white(seed + 200), 0.999);
    const auto shifted = [&](double x, double t) { return x + 0.4 * levels[static_cast<std::size_t>(t / 2100)]; };
    const auto swollen = [&](double x, double t) { return x + std::exp(0.03 * slow[static_cast<std::size_t>(t)]); };
    shifting += moves_in_jumps(with(white(seed), shifted)) ? 1 : 0;
    swelling += moves_in_jumps(with(white(seed), swollen)) ? 1 : 0;
    EXPECT_FALSE(moves_in_jumps(plus(white(seed), 0.03, slow)));
  }
  EXPECT_GE(shifting, 8);
  EXPECT_LE(swelling, 2);
}

TEST(MemoryVerdict, ShortMemoryMayRing) {
  const auto ringing = [](Series x) {
    for (std::size_t t = 2; t < x.size(); ++t) x[t] += 1.2 * x[t - 1] - 0.6 * x[t - 2];
    return x;
  };
  EXPECT_GE(times(Verdict::none, [&](std::uint64_t seed) { return ringing(white(seed, 1 << 14)); }), 8);
  EXPECT_GE(times(Verdict::genuine, [&](std::uint64_t seed) { return ringing(fractional(0.35, seed)); }), 8);
}

// Two relaxations fit it as well, but with times far from its own, from which a fit with memory has to find its way.
TEST(MemoryVerdict, ConfinementAndPersistenceTogetherDoNotExcludeMemory) {
  const auto confined = [](std::uint64_t seed) {
    Series x = relaxing(fractional(0.65, seed), 0.85);
    std::adjacent_difference(x.begin(), x.end(), x.begin(), [](double now, double last) { return now - 0.64 * last; });
    return relaxing(x, 0.99);
  };
  EXPECT_LE(times(Verdict::none, confined, Reading::walk), 2);
}

// The noise lowers the fine octaves and the drift the coarse ones, so that the best one between them is near 3/2.
TEST(MemoryVerdict, OneBrownianOctaveDoesNotMakeADiffusion) {
  const auto noisy = [](std::uint64_t seed) {
    const Series level = relaxing(fractional(0.65, seed), 0.99);
    return plus(with(level, [](double x, double) { return std::exp(x / 23); }), 0.05, white(seed + 100));
  };
  EXPECT_LE(times(Verdict::spurious, noisy, Reading::walk), 1);
}

TEST(MemoryVerdict, ARivalRejectedByChanceCostsNoPrecision) {
  int rejected = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const Judgement found = judged(white(seed, 4096), Reading::steps);
    if (found.scales.from == 2) continue;
    ++rejected;
    // Fractional noise of this length gives 0.01; from a period of 8 on it would be 0.023.
    EXPECT_FALSE(found.error > 0.02) << seed;
  }
  EXPECT_GT(rejected, 0);
}

TEST(MemoryVerdict, ACycleUnderADistortionIsTakenOutOfTheScores) {
  const auto seasonal = [](std::uint64_t seed) {
    return with(fractional(0.7, seed), [](double x, double t) { return std::exp(x + std::sin(t / 58.13)); });
  };
  EXPECT_GE(times(Verdict::genuine, seasonal), 8);
  EXPECT_NEAR(judged(seasonal(0)).hurst, 0.7, 0.012);  // four times its scatter
}

TEST(MemoryVerdict, ADistortionThatWhitensTheValuesDoesNotExcludeMemory) {
  const auto steps = [](std::uint64_t seed) {
    return with(fractional(0.35, seed, 1 << 14), [](double x, double) { return std::sinh(2 * x); });
  };
  EXPECT_LE(times(Verdict::none, steps), 1);
  EXPECT_LE(times(Verdict::none, steps, Reading::steps), 1);
}

TEST(MemoryVerdict, TheErrorAllowsForRounding) {
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Judgement found = judged(with(fractional(0.3, seed, 4096), [](double x, double) { return std::round(x); }));
    covered += std::abs(found.hurst - 0.3) > 1.96 * found.error ? 0 : 1;
  }
  EXPECT_GE(covered, 16);  // a rate of 95% gives fewer once in 400 tries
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
    EXPECT_EQ(found.verdict(), hurst == 0.5 ? Verdict::spurious : Verdict::genuine) << found.explanation();
    EXPECT_NEAR(found.hurst, hurst, 0.02 + 3 * found.error);
  }
}

TEST(MemoryVerdict, GapsUnitsAndStraightTrendsChangeNothing) {
  const Series x = fractional(0.7, 5);
  const double hurst = judged(x).hurst;
  for (const double unit : {1e-200, -3.0, 1e200}) {
    EXPECT_NEAR(judged(with(x, [=](double v, double) { return unit * (v + 1e3); })).hurst, hurst, 1e-5);
  }
  EXPECT_NEAR(judged(with(x, [=](double v, double t) { return v + t / 1e4; })).hurst, hurst, 0.001);
  const Series gappy = with(x, [](double v, double t) { return std::fmod(t, 997) < 50 ? not_a_number : v; });
  for (const Reading reading : {Reading::series, Reading::steps}) {
    const Judgement found = judged(gappy, reading);
    EXPECT_EQ(found.verdict(), Verdict::genuine);
    EXPECT_NEAR(found.hurst, 0.7, 3 * found.error);
  }
}

TEST(MemoryVerdict, SeriesThatCannotTellSayWhy) {
  for (const Reading reading : {Reading::series, Reading::walk, Reading::steps}) {
    EXPECT_EQ(judged({}, reading).reason, Reason::too_short);
    EXPECT_EQ(judged(white(6, 250), reading).reason, Reason::too_short);
    EXPECT_EQ(judged(Series(5000, not_a_number), reading).reason, Reason::too_short);
    EXPECT_EQ(judged(Series(5000, 0), reading).reason, Reason::featureless);
    EXPECT_EQ(judged(Series(5000, 0.1), reading).reason, Reason::featureless);
  }
  EXPECT_EQ(judged(summed(Series(5000, 0.1))).reason, Reason::featureless);
}

TEST(MemoryVerdict, WhatIsOnTopOfLongMemoryDoesNotHideIt) {
  const auto yearly = [](double x, double t) { return x + 2 * std::sin(t / 58.13); };
  const auto exponential = [](double x, double) { return std::exp(x); };
  const std::vector<std::tuple<double, Reading, std::function<Series(std::uint64_t)>>> cases{
      {0.65, Reading::series, [](std::uint64_t seed) { return relaxing(fractional(0.65, seed), 0.55); }},
      {0.75, Reading::series, [&](std::uint64_t seed) { return with(fractional(0.75, seed), exponential); }},
      {0.8, Reading::series, [&](std::uint64_t seed) { return with(fractional(0.8, seed), yearly); }},
      {0.9, Reading::series, [](std::uint64_t seed) { return plus(fractional(0.9, seed), 1, white(seed)); }},
      {0.7, Reading::walk, [](std::uint64_t seed) { return relaxing(fractional(0.7, seed), 0.99); }},
      {0.1, Reading::walk,
       [](std::uint64_t seed) { return made::perforated(summed(fractional(0.1, seed)), 0.05, seed); }}};
  for (const auto& [hurst, reading, make] : cases) {
    int found = 0;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const Judgement judgement = judged(make(seed), reading);
      found += judgement.verdict() == Verdict::genuine ? 1 : 0;
      // Four times the scatter of the worst case.
      if (!std::isnan(judgement.hurst)) {
        EXPECT_NEAR(judgement.hurst, hurst, 0.045);
      }
    }
    EXPECT_GE(found, 6) << hurst;  // a rate of 80% gives fewer once in thirty tries
  }
}

TEST(MemoryVerdict, ShortSeriesWithLongMemoryAreNotCalledNoneOrSpurious) {
  int claims = 0;
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    const Series x = fractional(0.65, seed, 1024), rough = fractional(0.35, seed, 2048);
    for (const Judgement& found :
         {judged(x), judged(relaxing(fractional(0.65, seed, 11'000), 0.55)),
          judged(plus(fractional(0.9, seed, 4000), 2, white(seed, 4000))), judged(summed(rough), Reading::walk)}) {
      claims += found.verdict() == Verdict::none || found.verdict() == Verdict::spurious ? 1 : 0;
    }
  }
  EXPECT_LE(claims, 9);  // 5% of 100, and two standard errors
}

TEST(MemoryVerdict, TwoRelaxationsAreNotTrueAndOneIsExcluded) {
  int called_true = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Judgement found = judged(
        plus(plus(white(seed), 0.15, relaxing(white(seed + 100), 0.9)), 0.02, relaxing(white(seed + 200), 0.995)));
    called_true += found.verdict() == Verdict::genuine ? 1 : 0;
    EXPECT_LT(found.pvalues.one_relaxation, 0.01);
    EXPECT_NE(found.explanation().find("one relaxation excluded"), std::string::npos);
  }
  EXPECT_LE(called_true, 3);  // a rate of 5% gives more once in sixty tries
}

// Short memory on top makes such a walk look Brownian at fine scales, but its volatility is no function of its level.
TEST(MemoryVerdict, ChangingVolatilityDoesNotMakeADiffusion) {
  const auto walk = [](std::uint64_t seed) {
    const Series level = relaxing(white(seed, 8192), 0.995);
    return summed(with(relaxing(fractional(0.3, seed, 8192), 0.3),
                       [&](double x, double t) { return x * std::exp(0.05 * level[static_cast<std::size_t>(t)]); }));
  };
  EXPECT_EQ(times(Verdict::spurious, walk), 0);
  EXPECT_EQ(times(Verdict::spurious, walk, Reading::walk), 0);
}

TEST(MemoryVerdict, AMovingAverageIsNoRoughMemory) {
  const auto average = [](std::uint64_t seed) {
    Series x = white(seed, 1 << 14);
    std::adjacent_difference(x.begin(), x.end(), x.begin(), [](double now, double last) { return now - 0.8 * last; });
    return x;
  };
  EXPECT_GE(times(Verdict::none, average), 7);
}

TEST(MemoryScores, UndoAMonotoneDistortionAndLeaveGaussianValues) {
  const Series x = white(9, 5000);
  Series same = x, scores = with(x, [](double v, double) { return std::exp(2 * v); });
  EXPECT_FALSE(take_normal_scores(same));
  scores[7] = not_a_number;
  ASSERT_TRUE(take_normal_scores(scores));
  EXPECT_TRUE(std::isnan(scores[7]));
  for (std::size_t t = 8; t < x.size(); ++t) {
    // The quantiles of 5,000 values are good to 0.04 out to two deviations.
    if (std::abs(x[t]) < 2) {
      EXPECT_NEAR(scores[t], x[t], 0.12);
    }
  }
}

TEST(MemoryEvenSteps, UndoAChangeOfVariableAndLeaveAnEvenWalk) {
  const Series walk = relaxing(white(10), 0.99);
  EXPECT_TRUE(with_even_steps(walk).empty());
  Series bent = with(walk, [](double x, double) { return std::exp(x / 10); });
  bent[7] = not_a_number;
  const Series evened = with_even_steps(bent);
  ASSERT_EQ(evened.size(), walk.size());
  EXPECT_TRUE(std::isnan(evened[7]));
  for (std::size_t t = 9; t < walk.size(); ++t) {
    // The mean size of a step is sqrt(2 / pi), and each stratum knows it to 1.7%.
    if (std::abs(walk[t]) < 8) {
      ASSERT_NEAR((evened[t] - evened[t - 1]) / (walk[t] - walk[t - 1]), 1.253, 4 * 0.017 * 1.253);
    }
  }
}

TEST(MemoryUsualTools, BothFindFractionalNoiseAndNeitherFindsAConstant) {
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

TEST(MemoryAnalysis, TellsAWalkFromASeries) {
  const Series walk = summed(white(8));
  const Value settings = Value::map({{"type", "memory"}});
  EXPECT_EQ(analyse(walk, settings, Kind::series)["verdict"].text, "spurious");
  const Record record = analyse(walk, settings, Kind::walk);
  EXPECT_EQ(record["verdict"].text, "none");
  EXPECT_NEAR(record.value("hurst"), 0.5, 3 * record.error("hurst"));
  EXPECT_EQ(record["reason"].text, judged(walk, Reading::walk).explanation());
  EXPECT_EQ(record["n"].values.size(), record["interior"].values.size());
  EXPECT_EQ(analyse(white(8, 10), settings)["verdict"].text, "undecided");
}

}  // namespace
}  // namespace longtau::memory

// The scaling analyses under default settings: their bias, their errors, gaps and wild samples.
#include <algorithm>
#include <functional>
#include <numbers>
#include <tuple>

#include "core/jackknife.hpp"
#include "longtau/series.hpp"
#include "methods/wild_samples.hpp"
#include "numerics/dfa_expectation.hpp"
#include "numerics/window_moments.hpp"
#include "support.hpp"

namespace longtau {
namespace {

using Series = std::vector<double>;
using testing::mean_of;
using testing::white_noise;

Value of_type(const char* type, std::initializer_list<std::pair<std::string_view, Value>> settings = {}) {
  Value value = Value::map(settings);
  value.set("type", type);
  return value;
}

Series fgn(double hurst, double length, std::uint64_t replica = 0) {
  return simulate(Value::map({{"type", "fbm"}, {"hurst", hurst}, {"length", length}}), 3, replica, "increments");
}

Series autoregressive(std::size_t length, double memory, unsigned seed) {
  Series x = white_noise(length, seed);
  for (std::size_t i = 1; i < length; ++i) x[i] += memory * x[i - 1];
  return x;
}

/// Runs of `run` samples go missing, `share` of them in all.
Series with_gaps(Series x, double share, unsigned seed, std::size_t run = 1) {
  std::mt19937_64 engine(seed);
  std::bernoulli_distribution missing(share);
  for (std::size_t i = 0; i + run <= x.size(); i += run) {
    if (missing(engine)) std::fill_n(&x[i], run, not_a_number);
  }
  return x;
}

/// The mean of `runs` values is within four of its errors of `truth`.
void expect_unbiased(int runs, double truth, const std::function<double(unsigned)>& value) {
  Series values;
  for (int run = 0; run < runs; ++run) values.push_back(value(static_cast<unsigned>(run)));
  const auto [mean, error] = mean_of(values);
  EXPECT_NEAR(mean, truth, 4 * error);
}

TEST(Jackknife, WidensByStudentsFactorAndKeepsAModelThatFits) {
  EXPECT_NEAR(coverage_factor(1) * 1.959964, 12.7062, 1e-3);
  EXPECT_NEAR(coverage_factor(100) * 1.959964, 1.9840, 1e-3);
  const Scatter two(Series{1, 3});
  EXPECT_DOUBLE_EQ(two.deviation, 1);
  EXPECT_EQ(two.error_given(0.9), 0.9);
  EXPECT_EQ(two.error_given(0.5), 1);
  EXPECT_EQ(two.error_given(0.1), two.error());
}

TEST(DfaTheory, MatchesClosedForms) {
  const auto white = [](double n) { return 3 * (n * n - 9) / (70 * n); };  // for order 2
  for (const double n : {5.0, 10.0, 100.0, 5000.0}) {
    EXPECT_NEAR(log_departure(2, n, 0.5), std::log(white(n) / n * 128 / white(128)), 1e-6);
    EXPECT_NEAR(short_memory_fluctuation(2, n, Series{2}), 2 * white(n), 1e-9);
    // The differences of white noise have a white profile.
    EXPECT_NEAR(short_memory_fluctuation(2, n, Series{2, -1}), 1 - 3 / n, 1e-9);
  }
  // A window of three samples has one degree of freedom, and E |z| = sqrt(2 / pi).
  EXPECT_NEAR(power_mean(1, 3, 0.7, 1, 0).offset, std::log(2 / std::numbers::pi), 1e-5);
}

TEST(DefaultFit, IsFreeOfTheBiasOfShortWindowsAndOfTheirCrossover) {
  for (const double hurst : {0.1, 0.9}) {
    std::vector<Record> records;
    records.reserve(100);
    for (int run = 0; run < 100; ++run)
      records.push_back(analyse(fgn(hurst, 8192, run), of_type("dfa", {{"order", 2}})));
    expect_unbiased(100, hurst, [&](unsigned run) { return records[run].value("hurst"); });
    EXPECT_LE(std::ranges::count_if(records, [](const Record& r) { return r.value("crossover") > 0; }), 1);
    expect_unbiased(100, 1 - 2 * hurst,
                    [&](unsigned run) { return analyse(fgn(hurst, 8192, run), of_type("psd")).value("slope"); });
  }
  const Record long_one = analyse(fgn(0.1, 1 << 20), of_type("dfa", {{"order", 2}}));
  EXPECT_TRUE(std::isnan(long_one.value("crossover")));
  EXPECT_GT(long_one.value("bias"), 0.005);
}

TEST(DefaultFit, GivesEveryQOfAMonofractalItsExponent) {
  std::vector<Record> records;
  records.reserve(100);
  for (int run = 0; run < 100; ++run)
    records.push_back(analyse(fgn(0.3, 4096, run), of_type("mfdfa", {{"surrogates", 0}})));
  for (const std::size_t j : {0, 5, 10})
    expect_unbiased(100, 0.3, [&](unsigned run) { return records[run]["h"].values[j]; });
}

TEST(DefaultFit, NeverRestsOnAHandfulOfWindows) {
  Series broken = white_noise(20'000, 1);
  for (std::size_t i = 300; i + 100 < broken.size(); i += 400) std::fill_n(&broken[i], 100, not_a_number);
  for (const Series& x : {white_noise(60, 1), white_noise(200, 1), broken}) {
    const Record r = analyse(x, of_type("dfa", {{"windows", "forward"}}));
    const auto last = std::ranges::find(r["n"].values, r.value("fit_to")) - r["n"].values.begin();
    EXPECT_GE(r["count"].values.at(last), 10);
  }
  EXPECT_THROW(analyse(white_noise(40, 1), of_type("dfa")), Failure);
}

TEST(DefaultFit, OfAShortSpectrumSpansMostOfADecade) {
  for (const std::size_t length : {300, 700, 1000, 1023, 1024, 1500, 2500, 4095}) {
    const Record r = analyse(white_noise(length, 1), of_type("psd"));
    EXPECT_GT(r.value("fit_to") / r.value("fit_from"), 4.5) << length;
    EXPECT_NEAR(r.value("slope"), 0, 4 * r.error("slope")) << length;
    EXPECT_LT(r["f"].values.front() * static_cast<double>(length), 3) << length;
  }
}

TEST(Crossover, HasAnErrorThatCoversAndNeverVanishes) {
  constexpr int runs = 200;
  Series values, errors;
  for (unsigned run = 0; run < runs; ++run) {
    const Record r = analyse(autoregressive(8192, 0.9, run), of_type("dfa"));
    values.push_back(r.value("crossover"));
    errors.push_back(r.error("crossover"));
  }
  const auto [mean, error] = mean_of(values);
  int covered = 0;
  for (int run = 0; run < runs; ++run) covered += std::abs(values[run] - mean) < 1.96 * errors[run] ? 1 : 0;
  // The lower limit of the calibration. This bend is a smooth one, whose knee is harder to place than an exponent.
  EXPECT_GT(covered, 0.9 * runs - 2 * std::sqrt(0.9 * 0.1 * runs));
  EXPECT_GT(std::ranges::min(errors), error * std::sqrt(runs) / 4);
}

TEST(GivenFit, IsThePlainSlopeOnEveryScaleThatItNames) {
  const Series x = fgn(0.7, 1500);
  const Record r = analyse(x, of_type("dfa", {{"fit", Value::list({4, 16})}}));
  double count = 0, sx = 0, sy = 0, sxx = 0, sxy = 0;
  for (std::size_t i = 0; i <= 12; ++i) {
    ASSERT_EQ(r["n"].values[i], i + 4);
    const double u = std::log(r["n"].values[i]), v = std::log(r["F"].values[i]);
    ++count, sx += u, sy += v, sxx += u * u, sxy += u * v;
  }
  EXPECT_NEAR(r.value("hurst"), (sxy - sx * sy / count) / (sxx - sx * sx / count), 1e-12);
  EXPECT_EQ(analyse(x, of_type("dfa", {{"fit", Value::list({100, 700})}})).value("fit_to"), 700);
}

TEST(Gaps, LeaveCurvesUnbiasedWhateverTheSeriesAndThePattern) {
  const std::vector<std::function<Series(unsigned)>> kinds{
      [](unsigned seed) { return fgn(0.2, 4096, seed); }, [](unsigned seed) { return autoregressive(4096, 0.9, seed); },
      [](unsigned seed) { return testing::summed(white_noise(4096, seed)); }};
  const auto weekdays = [](Series x) {
    for (std::size_t i = 5; i + 1 < x.size(); i += 7) x[i] = x[i + 1] = not_a_number;
    return x;
  };
  const Value dfa = of_type("dfa", {{"scales", Value::list({12, 50})}});
  const auto ratio = [](const Series& gappy, const Series& x, const Value& analysis, const char* curve, std::size_t i) {
    return analyse(gappy, analysis)[curve].values.at(i) / analyse(x, analysis)[curve].values.at(i);
  };
  for (const auto& make : kinds) {
    expect_unbiased(30, 1, [&](unsigned seed) {
      const Series x = make(seed);
      return std::pow(ratio(with_gaps(x, 0.2, seed), x, dfa, "F", 0), 2);
    });
    expect_unbiased(30, 1, [&](unsigned seed) {
      const Series x = make(seed);
      return ratio(with_gaps(x, 0.2, seed), x, of_type("psd", {{"segment", 32}}), "power", 4);
    });
  }
  for (const bool regular : {false, true}) {
    expect_unbiased(30, 1, [&](unsigned seed) {
      const Series x = kinds.front()(seed);
      return std::pow(ratio(regular ? weekdays(x) : with_gaps(x, 0.2, seed, 4), x, dfa, "F", 1), 2);
    });
  }
}

TEST(Gaps, OneSampleInAHundredChangesNextToNothing) {
  const Series x = fgn(0.7, 100'000);
  const Series gappy = with_gaps(x, 0.01, 1);
  // A fifth of the scatter between whole series of this length: 0.013 for DFA and 0.03 for the spectrum.
  for (const auto& [type, name, scatter] :
       {std::tuple{"dfa", "hurst", 0.013}, {"adfa", "hurst_up", 0.03}, {"psd", "slope", 0.03}}) {
    const Record whole = analyse(x, of_type(type));
    const Record r = analyse(gappy, of_type(type));
    EXPECT_NEAR(r.value(name), whole.value(name), scatter / 5) << type;
    EXPECT_LT(r.error(name), 1.3 * whole.error(name)) << type;
    EXPECT_EQ(r.value("fit_from"), whole.value("fit_from")) << type;
    EXPECT_GE(r.value("fit_to"), whole.value("fit_to")) << type;
  }
}

TEST(Gaps, LeaveTheAutocorrelationAtMostOne) {
  // Sampled every 14 days, and then daily where it happens to be far from its mean.
  Series x = autoregressive(6000, 0.99, 2);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = i >= 4500 ? x[i] + 30 : i % 14 == 0 ? x[i] : not_a_number;
  const Record r = analyse(x, of_type("acf"));
  EXPECT_LE(std::ranges::max(r["rho"].values), 1);
  EXPECT_GT(r.value("lag1"), 0.98);
}

TEST(Gaps, LeaveTheAutocorrelationItsErrorWhereAllPairsLieInOnePart) {
  // Independent samples, of which only the last 1,000 have a neighbour.
  expect_unbiased(50, 1, [](unsigned seed) {
    Series x = white_noise(8000, seed);
    for (std::size_t i = 0; i < 7000; ++i) x[i] = i % 14 == 0 ? x[i] : not_a_number;
    return std::pow(analyse(x, of_type("acf")).error("lag1") / coverage_factor(15), 2) * 1000;
  });
}

TEST(WildSamples, DoNotDecideADefaultExponent) {
  const Series x = fgn(0.7, 10'000);
  Series spiked = x;
  spiked[1234] += 300;
  spiked[7000] = spiked[7001] = -50;
  for (const auto& [type, name] : {std::pair{"dfa", "hurst"}, {"adfa", "hurst_up"}, {"psd", "slope"}}) {
    const Record r = analyse(spiked, of_type(type));
    EXPECT_EQ(r.value("wild"), 3);
    EXPECT_NEAR(r.value(name), analyse(x, of_type(type)).value(name), 0.005);
    EXPECT_TRUE(r.notes.at(0).starts_with("3 wild samples"));
    EXPECT_GT(std::abs(analyse(spiked, of_type(type, {{"wild_samples", "keep"}})).value(name) - r.value(name)), 0.05);
  }
  EXPECT_EQ(analyse(spiked, of_type("dfa", {{"fit", Value::list({10, 100})}})).value("wild"), 0);
}

Series binomial_cascade(double share, int levels) {
  Series x{1};
  for (int level = 0; level < levels; ++level) {
    Series finer;
    for (const double mass : x) finer.insert(finer.end(), {share * mass, (1 - share) * mass});
    x = finer;
  }
  return x;
}

TEST(WildSamples, AreNotTheTailOfASkewedNoise) {
  Series x = white_noise(32'768, 7);
  for (double& value : x) value = std::exp(2 * value);
  // Without its lone peaks, it would have H = 0.55.
  EXPECT_GT(find_wild_samples(x, {.spares_tail = false}).size(), 200);
  const Record r = analyse(x, of_type("dfa"));
  EXPECT_EQ(r.value("wild"), 0);
  EXPECT_NEAR(r.value("hurst"), 0.5, 3 * 0.011);  // the scatter of normal noise
  x[5000] = 1e12;
  EXPECT_EQ(find_wild_samples(x), std::vector<std::size_t>{5000});
}

TEST(WildSamples, AreNoneOfTheFeaturesOfASeries) {
  Series shifted = white_noise(5000, 4), bursting = shifted, sparse(5000);
  for (std::size_t i = 2500; i < 5000; ++i) shifted[i] += 100;
  for (std::size_t i = 2500; i < 2560; ++i) bursting[i] *= 30;
  for (std::size_t i = 0; i < 5000; i += 97) sparse[i] = 1;
  for (const Series& x :
       {white_noise(200'000, 5), shifted, bursting, sparse, binomial_cascade(0.75, 13), Series(100), Series{1}})
    EXPECT_TRUE(find_wild_samples(x).empty());
  Series walk = with_gaps(testing::summed(white_noise(5000, 6)), 0.1, 6);
  walk[4000] = 1e4;
  EXPECT_EQ(find_wild_samples(walk), std::vector<std::size_t>{4000});
}

TEST(Mfdfa, SaysWhetherTheWidthIsMoreThanAMonofractals) {
  const Record cascade = analyse(binomial_cascade(0.7, 12), of_type("mfdfa"));
  EXPECT_EQ(cascade.value("pvalue"), 0.01);
  EXPECT_TRUE(cascade["verdict"].text.starts_with("multifractal"));
  constexpr int runs = 200;
  int rejected = 0;
  for (unsigned run = 0; run < runs; ++run) {
    const Record r = analyse(run % 2 == 0 ? fgn(0.7, 1024, run) : autoregressive(1024, 0.98, run), of_type("mfdfa"));
    rejected += r["verdict"].text.starts_with("multifractal") ? 1 : 0;
  }
  EXPECT_NEAR(rejected, 0.05 * runs, 3 * std::sqrt(0.05 * 0.95 * runs));
}

TEST(Mfdfa, LeavesOutInterpolatedStretches) {
  Series walk = testing::summed(white_noise(4096, 7));
  const Record whole = analyse(walk, of_type("mfdfa"), Kind::walk);
  for (std::size_t i = 1; i < 200; ++i)
    walk[2000 + i] = std::lerp(walk[2000], walk[2200], static_cast<double>(i) / 200);
  for (const double digits : {1e2, 1e4, 1e15}) {
    Series saved = walk;
    for (double& value : saved) value = std::round(value * digits) / digits;
    const Record r = analyse(saved, of_type("mfdfa"), Kind::walk);
    EXPECT_GT(r.value("flat_windows"), 0);
    EXPECT_NEAR(r.value("width"), whole.value("width"), 0.15);  // twice its scatter between such walks
  }
}

}  // namespace
}  // namespace longtau

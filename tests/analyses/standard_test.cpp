// Known answers for the analyses that stream.
#include <algorithm>
#include <complex>
#include <numbers>

#include "longtau/series.hpp"
#include "support.hpp"

namespace longtau {
namespace {

using testing::white_noise;

Value of_type(const char* type, std::initializer_list<std::pair<std::string_view, Value>> settings = {}) {
  Value value = Value::map(settings);
  value.set("type", type);
  return value;
}

Value range(double from, double to) { return Value::list({from, to}); }

std::vector<double> fgn(double hurst, double length, std::uint64_t replica = 0) {
  return simulate(Value::map({{"type", "fbm"}, {"hurst", hurst}, {"length", length}}), 1, replica, "increments");
}

TEST(Moments, MatchTheDefinitionAndHaveTheErrorOfAMean) {
  std::vector<double> x = white_noise(50'001, 1);
  for (double& value : x) value = std::exp(value / 2);
  const auto [mean, error] = testing::mean_of(x);
  std::array<double, 5> central{};
  for (const double value : x) {
    for (std::size_t k = 2; k < 5; ++k) central[k] += std::pow(value - mean, k) / static_cast<double>(x.size());
  }
  const Record r = analyse(x, of_type("moments"));
  EXPECT_EQ(r.value("count"), 50'001);
  EXPECT_NEAR(r.value("mean"), mean, 1e-13);
  EXPECT_NEAR(r.value("std"), std::sqrt(central[2]), 1e-13);
  EXPECT_NEAR(r.value("skewness"), central[3] / std::pow(central[2], 1.5), 1e-11);
  EXPECT_NEAR(r.value("kurtosis"), central[4] / std::pow(central[2], 2), 1e-10);
  EXPECT_NEAR(r.error("mean") / error, 1, 4 / std::sqrt(2 * 15));  // from 16 blocks
}

TEST(Series, KeepsTheFirstSamplesAndTheGaps) {
  const Record r =
      analyse(std::vector{1.0, not_a_number, 3.0, 4.0}, of_type("series", {{"length", 3}}), Kind::series, 0.5);
  EXPECT_EQ(r["t"].values, (std::vector{0.0, 0.5, 1.0}));
  EXPECT_TRUE(std::isnan(r["value"].values[1]));
  EXPECT_EQ(r["value"].values[2], 3);
}

TEST(Dfa, WhiteNoiseHasItsExactFluctuation) {
  // For order 1, F^2 = (n^2 - 4) / (15 n).
  const Record r = analyse(white_noise(1 << 20, 2), of_type("dfa", {{"scales", Value::list({4, 10, 100, 1000})}}));
  for (std::size_t i = 0; i < 4; ++i) {
    const double n = r["n"].values[i];
    EXPECT_NEAR(r["F"].values[i], std::sqrt((n * n - 4) / (15 * n)), 4 * r["F"].errors[i]);
  }
  EXPECT_EQ(r["windows"].text, "both");
}

TEST(Dfa, FindsTheHurstIndexAndReadsAWalksIncrements) {
  const std::vector<double> x = fgn(0.8, 1 << 18);
  const Value dfa = of_type("dfa", {{"order", 2}, {"fit", range(100, 1e4)}});
  const Record r = analyse(x, dfa);
  EXPECT_NEAR(r.value("hurst"), 0.8, 4 * r.error("hurst"));
  EXPECT_EQ(r.value("fit_from"), 100);
  EXPECT_EQ(r.value("fit_to"), 1e4);
  std::vector<double> walk = testing::summed(x);
  walk.insert(walk.begin(), 0);
  EXPECT_NEAR(analyse(walk, dfa, Kind::walk).value("hurst"), r.value("hurst"), 1e-9);
}

TEST(Mfdfa, AgreesWithDfaAtTwoAndIsNarrowForAMonofractal) {
  const std::vector<double> x = fgn(0.7, 1 << 18);
  const Record r = analyse(x, of_type("mfdfa", {{"q", Value::list({2, -2, 0})}, {"fit", range(100, 3000)}}));
  const Record plain = analyse(x, of_type("dfa", {{"fit", range(100, 3000)}}));
  EXPECT_NEAR(r["h"].values[2], plain.value("hurst"), 1e-12);
  EXPECT_NEAR(r["F"].values.back() / plain["F"].values.back(), 1, 1e-12);
  for (std::size_t j = 0; j < 3; ++j) EXPECT_NEAR(r["h"].values[j], 0.7, 4 * r["h"].errors[j]);
  EXPECT_NEAR(r["tau"].values[1], -1, 1e-15);
  EXPECT_LT(r.value("width"), 4 * r.error("width"));
}

TEST(Mfdfa, FindsTheExponentsOfABinomialCascade) {
  std::vector<double> x{1};
  for (int level = 0; level < 16; ++level) {
    std::vector<double> finer;
    for (const double mass : x) finer.insert(finer.end(), {0.75 * mass, 0.25 * mass});
    x = finer;
  }
  // On dyadic scales the windows are copies of one another, so h(q) - h(2) is exact.
  const Record r =
      analyse(x, of_type("mfdfa", {{"q", Value::list({-3, 2, 4})}, {"scales", Value::list({64, 256, 1024})}}));
  const auto h = [](double q) { return (1 - std::log2(std::pow(0.75, q) + std::pow(0.25, q))) / q; };
  EXPECT_NEAR(r["h"].values[0] - r["h"].values[1], h(-3) - h(2), 1e-6);
  EXPECT_NEAR(r["h"].values[2] - r["h"].values[1], h(4) - h(2), 1e-6);
}

TEST(Adfa, ReversingTheSignSwapsTheSides) {
  std::vector<double> x = fgn(0.7, 1 << 17);
  const Value adfa = of_type("adfa", {{"fit", range(50, 2000)}});
  const Record r = analyse(x, adfa);
  for (double& value : x) value = -value;
  EXPECT_NEAR(analyse(x, adfa).value("hurst_down"), r.value("hurst_up"), 1e-12);
  EXPECT_NEAR(r.value("hurst_up"), 0.7, 4 * r.error("hurst_up"));
  EXPECT_NEAR(r.value("asymmetry"), 0, 4 * r.error("asymmetry"));
  for (std::size_t t = 0; t < x.size(); ++t) x[t] += static_cast<double>(t % 5000) * (t < x.size() * 3 / 4 ? 1 : -1);
  const Record sloped = analyse(x, adfa);
  EXPECT_NEAR(sloped["count_up"].values[0] / sloped["count_down"].values[0], 3, 0.05);
}

TEST(Psd, WelchMatchesTheDefinition) {
  const std::vector<double> x = white_noise(1003, 3);
  for (const std::size_t n : {64, 51}) {
    const Record r = analyse(x, of_type("psd", {{"segment", static_cast<double>(n)}}), Kind::series, 0.5);
    for (std::size_t k = 0; k <= n / 2; ++k) {
      double sum = 0;
      double weight = 0;
      for (std::size_t start = 0; start + n <= x.size(); start += n - n / 2) {
        const double mean = testing::mean_of(std::span(x).subspan(start, n)).mean;
        std::complex<double> z;
        for (std::size_t j = 0; j < n; ++j) {
          const double phase = 2 * std::numbers::pi * static_cast<double>(j) / static_cast<double>(n);
          const double w = 0.5 - 0.5 * std::cos(phase);
          z += (x[start + j] - mean) * w * std::polar(1.0, -phase * static_cast<double>(k));
          weight += w * w;
        }
        sum += std::norm(z);
      }
      EXPECT_NEAR(r["power"].values[k] / (0.5 * sum / weight), k == 0 || 2 * k == n ? 1 : 2, 1e-11);
      EXPECT_DOUBLE_EQ(r["f"].values[k], 2 * static_cast<double>(k) / static_cast<double>(n));
    }
  }
}

TEST(Psd, FractionalNoiseHasItsSlope) {
  for (const double hurst : {0.3, 0.8}) {
    const Record r = analyse(fgn(hurst, 1 << 20), of_type("psd", {{"fit", range(2e-4, 1e-2)}}));
    EXPECT_NEAR(r.value("slope"), 1 - 2 * hurst, 4 * r.error("slope"));
  }
}

TEST(Fits, SayWhereThereIsNoPowerLaw) {
  std::vector<double> x = fgn(0.7, 1 << 17);
  for (const char* type : {"dfa", "psd"}) EXPECT_TRUE(analyse(x, of_type(type)).notes.empty()) << type;
  EXPECT_TRUE(std::isnan(analyse(x, of_type("dfa")).value("crossover")));
  for (std::size_t t = 1; t < x.size(); ++t) x[t] += 0.98 * x[t - 1];
  const double crossover = analyse(x, of_type("dfa")).value("crossover");
  EXPECT_TRUE(crossover > 50 && crossover < 1000) << crossover;  // a few times the correlation time of 50
  for (const char* type : {"dfa", "psd"})
    EXPECT_TRUE(analyse(x, of_type(type)).notes.at(0).starts_with("This is no power law")) << type;
}

TEST(Pdf, NeedsNoRangeAndLosesNothing) {
  std::vector<double> x = white_noise(200'000, 4);
  for (double& value : x) value = 1000 + value * 1e-3;
  const Record r = analyse(x, of_type("pdf", {{"bins", 40}}));
  ASSERT_EQ(r["x"].values.size(), 40);
  EXPECT_EQ(std::accumulate(r["count"].values.begin(), r["count"].values.end(), 0.0), 200'000);
  for (std::size_t i = 0; i < 40; ++i) {
    const double half = r["width"].values[i] / 2;
    const auto tail = [&](double at) {
      return std::erfc((r["x"].values[i] + at - 1000) * 1e3 / std::numbers::sqrt2) / 2;
    };
    const double expected = 200'000 * (tail(-half) - tail(half));
    EXPECT_NEAR(r["density"].values[i] * 2 * half * 200'000, expected, 4 * std::sqrt(expected) + 1);
  }
}

TEST(Pdf, CountsWhatLiesOutsideAGivenRange) {
  const Record r =
      analyse(std::vector{-1.5, 0.0, 0.3, 0.3, 1.0, 1.1, 7.0}, of_type("pdf", {{"bins", 10}, {"range", range(0, 1)}}));
  EXPECT_EQ(r["count"].values, (std::vector<double>{1, 0, 0, 2, 0, 0, 0, 0, 0, 1}));
  EXPECT_EQ(r.value("below"), 1);
  EXPECT_EQ(r.value("above"), 2);
  EXPECT_EQ(analyse(std::vector{0.5, 1.5}, of_type("pdf", {{"bins", 1}}))["count"].values, std::vector{2.0});
}

TEST(Pdf, BinsOfWholeNumbersEndBetweenThem) {
  std::vector<double> x(2000);
  std::iota(x.begin(), x.end(), 0);
  for (const char* scale : {"log", "linear"}) {
    const Record r = analyse(x, of_type("pdf", {{"scale", scale}}), Kind::counts);
    const std::vector<double>& density = r["density"].values;
    for (std::size_t i = 0; i + 1 < density.size() && r["x"].values[i] < 1500; ++i)
      EXPECT_DOUBLE_EQ(density[i], 1.0 / 2000);
  }
}

TEST(DriftDiffusion, RecoversALinearWell) {
  const Value model = Value::map(
      {{"type", "langevin"}, {"drift", "3 - y"}, {"diffusion", 2}, {"dt", 1e-3}, {"length", 4e6}, {"start", 3}});
  const Record r = analyse(simulate(model, 1), of_type("drift_diffusion", {{"bins", 20}}), Kind::walk, 1e-3);
  for (std::size_t i = 0; i < 20; ++i) {
    const double count = r["count"].values[i];
    if (count < 20) {
      EXPECT_TRUE(std::isnan(r["drift"].values[i]));
      continue;
    }
    EXPECT_NEAR(r["drift"].values[i], 3 - r["y"].values[i], 4 * std::sqrt(2 / 1e-3 / count));
    EXPECT_NEAR(r["diffusion"].values[i], 2, 4 * 2 * std::sqrt(2 / count));
  }
  EXPECT_NEAR(r.value("zero"), 3, 4 * r.error("zero"));
  EXPECT_NEAR(r.value("slope"), -1, 4 * r.error("slope"));
  EXPECT_NEAR(r.value("fourth_ratio"), 1, 4 * r.error("fourth_ratio"));
}

TEST(DriftDiffusion, FindsTheZeroOfACurvedDrift) {
  const Value model = Value::map({{"type", "langevin"}, {"preset", "M3"}, {"length", 2e7}});
  const Record r = analyse(simulate(model, 1), of_type("drift_diffusion"), Kind::walk, 0.01);
  EXPECT_NEAR(r.value("zero"), 1, 4 * r.error("zero"));
  EXPECT_NEAR(r.value("slope"), -2, 4 * r.error("slope"));
}

TEST(Patterns, LeaveOutTiesAndGaps) {
  // Signs: + + - 0 + + gap gap - -
  const Record r = analyse(std::vector{0.0, 1.0, 2.0, 1.0, 1.0, 2.0, 3.0, not_a_number, 5.0, 4.0, 3.0},
                           of_type("patterns", {{"order", 1}}));
  EXPECT_DOUBLE_EQ(r["p"].values[0], 2.0 / 3);
  EXPECT_EQ(r["q"].values[0], 1);
  EXPECT_EQ(r.value("ties"), 1);
  EXPECT_EQ(r.value("left_out"), 5);
}

TEST(Patterns, TheSymmetryTestHoldsItsSize) {
  constexpr int runs = 400;
  int rejected = 0;
  for (int run = 0; run < runs; ++run) {
    rejected +=
        analyse(fgn(0.5, 20'000, run), of_type("patterns", {{"order", 4}}), Kind::steps).value("symmetry_pvalue") < 0.05
            ? 1
            : 0;
  }
  EXPECT_NEAR(rejected, 0.05 * runs, 3 * std::sqrt(0.05 * 0.95 * runs));
}

}  // namespace
}  // namespace longtau

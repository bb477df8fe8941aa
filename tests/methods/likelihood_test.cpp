#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "longtau/series.hpp"
#include "methods/likelihood/exact.hpp"
#include "methods/likelihood/hurst.hpp"
#include "methods/likelihood/pooling.hpp"
#include "methods/made_series.hpp"
#include "methods/whittle.hpp"
#include "numerics/linear.hpp"

namespace longtau::likelihood {
namespace {

using namespace made;

Estimate fitted(const std::vector<Series>& all, Reading reading, std::optional<Family> family = {}) {
  const Settings settings{.reading = reading, .family = family};
  std::vector<Replica> replicas;
  replicas.reserve(all.size());
  for (const Series& x : all) replicas.push_back(summarise(x, settings));
  return estimate_hurst(replicas, settings);
}

Misses misses(int runs, double hurst, const std::function<Estimate(std::uint64_t)>& estimate) {
  Misses result;
  for (int run = 0; run < runs; ++run) {
    const Estimate found = estimate(run);
    result.add(found.hurst - hurst, found.hurst_error);
  }
  return result;
}

TEST(LikelihoodSpectra, FractionalNoiseIsItsSumOfAliases) {
  for (const double hurst : {0.01, 0.3, 0.5, 0.99}) {
    for (const double omega : {1e-6, 0.5, 3.14}) {
      const Frequency at(omega);
      double value = 0;
      fgn().spectrum({hurst}, {&at, 1}, {&value, 1});
      EXPECT_NEAR(value / fgn_spectrum(hurst, omega), 1, 1e-5);
    }
  }
}

TEST(LikelihoodSpectra, ArfimaIsItsPolynomials) {
  const double omega = 0.7, first = 0.6, second = -0.3, moving = 0.4;
  const std::complex<double> z = std::polar(1.0, omega);
  const double expected = std::pow(std::norm(1.0 - z), -0.2) * std::norm(1.0 - moving * z) /
                          std::norm(1.0 - first * (1 - second) * z - second * z * z);
  const Frequency at(omega);
  double value = 0;
  arfima(2, 1, {0, 1})
      .spectrum({0.7, std::atanh(first), std::atanh(second), std::atanh(moving)}, {&at, 1}, {&value, 1});
  EXPECT_NEAR(value / expected, 1, 1e-12);
}

// The periodogram is a sum of squares of linear functions, so its expectation is the sum over the columns of a
// Cholesky factor of the covariance.
TEST(LikelihoodWindow, TheResponseGivesTheExpectedPeriodogram) {
  constexpr std::size_t length = 400;
  for (const double hurst : {0.15, 0.8}) {
    Series covariance;
    for (std::size_t k = 0; k < length * length; ++k) {
      covariance.push_back(
          fgn_autocovariance(hurst, std::max(k / length, k % length) - std::min(k / length, k % length)));
    }
    const Series lower = cholesky(covariance, length);
    for (const Reading reading : {Reading::steps, Reading::walk}) {
      Series x = fractional(hurst, 1, length + (reading == Reading::walk ? 1 : 0));
      if (reading == Reading::walk) x = summed(x);
      for (std::size_t t = 20; t < 380; t += 23) x[t] = not_a_number;
      std::fill_n(x.begin() + 100, 7, not_a_number);
      std::fill_n(x.begin() + 300, 30, not_a_number);
      const Noise noise = noise_of(x, reading, 10);
      const BandSpectrum spectrum = band_spectrum(noise, true);
      const Window window(noise, true);
      Series exact(spectrum.bands.count());
      for (std::size_t column = 0; column < length; ++column) {
        Series values(length);
        for (std::size_t t = 0; t < length; ++t) values[t] = lower[t * length + column] + 0 * noise.values[t];
        average_over(noise.bridges, values);
        const auto transform = window.transform(values);
        exact = plus(exact, 1 / window.sum_of_squares(),
                     spectrum.bands.means([&](auto j) { return std::norm(transform[j]); }));
      }
      const Series expected = Expectation(spectrum).power(fgn(), {hurst});
      // The lowest bands feel that the series is taken to be periodic. No estimate moves by more of its errors than
      // the root of this sum.
      double distance = 0;
      for (std::size_t b = 0; b < exact.size(); ++b)
        distance += spectrum.bands.width(b) * std::pow(exact[b] / expected[b] - 1, 2);
      EXPECT_LT(distance, 0.25) << hurst;
    }
  }
}

TEST(LikelihoodExact, AWalkAndItsStepsAgreeAndTimeMayRunBackwards) {
  const Series steps = fractional(0.3, 2, 40);
  Series positions = summed(steps);
  positions.insert(positions.begin(), 0);
  const auto gain = [](const Series& x, Reading reading) {
    ExactLikelihood exact(reading);
    exact.add(x);
    return exact.evaluate({0.3, 0.2}).deviance - exact.evaluate({0.6, 0.1}).deviance;
  };
  EXPECT_NEAR(gain(steps, Reading::steps), gain(positions, Reading::walk), 1e-9);
  // A series reads the same backwards, although its gaps then lie elsewhere.
  Series gappy = perforated(steps, 0.2, 2);
  const double forwards = gain(gappy, Reading::series);
  std::ranges::reverse(gappy);
  EXPECT_NEAR(gain(gappy, Reading::series), forwards, 1e-9);
}

TEST(Likelihood, ReachesTheBoundWithErrorsThatCover) {
  constexpr int runs = 300;
  constexpr std::size_t length = 2048;
  for (const auto& [hurst, constant] : {std::pair{0.1, 0.36}, {0.5, 0.62}, {0.9, 0.64}}) {
    const double bound = constant / std::sqrt(length) * (1 + 2 / std::sqrt(2.0 * runs));
    const auto measure = [&, hurst = hurst](double missing, Reading reading, std::optional<Family> family) {
      const Misses found = misses(runs, hurst, [&](std::uint64_t seed) {
        const Series x = fractional(hurst, seed, length);
        return fitted({perforated(reading == Reading::walk ? summed(x) : x, missing, seed)}, reading, family);
      });
      EXPECT_TRUE(found.covers()) << hurst << ' ' << missing << ": " << found.covered;
      EXPECT_LT(std::abs(found.bias()), 0.3 * found.rms());
      return found.rms();
    };
    const double whole = measure(0, Reading::series, Family::fgn);
    EXPECT_LT(whole, 1.1 * bound);
    EXPECT_LT(measure(0, Reading::series, {}), 1.5 * bound);
    for (const Reading reading : {Reading::series, Reading::walk}) {
      EXPECT_LT(measure(0.01, reading, Family::fgn), 1.25 * whole);
      measure(0.2, reading, Family::fgn);
    }
  }
}

TEST(Likelihood, NamesTheFamilyAndTestsTheFit) {
  const Series x = fractional(0.7, 3, 1 << 15);
  EXPECT_EQ(fitted({x}, Reading::series).family_name(), "fgn");
  // The tolerances are four times the scatter over seeds.
  const Estimate noisy = fitted({plus(summed(x), 0.8, white(3, x.size()))}, Reading::walk);
  EXPECT_EQ(noisy.family_name(), "fgn_noise");
  EXPECT_NEAR(noisy.hurst, 0.7, 0.035);
  EXPECT_NEAR(noisy.noise, 0.8, 0.03);
  const Estimate relaxed = fitted({relaxing(x, 0.55)}, Reading::series);
  EXPECT_EQ(relaxed.family, Family::arfima);
  EXPECT_NEAR(relaxed.hurst, 0.7, 0.06);
  EXPECT_GT(relaxed.fit_pvalue, 0.001);
  EXPECT_LT(fitted({relaxing(white(3, 2000), 0.55)}, Reading::series, Family::fgn).fit_pvalue, 1e-6);
  EXPECT_NEAR(fitted({summed(white(3, 1 << 14))}, Reading::series).hurst, 1.5, 0.03);
}

TEST(Likelihood, TheTestOfFitKeepsItsSize) {
  for (const std::size_t length : {100, 1000}) {
    int rejected = 0;
    for (int run = 0; run < 400; ++run) {
      rejected += fitted({fractional(0.7, run, length)}, Reading::series, Family::fgn).fit_pvalue < 0.05 ? 1 : 0;
    }
    EXPECT_NEAR(rejected, 20, 3.5 * std::sqrt(19));
  }
}

TEST(Likelihood, CyclesTrendsSpikesAndUnitsLeaveH) {
  const Series x = fractional(0.7, 4, 1 << 14);
  const Value settings = Value::map({{"type", "likelihood"}});
  const double hurst = analyse(x, settings).value("hurst");
  const auto check = [&](const std::function<double(double, double)>& change, double tolerance, const char* note) {
    const Record record = analyse(with(x, change), settings);
    EXPECT_NEAR(record.value("hurst"), hurst, tolerance) << note;
    if (*note != 0) {
      EXPECT_NE(record.notes.at(0).find(note), std::string::npos) << record.notes.at(0);
    }
  };
  check([](double v, double t) { return v + 3 * std::sin(2 * std::numbers::pi * t / 365.25); }, 0.003, "365.");
  check([](double v, double t) { return v + t / 5000; }, 0.003, "trend");
  check([](double v, double t) { return t == 5000 ? 300 : v; }, 0.003, "1 wild sample");
  check([](double v, double) { return 1e-100 * (v + 1e3); }, 1e-6, "");
  check([](double v, double) { return -1e100 * v; }, 1e-6, "");
}

TEST(Likelihood, ClustersOfLargeValuesWidenTheError) {
  const Misses found = misses(200, 0.5, [](std::uint64_t seed) {
    const Series level = relaxing(white(seed + 1000, 4096), 0.98);
    const auto scaled = [&](double v, double t) { return v * std::exp(0.1 * level[static_cast<std::size_t>(t)]); };
    return fitted({with(white(seed, 4096), scaled)}, Reading::series, Family::fgn);
  });
  EXPECT_GT(found.rms(), 1.15 * 0.62 / 64);
  EXPECT_TRUE(found.covers()) << found.covered;
}

TEST(Likelihood, PoolsShortTracksOfUnequalLengthsAndScales) {
  const Misses found = misses(60, 0.3, [](std::uint64_t seed) {
    std::vector<Series> tracks;
    for (std::size_t i = 0; i < 200; ++i) {
      Series x = summed(fractional(0.3, 1000 * seed + i, 256));
      x.resize(i == 0 ? 256 : 4 + i % 17);
      if (i % 5 == 0) x[2] = not_a_number;
      tracks.push_back(with(x, [&](double v, double) { return v * static_cast<double>(1 + i % 7); }));
    }
    return fitted(tracks, Reading::walk, Family::fgn);
  });
  // They have 2,400 steps, less one a track for its scale.
  EXPECT_LT(found.rms(), 1.6 * 0.55 / std::sqrt(2200));
  EXPECT_TRUE(found.covers()) << found.covered;
}

TEST(Likelihood, ShortNoisyTracksGiveSmallErrors) {
  constexpr int runs = 300;
  Rng rng(5);
  double sum = 0;
  for (int run = 0; run < runs; ++run) {
    const double hurst = 0.025 + 0.95 * rng.uniform();
    const auto length = static_cast<std::size_t>(10 + 990 * rng.uniform());
    const Series x =
        plus(summed(fractional(hurst, run, length)), std::array{0.1, 0.5, 1.0}[run % 3], white(run, length));
    sum += 2 * std::abs(fitted({x}, Reading::walk, Family::fgn_noise).hurst - hurst);
  }
  EXPECT_LT(sum / runs, 0.11 + 2 * 0.12 / std::sqrt(runs));
}

TEST(Likelihood, MeasuredTracksAllowForNoiseThatTheyCannotShow) {
  const Settings measured{.reading = Reading::walk, .noise_likely = true};
  for (const double noise : {0.0, 0.5}) {
    const Misses found = misses(150, 0.4, [&](std::uint64_t seed) {
      const Replica replica = summarise(plus(summed(fractional(0.4, seed, 400)), noise, white(seed, 400)), measured);
      return estimate_hurst({&replica, 1}, measured);
    });
    EXPECT_GT(found.covered / found.runs, 0.9 - 3 * std::sqrt(0.09 / 150)) << noise;
  }
}

TEST(Likelihood, ADistortionIsUndoneAndSkewedInnovationsAreNot) {
  for (const double hurst : {0.3, 0.8}) {
    const Misses found = misses(60, hurst, [&](std::uint64_t seed) {
      return fitted({with(fractional(hurst, seed, 2048), [](double v, double) { return std::exp(v); })},
                    Reading::series);
    });
    EXPECT_TRUE(found.covers()) << hurst << " " << found.covered;
  }
  Series linear = with(white(1, 8192), [](double v, double) { return v * v; });
  for (std::size_t t = 1; t < linear.size(); ++t) linear[t] += 0.5 * linear[t - 1];
  EXPECT_FALSE(summarise(linear, {}).scores);
  Series spiked = fractional(0.7, 1, 4096);
  spiked[1000] = 300;
  const Replica replica = summarise(spiked, {.wild = Wild::drop});
  EXPECT_FALSE(replica.scores);
  EXPECT_EQ(replica.wild, 1);
}

TEST(Likelihood, TheHarmonicsOfASlowCycleGoWithIt) {
  std::vector<double> misses;
  for (std::uint64_t seed = 0; seed < 21; ++seed) {
    Series x = white(seed, 4096);
    for (std::size_t t = 0; t < x.size(); ++t) x[t] += static_cast<double>(t % 500) / 250;
    misses.push_back(std::abs(fitted({x}, Reading::series).hurst - 0.5));
  }
  std::ranges::sort(misses);
  EXPECT_LT(misses[10], 3 * 0.62 / 64);  // three times the bound
}

TEST(Likelihood, AWalkGivenAsANoiseHasOneMore) {
  const auto estimate = [](std::uint64_t seed) {
    return fitted({summed(fractional(0.3, seed, 4096))}, Reading::series);
  };
  EXPECT_EQ(estimate(0).family_name(), "fbm");
  EXPECT_TRUE(misses(60, 1.3, estimate).covers());
}

TEST(Likelihood, WeakSignsOfNoiseGiveTheOtherH) {
  int hints = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Estimate found = fitted({plus(summed(fractional(0.6, seed, 500)), 0.5, white(seed, 500))}, Reading::walk);
    if (std::isnan(found.hurst_under_noise)) continue;
    ++hints;
    EXPECT_EQ(found.family, Family::fgn);
    EXPECT_GT(found.hurst_under_noise, found.hurst + found.hurst_error);
  }
  EXPECT_GE(hints, 8);  // clean walks would give two
}

TEST(Likelihood, ReplicasThatDifferWidenTheError) {
  std::vector<Series> all;
  all.reserve(8);
  for (int i = 0; i < 8; ++i) all.push_back(fractional(i % 2 == 0 ? 0.6 : 0.8, i, 4096));
  const Estimate found = fitted(all, Reading::series, Family::fgn);
  EXPECT_TRUE(found.replicas_differ);
  EXPECT_NEAR(found.hurst_error, 2.36 / 1.96 * 0.1 / std::sqrt(7), 0.01);
  const Measurement agreeing[] = {{1, 0.1}, {1.1, 0.1}, {not_a_number, 1}};
  EXPECT_NEAR(weighted_mean(agreeing).value, 1.05, 1e-12);
  EXPECT_NEAR(weighted_mean(agreeing).error, 0.1 / std::sqrt(2), 1e-12);
}

TEST(Likelihood, TakesTenSamplesAndNamesWhatItCannotTake) {
  for (const char* family : {"auto", "fgn", "fgn_noise", "arfima"}) {
    const Value settings = Value::map({{"type", "likelihood"}, {"family", family}});
    for (const Kind kind : {Kind::series, Kind::walk}) {
      const Record record = analyse(white(6, 10), settings, kind);
      EXPECT_TRUE(std::isfinite(record.value("hurst"))) << family;
      EXPECT_GT(record.error("hurst"), 0.05) << family;
      EXPECT_THROW(analyse(white(6, 9), settings, kind), Failure);
      EXPECT_THROW(analyse(Series(500, 0.1), settings, kind), Failure);
    }
    for (const std::size_t length : {50, 500}) {
      EXPECT_THROW(analyse(summed(Series(length, 0.1)), settings, Kind::walk), Failure) << family;
    }
  }
  EXPECT_THROW(analyse(white(6, 100), Value::map({{"type", "likelihood"}, {"ar_order", 1}})), InputError);
}

TEST(WhittleWithGaps, LosesLittleAndCovers) {
  for (const double hurst : {0.1, 0.3, 0.9}) {
    std::array<Misses, 3> found;
    for (int run = 0; run < 200; ++run) {
      for (std::size_t i = 0; i < found.size(); ++i) {
        const Series x = perforated(fractional(hurst, run, 2048), std::array{0.0, 0.01, 0.2}[i], run);
        const WhittleEstimate estimate = estimate_whittle(x, {});
        found[i].add(estimate.hurst - hurst, estimate.error);
      }
    }
    for (const Misses& one : found) {
      EXPECT_TRUE(one.covers()) << hurst << ": " << one.covered;
      EXPECT_LT(std::abs(one.bias()), 0.35 * one.rms()) << hurst;
    }
    if (hurst >= 0.3) {
      EXPECT_LT(found[1].rms(), 1.3 * found[0].rms());
    }
  }
}

TEST(WhittleWithGaps, AGivenBandwidthIsThePlainEstimateAndASpikeIsLeftOut) {
  Series x = fractional(0.7, 7, 8192);
  EXPECT_EQ(estimate_whittle(x, {.bandwidth = 200}).hurst, local_whittle(low_periodogram(x, 200)).d + 0.5);
  const Value settings = Value::map({{"type", "whittle"}});
  const double hurst = analyse(x, settings).value("hurst");
  x[4000] = 300;
  const Record record = analyse(x, settings);
  EXPECT_NEAR(record.value("hurst"), hurst, 0.015);  // half its error, as the frequencies move with the padding
  EXPECT_EQ(record.value("count"), 8191);
  EXPECT_NE(record.notes.at(0).find("1 wild sample"), std::string::npos);
}

}  // namespace
}  // namespace longtau::likelihood

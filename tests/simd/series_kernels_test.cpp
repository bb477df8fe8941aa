// The kernels that run along time, each against a plain loop, on every instruction set.
#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>
#include <utility>

#include "simd/bins.hpp"
#include "simd/random.hpp"
#include "simd/series.hpp"
#include "simd/short_vectors.hpp"
#include "simd/spectra.hpp"
#include "simd/windows.hpp"
#include "support.hpp"

namespace longtau::simd {
namespace {

using testing::white_noise;

/// Runs `check(x)` at lengths on either side of every vector width and inner stretch.
template <class Check>
void at_every_length(std::size_t shortest, Check check) {
  testing::on_every_target([&] {
    for (const std::size_t size : {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 255, 256, 257, 1100}) {
      SCOPED_TRACE(size);
      if (size >= shortest) check(white_noise(size, 1));
    }
  });
}

std::uint64_t next_word(Generators& state, std::size_t g) {
  std::uint64_t &s0 = state[g], &s1 = state[8 + g], &s2 = state[16 + g], &s3 = state[24 + g];
  const std::uint64_t result = std::rotl(s0 + s3, 23) + s0;
  const std::uint64_t t = s1 << 17;
  s2 ^= s0;
  s3 ^= s1;
  s1 ^= s2;
  s0 ^= s3;
  s2 ^= t;
  s3 = std::rotl(s3, 45);
  return result;
}

Generators seeded() {
  Generators state{};
  std::ranges::generate(state, std::mt19937_64(3));
  return state;
}

double unit(std::uint64_t word) { return static_cast<double>(word >> 12) * 0x1p-52; }

TEST(Random, UniformsAreXoshiro) {
  at_every_length(0, [](std::vector<double> x) {
    Generators state = seeded();
    Generators plain = state;
    uniforms(state, x);
    for (std::size_t i = 0; i < x.size(); ++i) ASSERT_EQ(x[i], unit(next_word(plain, i % 8)));
  });
}

TEST(Random, NormalsAreBoxMuller) {
  at_every_length(0, [](std::vector<double> x) {
    Generators state = seeded();
    Generators plain = state;
    normals(state, x);
    std::vector<double> expected(x.size() + 16);
    for (std::size_t i = 0; i < x.size(); i += 16) {
      for (std::size_t g = 0; g < 8; ++g) {
        const double radius = std::sqrt(-2 * std::log(1 - unit(next_word(plain, g))));
        const std::uint64_t word = next_word(plain, g);
        const double angle = (unit(word) - 0.5) * std::numbers::pi / 2;
        expected[i + g] = radius * std::cos(angle) * (word % 2 == 1 ? -1 : 1);
        expected[i + g + 8] = radius * std::sin(angle);
        if ((word & 2) != 0) std::swap(expected[i + g], expected[i + g + 8]);
      }
    }
    for (std::size_t i = 0; i < x.size(); ++i) ASSERT_NEAR(x[i], expected[i], 1e-13);
    EXPECT_EQ(state, plain);
  });
}

TEST(Random, NormalTailsAreRight) {
  Generators state = seeded();
  std::vector<double> x(1 << 12);
  constexpr int rounds = 1 << 15;
  const std::vector<double> thresholds{-5, -4, -3, -1, 0, 0.5, 2, 3, 4, 5};
  std::vector<double> counts(thresholds.size());
  for (int round = 0; round < rounds; ++round) {
    normals(state, x);
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += static_cast<double>(count_at_least(x, thresholds[i]));
  }
  const double total = static_cast<double>(x.size()) * rounds;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double p = std::erfc(thresholds[i] / std::numbers::sqrt2) / 2;
    EXPECT_NEAR(counts[i], total * p, 4 * std::sqrt(total * p * (1 - p))) << thresholds[i];
  }
}

TEST(Series, FindsEveryValueThatIsNotFinite) {
  at_every_length(0, [](std::vector<double> x) {
    EXPECT_TRUE(all_finite(x));
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double kept = std::exchange(x[i], i % 2 == 0 ? NAN : -HUGE_VAL);
      ASSERT_FALSE(all_finite(x));
      x[i] = kept;
    }
  });
}

TEST(Series, DifferencesAndSums) {
  at_every_length(1, [](const std::vector<double>& x) {
    std::vector<double> out(x.size());
    differences(x, out.data());
    for (std::size_t i = 0; i + 1 < x.size(); ++i) ASSERT_EQ(out[i], x[i + 1] - x[i]);
    fold(x, out.data());
    for (std::size_t i = 0; i < x.size(); ++i) ASSERT_EQ(out[i], std::min(x[i], 1 - x[i]));

    const double last = running_sum(x, 0.25, 3, out.data());
    double sum = 3;
    std::array<double, 4> powers{};
    for (std::size_t i = 0; i < x.size(); ++i) {
      ASSERT_NEAR(out[i], sum += x[i] - 0.25, 1e-11);
      for (std::size_t k = 0; k < 4; ++k) powers[k] += std::pow((x[i] - 0.25) * 0.5, k + 1);
    }
    EXPECT_EQ(last, out.back());
    for (std::size_t k = 0; k < 4; ++k) EXPECT_NEAR(power_sums(x, 0.25, 0.5)[k], powers[k], 1e-10);
    EXPECT_EQ(extent(x).least, std::ranges::min(x));
    EXPECT_EQ(extent(x).greatest, std::ranges::max(x));
    EXPECT_NEAR(extent(x).sum, std::accumulate(x.begin(), x.end(), 0.0), 1e-11);
    EXPECT_EQ(count_at_least(x, x[0]), std::ranges::count_if(x, [&](double v) { return v >= x[0]; }));
  });
}

TEST(Series, RunLengths) {
  at_every_length(0, [](std::vector<double> x) {
    x.resize(std::min(x.size(), max_run_samples));
    for (double& interval : x) interval = std::round(std::abs(interval) * 8) / 8;  // some times fall on an edge
    const std::vector<double> times = testing::summed(x);
    for (const double window : {1.0, 1.5}) {
      std::vector<double> expected{0};
      for (std::size_t i = 0; i < times.size(); ++i, ++expected.back()) {
        if (std::floor(times[i] / window) > (i > 0 ? std::floor(times[i - 1] / window) : 0)) expected.push_back(0);
      }
      std::vector<double> lengths(x.size() + max_width);
      lengths.resize(run_lengths(times, window, lengths.data()) + 1);
      EXPECT_EQ(lengths, expected);
    }
  });
}

TEST(Bins, CellsAndSteps) {
  at_every_length(0, [](std::vector<double> x) {
    const auto cell_of = [](double u) {
      return static_cast<std::size_t>(std::clamp(std::floor((u + 1) * 4) + 2, 0.0, 11.0));
    };
    CellMap map{false, -1, 4, 0, -2, 12, NAN};
    std::vector<double> steps(12 * step_sums);
    std::vector<double> expected(steps);
    std::vector<std::uint64_t> step_counts(12);
    std::vector<std::uint64_t> expected_counts(12);
    add_steps(x, map, step_counts.data(), steps.data());
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      const double dy = x[i + 1] - x[i];
      double* cell = &expected[cell_of(x[i]) * step_sums];
      for (const double term : {x[i], dy, dy * dy, dy * dy * (dy * dy)}) *cell++ += term;
      ++expected_counts[cell_of(x[i])];
    }
    EXPECT_EQ(step_counts, expected_counts);
    for (std::size_t i = 0; i < steps.size(); ++i) EXPECT_NEAR(steps[i], expected[i], 1e-10);

    for (const std::size_t lag : {1, 7}) {
      for (const bool gaps : {false, true}) {
        std::vector<double> y = x;
        for (std::size_t i = 3; gaps && i < y.size(); i += 5) y[i] = NAN;
        SquareSum plain;
        for (std::size_t i = lag; i < y.size(); ++i) {
          if (!std::isnan(y[i] - y[i - lag])) plain = {plain.sum + std::pow(y[i] - y[i - lag], 2), plain.count + 1};
        }
        EXPECT_NEAR(lagged_squares(y, lag, gaps).sum, plain.sum, 1e-10);
        EXPECT_EQ(lagged_squares(y, lag, gaps).count, plain.count);
      }
    }

    for (const bool logarithmic : {false, true}) {
      std::vector<std::uint64_t> counts(12);
      std::vector<std::uint64_t> plain(12);
      for (double& value : x) ++plain[cell_of(logarithmic ? std::log10(value = std::abs(value)) : value)];
      map.logarithmic = logarithmic;
      count_cells(x, map, counts.data());
      EXPECT_EQ(counts, plain);
    }
  });
}

TEST(Spectra, SegmentsAndFilters) {
  at_every_length(1, [](const std::vector<double>& x) {
    const std::vector<double> window = white_noise(x.size(), 2);
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
    std::vector<double> out(2 * (x.size() + max_width));
    for (const double* second : {x.data(), static_cast<const double*>(nullptr)}) {
      pack_segments(x.data(), second, window, out.data());
      for (std::size_t i = 0; i < x.size(); ++i) {
        ASSERT_NEAR(out[2 * i], (x[i] - mean) * window[i], 1e-13);
        ASSERT_EQ(out[2 * i + 1], second != nullptr ? out[2 * i] : 0);
      }
    }
    out = window;
    add_squares(x, out.data());
    for (std::size_t i = 0; i < x.size(); ++i) ASSERT_NEAR(out[i], window[i] + x[i] * x[i], 1e-14);

    const std::vector<double> taps{0.3, -0.05};
    ASSERT_EQ(halve(x, taps, out.data()), x.size() < 8 ? 0 : x.size() / 2 - 3);
    for (std::size_t c = 3; c + 4 < x.size(); c += 2) {
      ASSERT_NEAR(out[c / 2 - 1], x[c] / 2 + 0.3 * (x[c - 1] + x[c + 1]) - 0.05 * (x[c - 3] + x[c + 3]), 1e-14);
    }
  });
}

TEST(Spectra, ComplexProducts) {
  testing::on_every_target([] {
    const std::vector<double> z = white_noise(96, 1);
    const std::vector<double> w = white_noise(96, 2);
    const auto at = [](const std::vector<double>& v, std::size_t j) { return std::complex(v[2 * j], v[2 * j + 1]); };
    std::vector<double> scaled = z;
    std::vector<double> rotated = z;
    scale_complex(scaled, w.data());
    rotate_complex(z, std::span(w).first(32), &w[32], rotated.data());
    for (std::size_t j = 0; j < 48; ++j) {
      ASSERT_EQ(at(scaled, j), at(z, j) * w[j]);
      ASSERT_LT(std::abs(at(rotated, j) - at(z, j) * at(w, j % 16) * at(w, 16 + j / 16)), 1e-14);
    }
  });
}

TEST(Windows, Powers) {
  at_every_length(1, [](std::vector<double> x) {
    for (double& value : x) value *= value;
    const std::vector<double> q{-4, -3, -2, -1, 0, 1, 1.5, 2.25, 3, 3.75};
    std::vector<double> powers(q.size());
    add_powers(x, 3, q, powers.data());
    for (std::size_t j = 0; j < q.size(); ++j) {
      double sum = 0;
      for (const double value : x) sum += q[j] == 0 ? std::log(3 * value) : std::pow(3 * value, q[j] / 2);
      EXPECT_NEAR(powers[j], sum, 1e-12 * (1 + std::abs(sum)));
    }
  });
}

TEST(ShortVectors, AgreeWithPlainLoops) {
  at_every_length(1, [](const std::vector<double>& x) {
    std::vector<double> y = x;
    exponentials(y);
    for (std::size_t i = 0; i < x.size(); ++i) ASSERT_NEAR(y[i] / std::exp(x[i]), 1, 1e-15);
    logarithms(y);
    for (std::size_t i = 0; i < x.size(); ++i) ASSERT_NEAR(y[i], x[i], 4e-15);
    std::vector<double> sums(max_width * (1 + x.size() % 11));
    const std::vector<double> columns = white_noise(sums.size() * x.size(), 2);
    combine_columns(columns.data(), x, sums);
    for (std::size_t i = 0; i < columns.size(); ++i) sums[i % sums.size()] -= x[i / sums.size()] * columns[i];
    for (const double rest : sums) ASSERT_NEAR(rest, 0, 1e-11);
  });
}

}  // namespace
}  // namespace longtau::simd

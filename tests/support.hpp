/// Shared by the tests: seeded noise, and running a check on every instruction set.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "simd/targets.hpp"

namespace longtau::testing {

/// From the standard library, so that it does not depend on the code under test.
inline std::vector<double> white_noise(std::size_t size, unsigned seed) {
  std::mt19937_64 engine(seed);
  std::normal_distribution<double> normal;
  std::vector<double> x(size);
  for (double& value : x) value = normal(engine);
  return x;
}

inline std::vector<double> summed(std::vector<double> x) {
  std::partial_sum(x.begin(), x.end(), x.begin());
  return x;
}

struct Estimate {
  double mean;
  double error;
};

/// The mean of independent values and its standard error.
inline Estimate mean_of(std::span<const double> values) {
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (n - 1) / n)};
}

template <class Check>
void on_every_target(Check check) {
  for (const std::string& target : simd::targets()) {
    SCOPED_TRACE(target);
    simd::use_target(target);
    check();
  }
  simd::use_target(simd::targets().front());
}

}  // namespace longtau::testing

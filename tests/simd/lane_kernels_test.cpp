// The recurrences, each against a plain loop, on every instruction set and with every kind of lane count.
#include <algorithm>
#include <bit>

#include "simd/lanes.hpp"
#include "support.hpp"

namespace longtau::simd {
namespace {

/// Rows of noise, and a copy for the kernel to overwrite.
struct Block {
  Block(std::size_t lanes, std::size_t count) : steps(count) {
    for (unsigned lane = 0; lane < lanes; ++lane) noise.push_back(testing::white_noise(count, lane));
    samples = noise;
    for (std::vector<double>& row : samples) pointers.push_back(row.data());
  }
  Rows rows() const { return {pointers, steps}; }

  std::size_t steps;
  std::vector<std::vector<double>> noise;
  std::vector<std::vector<double>> samples;
  std::vector<double*> pointers;
};

template <class Check>
void on_every_block(Check check) {
  testing::on_every_target([&] {
    for (const std::size_t lanes : {1, 3, 5, 9, 17, 32}) {
      for (const std::size_t steps : {0, 1, 64, 131}) check(Block(lanes, steps));
    }
  });
}

template <class State>
std::vector<State*> pointers_to(std::vector<State>& states) {
  std::vector<State*> pointers;
  pointers.reserve(states.size());
  for (State& state : states) pointers.push_back(&state);
  return pointers;
}

TEST(Lanes, Intervals) {
  for (const IntervalStep& s : {IntervalStep{0.05, 0.01}, IntervalStep{0.05, 0.01, -1e-3, -1e-3},
                                IntervalStep{0.05, 1e-4, 1e-3, 2e-4, 0.43}, IntervalStep{0.01, 0.01, 1e-5, 0, -0.7}}) {
    on_every_block([&](const Block& block) {
      std::vector<double> tau(block.noise.size(), 0.2);
      step_intervals(PreparedIntervalStep(s), tau, block.rows());
      for (std::size_t lane = 0; lane < tau.size(); ++lane) {
        double t = 0.2;
        for (std::size_t i = 0; i < block.steps; ++i) {
          const double drift = (s.push_up / t - s.push_down / (1 - t)) * std::pow(t, 2 * s.mu);
          const double next = t + drift + s.sigma * std::pow(t, s.mu) * block.noise[lane][i];
          t = block.samples[lane][i];
          ASSERT_NEAR(t, std::clamp(next, s.boundary, 1 - s.boundary), 1e-13);
        }
        ASSERT_EQ(tau[lane], t);
      }
    });
  }
}

TEST(Lanes, Ladder) {
  Ladder ladder{{}, testing::white_noise(16, 7)};
  for (int i = 0; i < 16; ++i) ladder.poles.push_back(i / 16.0);
  on_every_block([&](const Block& block) {
    std::vector<LadderState> states(block.noise.size(), {{1, 2, 3}, 0.5});
    std::vector<LadderState> plain = states;
    step_ladder(ladder, pointers_to(states), block.rows());
    for (std::size_t lane = 0; lane < states.size(); ++lane) {
      auto& s = plain[lane].sections;
      for (std::size_t i = 0; i < block.steps; ++i) {
        double sum = 0.5;
        for (std::size_t k = 0; k < 16; ++k)
          sum += ladder.weights[k] * (s[k] = ladder.poles[k] * s[k] + block.noise[lane][i]);
        ASSERT_NEAR(block.samples[lane][i], sum, 1e-12);
      }
      ASSERT_NEAR(states[lane].sections[15], s[15], 1e-12);
    }
  });
}

/// The draws of 31 bits that decide the signs, two to a word.
std::vector<double> coin_draws(std::array<std::uint64_t, 4> s, std::size_t count) {
  std::vector<double> draws;
  while (draws.size() < count) {
    const std::uint64_t word = std::rotl(s[0] + s[3], 23) + s[0];
    s = {s[0] ^ s[3] ^ s[1], s[1] ^ s[2] ^ s[0], s[2] ^ s[0] ^ s[1] << 17, std::rotl(s[3] ^ s[1], 45)};
    draws.insert(draws.end(),
                 {static_cast<double>(word >> 33) * 0x1p-31, static_cast<double>(word & 0x7fffffff) * 0x1p-31});
  }
  return draws;
}

void check_langevin(const char* drift, const char* diffusion, int order, double low, double high) {
  SCOPED_TRACE(drift);
  LangevinStep step{LaneFunction(Formula(drift, {"y"})), LaneFunction(Formula(diffusion, {"y"})), 0.01, low, high};
  std::vector<double> up = testing::white_noise(order > 0 ? std::size_t{1} << order : 0, 9);
  for (double& chance : up) chance = std::clamp(0.5 + chance / 3, 0.0, 1.0);
  if (order > 0) step.set_persistence(up);
  on_every_block([&](const Block& block) {
    std::mt19937_64 seeds(5);
    std::vector<LangevinState> states(block.noise.size());
    for (LangevinState& state : states) state = {0.3, 0, seeds(), {seeds(), seeds(), seeds(), seeds()}};
    std::vector<LangevinState> plain = states;
    step_langevin(step, pointers_to(states), block.rows());
    for (std::size_t lane = 0; lane < states.size(); ++lane) {
      LangevinState& s = plain[lane];
      const std::vector<double> draws = coin_draws(s.coin, block.steps);
      for (std::size_t i = 0; i < block.steps; ++i) {
        double kick = block.noise[lane][i];
        if (order > 0) kick = std::abs(kick) * (draws[i] < up[s.pattern % up.size()] ? 1 : -1);
        double y = s.y + step.drift.formula(s.y) * 0.01 + std::sqrt(step.diffusion.formula(s.y) * 0.01) * kick;
        s.wall_hits += y < low || y > high ? 1 : 0;
        while (y < low || y > high) y = y < low ? 2 * low - y : 2 * high - y;
        ASSERT_NEAR(block.samples[lane][i], y, 1e-12);
        s.pattern = 2 * s.pattern + (y > s.y ? 1 : 0);
        s.y = block.samples[lane][i];
      }
      ASSERT_EQ(states[lane].wall_hits, s.wall_hits);
    }
  });
}

TEST(Lanes, Langevin) {
  check_langevin("-y", "1", 0, -HUGE_VAL, HUGE_VAL);
  check_langevin("1/2 - y^2", "y", 7, 0, HUGE_VAL);
  check_langevin("y - y^3", "y^2", 1, -HUGE_VAL, HUGE_VAL);
  check_langevin("0", "4", 16, 0.25, 0.35);
  check_langevin("-sin(y) - 0.1*y + cos(1e5*abs(y - y) + 4e4) + tanh(3*y)", "exp(-y^2) + log(1 + y^2)", 4, -1, 1);
  check_langevin("y > 0.2 ? -(y + 1)^3 : atan(y) + max(y, -0.1) / 2", "abs(y)^1.5 + sqrt(2 + y) + (y + 3)^-2", 9, -1,
                 1);
  check_langevin("sign(y) * floor(3*y) + (y < 0.1 && y >= -0.3) - 2 * (y <= -0.2 || y > 0.5) + min(y, erf(y))",
                 "1 + (y == 0.3) + sign(0*y)", 0, -HUGE_VAL, 1);
}

}  // namespace
}  // namespace longtau::simd

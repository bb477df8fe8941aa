// Programs for the lanes, each against the scalar formula, on every instruction set and with every kind of lane count.
#include "numerics/recurrence.hpp"

#include <algorithm>

#include "numerics/distributions.hpp"
#include "support.hpp"

namespace longtau {
namespace {

using Known = Operation::Known;
using simd::Program;

const Exprs& x_and_y() {
  static const Exprs variables{Expr::variable(0), Expr::variable(1)};
  return variables;
}

/// Runs x, y = formula, x from a different start in each lane.
void check_recurrence(const std::string& text, std::size_t lanes) {
  const Formula formula(text, {"x", "y"});
  Recurrence recurrence;
  const Exprs states{recurrence.state(), recurrence.state()};
  recurrence.set(states[0], fold(Expr::of(formula, states), -2, 3));
  recurrence.set(states[1], states[0]);
  for (const Expr& state : states) recurrence.output(state);
  const Program program = recurrence.compile();
  const std::vector<double> starts = testing::white_noise(2 * lanes, 1);
  simd::Machine machine(program, lanes, {.values = {0.5, 0.5}});
  for (std::size_t lane = 0; lane < lanes; ++lane)
    machine.load(lane, {.values = {starts[2 * lane], starts[2 * lane + 1]}});
  machine.run(lanes, ~0U);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    std::array now{starts[2 * lane], starts[2 * lane + 1]};
    for (std::size_t at = lane; at < Program::chunk * Program::max_lanes; at += Program::max_lanes) {
      const double expected = std::abs(std::remainder(formula(now) + 2, 10)) - 2;
      ASSERT_NEAR(machine.output(0)[at], expected, 1e-10) << text;
      ASSERT_EQ(machine.output(1)[at], now[0]) << text;
      now = {machine.output(0)[at], now[0]};
    }
  }
}

TEST(Recurrence, GivesWhatTheFormulaGives) {
  testing::on_every_target([] {
    for (const char* text :
         {"y", "1.5", "-x", "x*y - 1", "1 - x*y + x/3", "(x - y)*(x + y) + x*x*y - 2/(5 + y)", "40*x - y^3",
          "(x + 1)/(y + 9) - -(2*x)*(-y)", "sqrt(4*x^2) - sqrt(y + 9) + abs(-3*x)",
          "(x + 9)^1.5 - (y + 9)^-2.5 + abs(x)^0.3 + 2^y + (x + 9)^-2", "sin(x)*sin(x) + cos(sin(x) + y)",
          "x > 0.2 ? -(y + 1)^3 : atan(y) + max(x, -0.1)/2", "min(y, erf(x)) + sign(x)*floor(3*y)",
          "(x < 0.1 && y >= -0.3) - 2*(x <= -0.2 || y > 0.5) + (x && y) + (x == y) - (x != 1) + y/7"}) {
      for (const std::size_t lanes : {1, 3, 9, 17, 33, 64}) check_recurrence(text, lanes);
    }
  });
}

/// The machine's own function of each pair.
std::vector<double> applied(const Operation& operation, std::span<const double> x, std::span<const double> y) {
  Recurrence recurrence;
  const Exprs states{recurrence.state(), recurrence.state()};
  recurrence.set(states[0], Expr::instruction(simd::Opcode::call, states, operation));
  recurrence.output(states[0]);
  const Program program = recurrence.compile();
  simd::Machine machine(program, simd::max_width, {.values = {0.5, 0.5}});
  std::vector<double> values;
  for (std::size_t i = 0; i < x.size(); i += simd::max_width) {
    for (std::size_t lane = 0; lane < simd::max_width; ++lane)
      machine.load(lane, {.values = {x[i + lane], y[i + lane]}});
    machine.run(simd::max_width, 1);
    values.insert(values.end(), machine.output(0), machine.output(0) + simd::max_width);
  }
  return values;
}

TEST(Recurrence, FunctionsAgreeWithTheScalarOnes) {
  std::vector<double> x{0, -0.0, 1, -1, 0.5, -0.5, 2.5, -3, 1e-310, 1e308, -720, 720, 4e4, HUGE_VAL, -HUGE_VAL, NAN};
  for (const double scale : {1e-9, 0.05, 0.4, 3.0, 30.0, 300.0}) {
    for (const double z : testing::white_noise(256, 2)) x.push_back(scale * z);
  }
  const std::vector<double> exponents(x.rbegin(), x.rend());
  testing::on_every_target([&] {
    for (auto f = static_cast<int>(Known::sqrt); f <= static_cast<int>(Known::either); ++f) {
      const Operation& operation = operation_of(static_cast<Known>(f));
      const bool circular =
          operation.known == Known::sin || operation.known == Known::cos || operation.known == Known::tan;
      const std::vector<double> values = applied(operation, x, exponents);
      for (std::size_t i = 0; i < x.size(); ++i) {
        const double expected =
            operation.unary != nullptr ? operation.unary(x[i]) : operation.binary(x[i], exponents[i]);
        if (values[i] == expected || (std::isnan(expected) && std::isnan(values[i]))) continue;
        ASSERT_NEAR(values[i], expected, 1e-12 * std::max(std::abs(expected), circular ? 1 : 1e-300))
            << operation.name << " " << x[i];
      }
    }
  });
}

TEST(Recurrence, DerivativesAgreeWithDifferences) {
  for (const char* text :
       {"x^3*y/(1 + x)", "sqrt(x) + abs(-x) + x^y + y^x", "exp(x)*log(x) + log2(x) - log10(x)",
        "sin(x)*cos(2*x) + tan(x)", "asin(x) + 2*acos(x) + atan(x)", "sinh(x)/cosh(2*x) + tanh(x) + asinh(x)",
        "erf(x) + 3*erfc(x) + gamma(x)", "min(x, y) + 2*max(x^2, 0.1) + (x < y ? x^2 : 0) + floor(x)"}) {
    const Formula formula(text, {"x", "y"});
    const double difference = (formula(std::array{0.40001, 1.3}) - formula(std::array{0.39999, 1.3})) / 2e-5;
    EXPECT_NEAR(Substitution({0.4, 1.3})(derivative(Expr::of(formula, x_and_y()), 0))->value, difference, 1e-6) << text;
  }
}

TEST(Recurrence, DeviatesHaveTheirLawsAndAreIndependent) {
  using simd::Draw;
  Recurrence recurrence;
  for (const Draw kind : {Draw::normal, Draw::uniform, Draw::coin, Draw::exponential}) {
    const Expr state = recurrence.state();
    recurrence.set(state, recurrence.draw(kind));
    recurrence.output(state);
  }
  const Program program = recurrence.compile();
  testing::on_every_target([&] {
    Rng rng(3);
    simd::Machine machine(program, Program::max_lanes, recurrence.start(rng));
    for (std::size_t lane = 0; lane < Program::max_lanes; ++lane) machine.load(lane, recurrence.start(rng));
    std::array<std::vector<double>, 4> uniforms;
    for (int run = 0; run < 16; ++run) {
      machine.run(Program::max_lanes, ~0U);
      for (std::size_t k = 0; k < uniforms.size(); ++k) {
        for (const double v : std::span(machine.output(k), Program::chunk * Program::max_lanes))
          uniforms[k].push_back(k == 0 ? normal_tail(v) : k == 3 ? std::exp(-v) : v);
      }
    }
    // Each deviate and that of the next step fall evenly into 16 x 16 cells: chi-square has 255 degrees of freedom.
    for (const std::vector<double>& u : uniforms) {
      std::array<double, 256> cells{};
      for (std::size_t i = 0; i < u.size(); ++i) {
        if (i / Program::max_lanes % 2 == 0)
          ++cells.at(16 * static_cast<std::size_t>(16 * u[i]) +
                     static_cast<std::size_t>(16 * u[i + Program::max_lanes]));
      }
      const double expected = static_cast<double>(u.size()) / 512;
      double chi_square = 0;
      for (const double count : cells) chi_square += std::pow(count - expected, 2) / expected;
      EXPECT_NEAR(chi_square, 255, 4 * std::sqrt(510));
    }
  });
}

}  // namespace
}  // namespace longtau

/// Recurrences given as data: a short program that is run once a step, on many replicas at once.
///
/// The machine has an accumulator and rows of memory, each with one value for every lane. Its cost for decoding an
/// instruction is shared by up to eight vectors. What a lane gets never depends on the other lanes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "formula/formula.hpp"
#include "simd/targets.hpp"

namespace longtau::simd {

/// What an instruction makes of the accumulator x and the rows a and b. Truth is 1 or 0.
enum class Opcode : std::uint8_t {
  keep,               ///< x
  add,                ///< x + a
  subtract,           ///< x - a
  subtract_from,      ///< a - x
  multiply,           ///< x a
  divide,             ///< x / a
  divide_into,        ///< a / x
  multiply_add,       ///< x a + b
  multiply_subtract,  ///< x a - b
  subtract_scaled,    ///< b - x a
  add_product,        ///< x + a b
  subtract_product,   ///< x - a b
  negate,
  abs,
  sqrt,
  min,  ///< of x and a; a NaN on either side comes through
  max,
  less,  ///< x < a
  at_most,
  greater,
  at_least,
  select,      ///< x != 0 ? a : b
  fold,        ///< x, mirrored at a and b until it lies between them
  add_signed,  ///< x + a |b| or x - a |b|, as Program::signs draws
  happens,     ///< whether the coin a is below exp(-x)
  call,        ///< Program::functions[function] of x, and of a if it takes two values
};

/// A kind of deviate that each lane draws anew at every step.
enum class Draw : std::uint8_t {
  normal,       ///< good to 1e-8, and right out to 7.4 standard deviations
  uniform,      ///< in (0, 1), from 52 bits
  coin,         ///< in (0, 1), from 32 bits, at half the price
  exponential,  ///< of mean 1
};

/// Where a row lies.
struct Operand {
  std::uint32_t offset = 0;  ///< in bytes
  std::uint32_t moving = 0;  ///< all ones for a draw, whose row changes with the step
};

struct Instruction {
  Opcode opcode = Opcode::keep;
  bool loads = false;   ///< first x = `load`
  bool stores = false;  ///< afterwards `store` = x
  std::uint32_t function = 0;
  Operand load;
  Operand a;
  Operand b;
  std::uint32_t store = 0;
};

/// The law of a sign that depends on whether a state rose or fell in each of the last steps. Their pattern has the
/// latest in bit 0, which is 1 for a rise.
struct Signs {
  /// A table of this size is the fastest.
  static constexpr std::size_t small_table = 64;

  /// Entry e holds the chances of a plus after the patterns 2 e (in its low half) and 2 e + 1, in units of 2^-31, so
  /// that it can be fetched before the latest step is known. Its size is a power of two, and at least `small_table`.
  std::vector<std::uint64_t, AlignedAllocator<std::uint64_t>> table;
  std::size_t followed = 0;  ///< the state
  std::size_t before = 0;    ///< a state that holds its value before the latest step
  std::size_t older = 0;     ///< a state whose bits are the pattern without the latest step
  Operand coin;
  bool follows_sum = false;  ///< the next value of `followed` is the signed sum itself
};

/// The rows are, in order: the generator's words, the states, the constants, room for work, and the draws.
struct Program {
  static constexpr std::size_t max_lanes = 64;
  static constexpr std::size_t generator_words = 4;
  /// Steps in one run of the machine.
  static constexpr std::size_t chunk = 32;

  std::vector<Instruction> instructions;
  std::size_t states = 0;
  std::vector<double> constants;
  std::size_t fixed_rows = 0;  ///< all but the draws
  std::vector<Draw> draws;
  std::vector<std::size_t> outputs;  ///< the states that can be recorded after each step
  std::vector<Operation> functions;
  Signs signs;
};

/// All that a lane holds between runs. The generator is xoshiro256++.
struct LaneState {
  std::uint64_t generator[Program::generator_words] = {};
  std::vector<double> values;
};

/// The memory in which one thread runs a program.
class Machine {
 public:
  /// Lanes up to `lanes` are ready for use, and all begin as `first`, so that idle ones hold harmless values.
  Machine(const Program& program, std::size_t lanes, const LaneState& first);

  void load(std::size_t lane, const LaneState& from);
  void save(std::size_t lane, LaneState& to) const;
  void copy_lane(std::size_t from, std::size_t to);
  double state(std::size_t index, std::size_t lane) const { return row(Program::generator_words + index)[lane]; }

  /// Takes Program::chunk steps in the first `lanes` lanes, and records the outputs after step s if bit s of
  /// `recorded` is set.
  void run(std::size_t lanes, std::uint32_t recorded);
  /// Output k of the last run, whose value after step s is at [s * Program::max_lanes + lane].
  const double* output(std::size_t k) const { return row(first_output_ + k * Program::chunk); }
  /// Writes output k after every step of the last run to `to[lane]`, for each lane.
  void copy_output(std::size_t k, std::span<double* const> to) const;

 private:
  const double* row(std::size_t index) const { return memory_.data() + index * Program::max_lanes; }
  double* row(std::size_t index) { return memory_.data() + index * Program::max_lanes; }

  const Program& program_;
  std::size_t first_output_;
  Buffer memory_;
};

}  // namespace longtau::simd

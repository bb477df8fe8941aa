#include "simd/program.hpp"

#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/program.cpp"
#include <hwy/foreach_target.h>

#include "simd/draws-inl.hpp"
#include "simd/driver-inl.hpp"
#include "simd/functions-inl.hpp"
#include "simd/random-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE V fold(V x, V low, V high) {
  const auto outside = [&](V y) LONGTAU_LAMBDA { return hn::Or(low > y, y > high); };
  const V wall = hn::IfThenElse(x < low, low, high);
  const V once = hn::IfThenElse(outside(x), wall + wall - x, x);
  if (HWY_LIKELY(!any(outside(once)))) return once;
  const V period = (high - low) * all(2);
  const V folded = low + hn::Abs(hn::NegMulAdd(hn::Round((x - low) / period), period, x - low));
  return hn::IfThenElse(outside(once), hn::IfThenElse(folded > high, high, folded), once);
}

/// The entry at the low bits of `index`. Among eight vectors, permutations and blends are faster than a gather.
template <std::size_t Size>
HWY_INLINE V permuted(const double* table, U index) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if constexpr (Size == 2 * width) {  // which Highway 1.0 lacks
    return V{_mm512_permutex2var_pd(load(table).raw, index.raw, load(table + width).raw)};
  }
#endif
  if constexpr (Size <= width) {
    return hn::TableLookupLanes(load(table), hn::IndicesFromVec(d, index & all_bits(width - 1)));
  } else {
    const Mask upper = hn::RebindMask(d, hn::TestBit(index, all_bits(Size / 2)));
    return hn::IfThenElse(upper, permuted<Size / 2>(table + Size / 2, index), permuted<Size / 2>(table, index));
  }
}

/// Opcode::add_signed. It holds its states while it lives, so that a lone vector does not wait for memory.
template <std::size_t N>
class SignedSum {
 public:
  SignedSum(const Program& program, double* memory)
      : program_(program), memory_(memory), small_(width == 8 && program.signs.table.size() == Signs::small_table) {
    for (std::size_t k = 0; k < N; ++k) {
      before_[k] = load(state(program.signs.before, k));
      older_[k] = bits(load(state(program.signs.older, k)));
    }
    last_sum_ = load(state(program.signs.followed, 0));
  }

  HWY_INLINE void save() const {
    for (std::size_t k = 0; k < N; ++k) {
      store(before_[k], state(program_.signs.before, k));
      store(from_bits(older_[k]), state(program_.signs.older, k));
    }
  }

  HWY_INLINE void operator()(V (&x)[N], const double* a, const double* b, const double* coins) {
    const auto& table = program_.signs.table;
    const V scale = all(0x1p21);  // whose last bit is worth 2^-31
    LONGTAU_UNROLL
    for (std::size_t k = 0; k < N; ++k) {
      const U older = older_[k];
      const U chances = HWY_LIKELY(small_)
                            ? bits(permuted<8 * width>(reinterpret_cast<const double*>(table.data()), older))
                            : hn::GatherIndex(du, table.data(), hn::BitCast(di, older & all_bits(table.size() - 1)));
      const V needed = load(coins + k * width) + all(0x1p-32) + scale;  // the coin, rounded up
      const auto kick = [&](U chance) LONGTAU_LAMBDA {
        return hn::CopySign(load(b + k * width), from_bits(chance | bits(scale)) - needed);
      };
      const V now = N == 1 && program_.signs.follows_sum ? last_sum_ : load(state(program_.signs.followed, k));
      const Mask rose = now > before_[k];
      before_[k] = now;
      older_[k] = hn::IfThenElse(hn::RebindMask(du, rose), older + older + all_bits(1), older + older);
      const V chosen = hn::IfThenElse(rose, kick(hn::ShiftRight<32>(chances)), kick(chances & all_bits(0xffffffff)));
      last_sum_ = x[k] = fma(load(a + k * width), chosen, x[k]);
    }
  }

 private:
  double* state(std::size_t index, std::size_t k) const {
    return memory_ + (Program::generator_words + index) * pitch + k * width;
  }

  const Program& program_;
  double* memory_;
  bool small_;
  V before_[N];
  U older_[N];
  V last_sum_;
};

/// Takes steps on N vectors of lanes. `outputs` is where the first step is recorded.
template <std::size_t N>
HWY_NOINLINE void interpret(const Program& program, double* memory, double* outputs, std::size_t steps,
                            std::uint32_t recorded) {
  char* const bytes = reinterpret_cast<char*>(memory);
  const std::span<const Instruction> instructions = program.instructions;
  const auto draw_bytes = static_cast<std::uint32_t>(program.draws.size() * pitch * sizeof(double));
  SignedSum<N> add_signed(program, memory);
  for (std::uint32_t step = 0, cursor = 0; step < steps; ++step, cursor += draw_bytes) {
    V x[N];
    const auto row = [&](Operand operand) LONGTAU_LAMBDA {
      return reinterpret_cast<const double*>(bytes + (operand.offset + (operand.moving & cursor)));
    };
    const auto read = [&](const double* from) LONGTAU_LAMBDA {
      LONGTAU_UNROLL
      for (std::size_t k = 0; k < N; ++k) x[k] = load(from + k * width);
    };
    const auto write = [&](double* to) LONGTAU_LAMBDA {
      LONGTAU_UNROLL
      for (std::size_t k = 0; k < N; ++k) store(x[k], to + k * width);
    };
    read(memory);  // the first instruction loads anyway, but the compiler cannot know
    for (const Instruction& instruction : instructions) {
      const auto apply = [&](auto value) LONGTAU_LAMBDA {
        const double* const a = row(instruction.a);
        const double* const b = row(instruction.b);
        LONGTAU_UNROLL
        for (std::size_t k = 0; k < N; ++k) x[k] = value(x[k], load(a + k * width), load(b + k * width));
      };
      const auto truth = [](Mask holds) LONGTAU_LAMBDA { return hn::IfThenElseZero(holds, all(1)); };
      if (instruction.loads) read(row(instruction.load));
#define LONGTAU_CASE(name, value)                                                                                  \
  case Opcode::name:                                                                                               \
    apply([&]([[maybe_unused]] V v, [[maybe_unused]] V a, [[maybe_unused]] V b) LONGTAU_LAMBDA { return value; }); \
    break
      switch (instruction.opcode) {
        LONGTAU_CASE(keep, v);
        LONGTAU_CASE(add, v + a);
        LONGTAU_CASE(subtract, v - a);
        LONGTAU_CASE(subtract_from, a - v);
        LONGTAU_CASE(multiply, v * a);
        LONGTAU_CASE(divide, v / a);
        LONGTAU_CASE(divide_into, a / v);
        LONGTAU_CASE(multiply_add, fma(v, a, b));
        LONGTAU_CASE(multiply_subtract, hn::MulSub(v, a, b));
        LONGTAU_CASE(subtract_scaled, hn::NegMulAdd(v, a, b));
        LONGTAU_CASE(add_product, fma(a, b, v));
        LONGTAU_CASE(subtract_product, hn::NegMulAdd(a, b, v));
        LONGTAU_CASE(negate, hn::Neg(v));
        LONGTAU_CASE(abs, hn::Abs(v));
        LONGTAU_CASE(sqrt, hn::Sqrt(v));
        LONGTAU_CASE(min, hn::IfThenElse(hn::Or(v < a, hn::IsNaN(v)), v, a));
        LONGTAU_CASE(max, hn::IfThenElse(hn::Or(v > a, hn::IsNaN(v)), v, a));
        LONGTAU_CASE(less, truth(v < a));
        LONGTAU_CASE(at_most, truth(v <= a));
        LONGTAU_CASE(greater, truth(v > a));
        LONGTAU_CASE(at_least, truth(v >= a));
        LONGTAU_CASE(select, hn::IfThenElse(v == all(0), b, a));
        LONGTAU_CASE(fold, fold(v, a, b));
        case Opcode::add_signed:
          add_signed(x, row(instruction.a), row(instruction.b), row(program.signs.coin));
          break;
        case Opcode::happens: {
          // No coin is below exp(-23), so the logarithms can nearly always be spared.
          Mask possible = x[0] < all(23);
          LONGTAU_UNROLL
          for (std::size_t k = 1; k < N; ++k) possible = hn::Or(possible, x[k] < all(23));
          if (any(possible)) {
            apply([&](V v, V a, V) LONGTAU_LAMBDA { return truth(v + v < minus_two_log(short_log_terms, a)); });
          } else {
            apply([](V, V, V) LONGTAU_LAMBDA { return all(0); });
          }
          break;
        }
        case Opcode::call: {
          const Operation& function = program.functions[instruction.function];
          apply([&](V v, V a, V) LONGTAU_LAMBDA { return apply_function(function, v, a); });
          break;
        }
        default:
          __builtin_unreachable();
      }
#undef LONGTAU_CASE
      if (instruction.stores) write(reinterpret_cast<double*>(bytes + instruction.store));
    }
    if ((recorded >> step & 1) == 0) continue;
    double* to = outputs + step * pitch;
    for (const std::size_t state : program.outputs) {
      read(memory + (Program::generator_words + state) * pitch);
      write(std::exchange(to, to + Program::chunk * pitch));
    }
  }
  if (!program.signs.table.empty()) add_signed.save();
}

}  // namespace

void run_program(const Program& program, double* memory, double* outputs, std::size_t lanes, std::uint32_t recorded) {
  for (std::size_t first = 0; first < lanes; first += 8 * width) {
    const std::size_t vectors = std::bit_ceil((std::min(lanes - first, 8 * width) + width - 1) / width);
    const auto take = vectors == 8   ? interpret<8>
                      : vectors == 4 ? interpret<4>
                      : vectors == 2 ? interpret<2>
                                     : interpret<1>;
    // Few vectors need more steps at once to keep the processor busy.
    const std::size_t steps = std::max(drawn_steps, Program::chunk / vectors);
    for (std::size_t step = 0; step < Program::chunk; step += steps) {
      (lanes == 1 ? draw<true> : draw<false>)(program, memory + first, vectors, steps);
      take(program, memory + first, outputs + step * pitch + first, steps, recorded >> step);
    }
  }
}

void transpose_output(const double* output, std::span<double* const> to) {
  tile_to_rows(output, pitch, Program::chunk, to.data(), to.size(), 0);
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(run_program);
HWY_EXPORT(transpose_output);

Machine::Machine(const Program& program, std::size_t lanes, const LaneState& first)
    : program_(program),
      first_output_(program.fixed_rows + Program::chunk * program.draws.size()),
      memory_((first_output_ + program.outputs.size() * Program::chunk) * Program::max_lanes) {
  const std::size_t ready = std::bit_ceil(std::max(lanes, max_width));
  for (std::size_t lane = 0; lane < ready; ++lane) load(lane, first);
  for (std::size_t i = 0; i < program.constants.size(); ++i) {
    std::fill_n(row(Program::generator_words + program.states + i), ready, program.constants[i]);
  }
}

void Machine::load(std::size_t lane, const LaneState& from) {
  for (std::size_t w = 0; w < Program::generator_words; ++w) row(w)[lane] = std::bit_cast<double>(from.generator[w]);
  for (std::size_t i = 0; i < program_.states; ++i) row(Program::generator_words + i)[lane] = from.values[i];
}

void Machine::save(std::size_t lane, LaneState& to) const {
  for (std::size_t w = 0; w < Program::generator_words; ++w)
    to.generator[w] = std::bit_cast<std::uint64_t>(row(w)[lane]);
  for (std::size_t i = 0; i < program_.states; ++i) to.values[i] = state(i, lane);
}

void Machine::copy_lane(std::size_t from, std::size_t to) {
  for (std::size_t i = 0; i < Program::generator_words + program_.states; ++i) row(i)[to] = row(i)[from];
}

void Machine::run(std::size_t lanes, std::uint32_t recorded) {
  HWY_DYNAMIC_DISPATCH(run_program)(program_, memory_.data(), row(first_output_), lanes, recorded);
}

void Machine::copy_output(std::size_t k, std::span<double* const> to) const {
  HWY_DYNAMIC_DISPATCH(transpose_output)(output(k), to);
}

}  // namespace longtau::simd
#endif

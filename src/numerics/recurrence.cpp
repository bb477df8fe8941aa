// Each expression becomes one instruction, operands first, so that the latest result is usually still in the
// accumulator when it is needed. A result goes to memory only if something else reads it.
#include "numerics/recurrence.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

namespace longtau {
namespace {

using Known = Operation::Known;
using simd::Opcode;
using simd::Program;

/// One instruction before it has rows. The operands are its x, a and b.
struct Task {
  Expr result;
  Opcode opcode;
  Exprs operands;
};

/// The same result with operand `index` in the accumulator, if there is such an instruction.
std::optional<Task> led_by(const Task& task, std::size_t index) {
  if (index == 0) return task;
  static const std::map<Opcode, Opcode> swapped = {{Opcode::add, Opcode::add},
                                                   {Opcode::subtract, Opcode::subtract_from},
                                                   {Opcode::multiply, Opcode::multiply},
                                                   {Opcode::divide, Opcode::divide_into},
                                                   {Opcode::multiply_add, Opcode::multiply_add},
                                                   {Opcode::multiply_subtract, Opcode::multiply_subtract},
                                                   {Opcode::subtract_scaled, Opcode::subtract_scaled},
                                                   {Opcode::min, Opcode::min},
                                                   {Opcode::max, Opcode::max},
                                                   {Opcode::less, Opcode::greater},
                                                   {Opcode::greater, Opcode::less},
                                                   {Opcode::at_most, Opcode::at_least},
                                                   {Opcode::at_least, Opcode::at_most}};
  static const std::map<Opcode, Opcode> accumulated = {{Opcode::multiply_add, Opcode::add_product},
                                                       {Opcode::subtract_scaled, Opcode::subtract_product}};
  const auto& forms = index == 1 ? swapped : accumulated;
  const auto found = forms.find(task.opcode);
  if (found == forms.end()) return std::nullopt;
  Task turned{task.result, found->second, task.operands};
  std::swap(turned.operands[0], turned.operands[index]);
  return turned;
}

Task task_of_call(const Expr& part) {
  static const std::map<Known, Opcode> built_in = {
      {Known::abs, Opcode::abs},         {Known::sqrt, Opcode::sqrt},        {Known::min, Opcode::min},
      {Known::max, Opcode::max},         {Known::less, Opcode::less},        {Known::at_most, Opcode::at_most},
      {Known::greater, Opcode::greater}, {Known::at_least, Opcode::at_least}};
  if (part.is(Known::both)) return {part, Opcode::select, {part[0], select(part[1], 1, 0), 0}};
  if (part.is(Known::either)) return {part, Opcode::select, {part[0], 1, select(part[1], 1, 0)}};
  if (part.is(Known::power) && is_small_multiple(part[1], 0.5)) {
    const double exponent = part[1]->value;
    if (exponent < 0) return {part, Opcode::divide, {1, pow(part[0], -exponent)}};
    return {part, Opcode::multiply, {pow(part[0], std::floor(exponent)), sqrt(part[0])}};
  }
  const auto found = built_in.find(part->function.known);
  return {part, found == built_in.end() ? Opcode::call : found->second, part->operands};
}

/// The instructions in the order in which they run.
class Schedule {
 public:
  explicit Schedule(const Exprs& results) {
    for (const Expr& result : results) ++readers_[result.id()];
    for_each_part(results, [&](const Expr& part) {
      for (const Expr& operand : part->operands) ++readers_[operand.id()];
    });
    for (const Expr& result : results) add(result);
  }

  std::vector<Task> tasks;

 private:
  Task task_of(const Expr& part) {
    if (part.is(Opcode::call)) return task_of_call(part);
    if (part.is(Opcode::add) || part.is(Opcode::subtract)) {
      const bool adds = part.is(Opcode::add);
      const auto fuses = [&](const Expr& term) { return term.is(Opcode::multiply) && readers_[term.id()] == 1; };
      if (fuses(part[1]))
        return {part, adds ? Opcode::multiply_add : Opcode::subtract_scaled, {part[1][0], part[1][1], part[0]}};
      if (fuses(part[0]))
        return {part, adds ? Opcode::multiply_add : Opcode::multiply_subtract, {part[0][0], part[0][1], part[1]}};
    }
    return {part, part->opcode, part->operands};
  }

  void add(const Expr& part) {
    if (part->type != Expr::Type::instruction || !added_.emplace(part.id(), true).second) return;
    const Task task = task_of(part);
    std::for_each(task.operands.rbegin(), task.operands.rend(), [&](const Expr& operand) { add(operand); });
    for (std::size_t i = 0; i < task.operands.size() && !tasks.empty(); ++i) {
      if (task.operands[i].id() != tasks.back().result.id()) continue;
      if (std::optional<Task> turned = led_by(task, i)) return tasks.push_back(std::move(*turned));
    }
    tasks.push_back(task);
  }

  std::unordered_map<std::uint64_t, int> readers_;
  std::unordered_map<std::uint64_t, bool> added_;
};

std::uint32_t offset_of(std::size_t row) {
  return static_cast<std::uint32_t>(row * Program::max_lanes * sizeof(double));
}

/// Gives each value a row, for as long as something will read it.
class Assembler {
 public:
  /// `draws` holds the place of each draw among those of the program.
  Assembler(Program& program, const Exprs& next, const std::vector<Task>& tasks, std::vector<std::size_t> draws)
      : program_(program), next_(next), draws_(std::move(draws)), written_(next.size()) {
    for (std::size_t i = 0; i < next.size(); ++i) rows_[Expr::variable(i).id()] = Program::generator_words + i;
    for (std::size_t t = 0; t < tasks.size(); ++t) {
      for (std::size_t i = in_accumulator(tasks, t) ? 1 : 0; i < tasks[t].operands.size(); ++i)
        read_at(tasks[t].operands[i], t);
    }
    for (std::size_t i = 0; i < next.size(); ++i) {
      written_[i] = next[i].id() == Expr::variable(i).id();
      read_at(next[i], tasks.size());
      if (!written_[i]) state_of_.emplace(next[i].id(), i);
    }
    program.fixed_rows = first_spare_ = Program::generator_words + program.states + program.constants.size();
    for (std::size_t t = 0; t < tasks.size(); ++t) assemble(tasks[t], t, in_accumulator(tasks, t));
    copy_the_rest();
    for (simd::Instruction& instruction : program.instructions) {
      for (simd::Operand* operand : {&instruction.load, &instruction.a, &instruction.b}) {
        operand->offset += operand->moving & offset_of(program.fixed_rows);
      }
    }
  }

 private:
  static bool in_accumulator(const std::vector<Task>& tasks, std::size_t t) {
    return t > 0 && tasks[t].operands[0].id() == tasks[t - 1].result.id();
  }

  void read_at(const Expr& value, std::size_t time) {
    last_read_[value.id()] = time;
    const std::size_t row = Program::generator_words + program_.states + program_.constants.size();
    if (value.constant() && rows_.emplace(value.id(), row).second) program_.constants.push_back(value->value);
  }

  simd::Operand operand(const Expr& value) const {
    if (value->type == Expr::Type::draw) return {offset_of(draws_[value->index]), ~0U};
    return {offset_of(rows_.at(value.id()))};
  }

  std::size_t spare_row() {
    if (spare_.empty()) return program_.fixed_rows++;
    const std::size_t row = spare_.back();
    spare_.pop_back();
    return row;
  }

  /// A state's own row, if `result` is its next value and nothing reads its present one from `time` on.
  std::size_t row_for(const Expr& result, std::size_t time) {
    const auto state = state_of_.find(result.id());
    if (state == state_of_.end()) return spare_row();
    const auto last = last_read_.find(Expr::variable(state->second).id());
    if (last != last_read_.end() && last->second >= time) return spare_row();
    written_[state->second] = true;
    return Program::generator_words + state->second;
  }

  void assemble(const Task& task, std::size_t time, bool accumulated) {
    simd::Instruction instruction{task.opcode, !accumulated, last_read_.contains(task.result.id())};
    const std::array places{&instruction.load, &instruction.a, &instruction.b};
    for (std::size_t i = accumulated ? 1 : 0; i < task.operands.size(); ++i) *places[i] = operand(task.operands[i]);
    if (task.opcode == Opcode::call) {
      instruction.function = static_cast<std::uint32_t>(program_.functions.size());
      program_.functions.push_back(task.result->function);
    }
    if (instruction.stores) {
      rows_[task.result.id()] = row_for(task.result, time + 1);
      instruction.store = operand(task.result).offset;
    }
    for (const Expr& value : task.operands) {
      if (const auto last = last_read_.find(value.id()); last != last_read_.end() && last->second == time)
        release(value);
    }
    program_.instructions.push_back(instruction);
  }

  void release(const Expr& value) {
    const auto row = rows_.find(value.id());
    if (row == rows_.end() || row->second < first_spare_) return;
    spare_.push_back(row->second);
    rows_.erase(row);
  }

  /// A state that takes another's present value reads it before any is overwritten.
  void copy_the_rest() {
    const auto copy = [&](simd::Operand from, std::size_t row) {
      program_.instructions.push_back({.loads = true, .stores = true, .load = from, .store = offset_of(row)});
    };
    std::vector<simd::Operand> sources;
    for (std::size_t i = 0; i < next_.size(); ++i) {
      sources.push_back(operand(next_[i]));
      if (written_[i] || next_[i]->type != Expr::Type::variable) continue;
      const std::size_t row = spare_row();
      copy(sources[i], row);
      sources[i] = {offset_of(row)};
    }
    for (std::size_t i = 0; i < next_.size(); ++i) {
      if (!written_[i]) copy(sources[i], Program::generator_words + i);
    }
  }

  Program& program_;
  const Exprs& next_;
  std::vector<std::size_t> draws_;
  std::vector<bool> written_;
  std::unordered_map<std::uint64_t, std::size_t> rows_;
  std::unordered_map<std::uint64_t, std::size_t> last_read_;  ///< from memory
  std::unordered_map<std::uint64_t, std::size_t> state_of_;
  std::size_t first_spare_ = 0;
  std::vector<std::size_t> spare_;
};

}  // namespace

Expr Recurrence::state(double first) {
  first_.push_back(first);
  return next_.emplace_back(Expr::variable(next_.size()));
}

Expr Recurrence::draw(simd::Draw kind) {
  draws_.push_back({kind, false});
  return Expr::draw(draws_.size() - 1);
}

Expr Recurrence::kept_draw(simd::Draw kind) {
  draws_.push_back({kind, true});
  return Expr::draw(draws_.size() - 1);
}

Expr Recurrence::add_signed(const Expr& sum, const Expr& kick, const Expr& followed, std::span<const double> plus) {
  signs_ = {{}, followed->index, state()->index, state()->index};
  coin_ = kept_draw(simd::Draw::coin)->index;
  // Repeating a table changes no entry.
  const auto units = [&](std::size_t pattern) {
    return static_cast<std::uint64_t>(std::llround(plus[pattern % plus.size()] * 0x1p31));
  };
  for (std::size_t e = 0; e < std::max(plus.size() / 2, simd::Signs::small_table); ++e)
    signs_.table.push_back(units(2 * e) | units(2 * e + 1) << 32);
  const bool product = kick.is(Opcode::multiply);
  return Expr::instruction(Opcode::add_signed, {sum, product ? kick[0] : 1, product ? kick[1] : kick});
}

Program Recurrence::compile() const {
  Program program{.states = next_.size(), .outputs = outputs_, .signs = signs_};
  std::vector<Deviate> draws = draws_;
  for_each_part(next_, [&](const Expr& part) {
    if (part->type == Expr::Type::draw) draws[part->index].kept = true;
  });
  std::vector<std::size_t> places;
  for (const Deviate& deviate : draws) {
    places.push_back(program.draws.size());
    if (deviate.kept) program.draws.push_back(deviate.kind);
  }
  const Assembler assembler(program, next_, Schedule(next_).tasks, places);
  if (!signs_.table.empty()) {
    program.signs.coin = {offset_of(program.fixed_rows + places[coin_]), ~0U};
    program.signs.follows_sum = next_[signs_.followed].is(Opcode::add_signed);
  }
  return program;
}

simd::LaneState Recurrence::start(Rng& rng) const {
  std::array<double, 2 * Program::generator_words> uniforms{};
  rng.uniforms(uniforms);
  simd::LaneState lane{.values = first_};
  for (std::size_t i = 0; i < uniforms.size(); ++i) {
    lane.generator[i / 2] = lane.generator[i / 2] << 32 | static_cast<std::uint64_t>(uniforms[i] * 0x1p32);
  }
  if (signs_.table.empty()) return lane;
  const auto pattern = static_cast<std::uint64_t>(rng.uniform() * 0x1p52);
  lane.values[signs_.before] = pattern % 2 == 1 ? -HUGE_VAL : HUGE_VAL;
  lane.values[signs_.older] = std::bit_cast<double>(pattern / 2);
  return lane;
}

}  // namespace longtau

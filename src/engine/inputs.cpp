#include "engine/inputs.hpp"

#include <fmt/format.h>

namespace longtau {
namespace {

constexpr std::size_t max_steps = 64;

bool has_steps(const Value& list) {
  return !list.items.empty() || (list.type == Value::Type::scalar && lowercase(list.text) != "none");
}

void rename(Channel& channel, const std::string& name) {
  if (channel.label == channel.name) channel.label = name;
  channel.name = name;
}

}  // namespace

Inputs::Inputs(Binder& binder, const Shape& shape, const Value& prepare, std::uint64_t stream)
    : binder_(binder), shape_(shape), prepare_(prepare), stream_(stream) {}

std::string Inputs::name_of(std::size_t source, bool other) const {
  const Channel& made = shape_.channels[source];
  const bool derived_first = made.kind == Kind::steps || (made.kind == Kind::intervals && shape_.counting.by_default);
  return (derived_first && !made.derived.empty()) != other ? made.derived : made.name;
}

Value Inputs::count_step() const {
  Value settings = Value::map({{"window", shape_.counting.window}});
  if (shape_.counting.windows) settings.set("windows", static_cast<double>(*shape_.counting.windows));
  return Value::map({{"count", settings}});
}

std::optional<Input> Inputs::raw_counts() {
  Input input{0, {}, shape_.channels.front()};
  return append(input, count_step(), "model", false) ? std::optional(input) : std::nullopt;
}

std::optional<Input> Inputs::make(std::size_t source, bool other) {
  const Channel& made = shape_.channels[source];
  const std::string name = name_of(source, other);
  const bool events = made.kind == Kind::intervals;
  std::optional<Input> input = Input{source, {}, made};
  if (made.label.empty()) input->channel.label = made.name;
  bool sound = true;
  if (other && (events ? name == made.derived : name == made.derived || has_steps(prepare_))) {
    input = named(name_of(source, false), {});
    sound = input && append(*input, events ? count_step() : "difference", "model", false);
  } else {
    if (name != made.name) sound = append(*input, events ? count_step() : "sum", "model", false);
    sound = sound && append(*input, prepare_, "prepare", true);
  }
  if (!sound) return std::nullopt;
  rename(input->channel, name);
  input->channel.twin = source + 1 < shape_.channels.size() ? name_of(source + 1, other) : "";
  return input;
}

std::optional<Input> Inputs::named(const std::string& name, const std::string& parameter) {
  std::vector<std::string> known;
  for (const bool exact : {true, false}) {
    for (std::size_t i = 0; i < 2 * shape_.channels.size(); ++i) {
      const std::pair which(i / 2, i % 2 == 1);
      const std::string own = name_of(which.first, which.second);
      if (!exact && !own.empty()) known.push_back(own);
      if (exact ? own != name : lowercase(own) != lowercase(name)) continue;
      const auto found = made_.find(which);
      return found != made_.end() ? found->second : made_[which] = make(which.first, which.second);
    }
  }
  throw ParameterError(
      parameter, fmt::format("is '{}', a channel that this model lacks; it has {}", name, fmt::join(known, ", ")));
}

std::optional<Input> Inputs::bind(const InputRequest& request, const std::string& parameter) {
  std::optional<Input> input = named(request.channel.empty() ? name_of(0, false) : request.channel, parameter);
  const bool own_steps = request.prepare != nullptr && has_steps(*request.prepare);
  if (!input || (own_steps && !append(*input, *request.prepare, request.prefix, true))) return std::nullopt;
  if (request.increments && input->channel.kind == Kind::walk) {
    const std::string twin = input->channel.twin;
    const std::string increments = name_of(input->source, true);
    if (own_steps || increments.empty() || has_steps(prepare_)) {
      if (!append(*input, "difference", request.prefix, false)) return std::nullopt;
      rename(input->channel, increments.empty() ? "increments" : increments);
    } else if (input = named(increments, parameter); !input) {
      return std::nullopt;
    }
    input->channel.twin = twin;
  }
  return append(*input, request.last_steps, request.prefix, false) ? input : std::nullopt;
}

/// A word is a step without settings, and a map holds a step for each key.
bool Inputs::append(Input& input, const Value& steps, const std::string& prefix, bool from_prepare) {
  if (!has_steps(steps)) return true;
  if (steps.type == Value::Type::scalar) return append_step(input, steps, {}, prefix, from_prepare);
  return std::ranges::all_of(steps.items, [&](const Value& item) {
    if (steps.type == Value::Type::list) return append(input, item, prefix, from_prepare);
    return append_step(input, scalar_at(item.key, item.where), item, prefix, from_prepare);
  });
}

bool Inputs::append_step(Input& input, const Value& name, Value settings, const std::string& prefix,
                         bool from_prepare) {
  if (input.steps.size() == max_steps) {
    binder_.problems.push_back({name.where, fmt::format("{} has more than {} steps", prefix, max_steps)});
    return false;
  }
  const StepEntry* entry = binder_.look_up(binder_.catalogue.steps, name, "step");
  if (entry == nullptr) return false;
  const std::string path = prefix + "." + entry->name;
  if (settings.type != Value::Type::map && settings.type != Value::Type::null) {
    // A lone value is the first parameter.
    const StepEntry::Form form = entry->blank();
    if (form.fields.begin() != form.fields.end()) settings = Value::map({{form.fields.begin()->name, settings}});
  }
  settings.where = name.where;
  const auto filled = binder_.fill(*entry, settings, path, "step");
  return filled && binder_.attempt(settings, path, [&] {
    const auto step = filled->form.build(input.channel, binder_.catalogue.cache);
    input.identity.meaning += fmt::format("{}revision={}\n", filled->identity.meaning, entry->revision);
    if (from_prepare)
      input.identity.text += (input.identity.text.empty() ? "" : ", ") + entry->name + " " +
                             to_string(with_parameters(settings, binder_.parameters));
    const std::string place = fmt::format("{} {} {}", input.source, input.steps.size(), entry->name);
    input.steps.push_back({hash_of(input.identity.meaning, input.source), hash_of(place, stream_), from_prepare, step});
    input.channel = step->channel();
  });
}

}  // namespace longtau

#include "engine/point.hpp"

#include <fmt/format.h>

#include "engine/fit/fit.hpp"
#include "engine/inputs.hpp"
#include "engine/sliding.hpp"

namespace longtau {
namespace {

/// Raised whenever a change to the engine, the generator or a shared kernel changes any entry's sums.
constexpr int engine_revision = 2;

/// The `type` of a model or an analysis, or else `fallback`, with the place to blame.
Value type_of(const Value& settings, const std::string& fallback) {
  const Value* type = settings.find("type");
  return type != nullptr ? *type : scalar_at(fallback, settings.where);
}

void bind_model(const PointSpec& spec, const std::string& key, Binder& binder, Point& point) {
  const ModelEntry* entry = binder.look_up(binder.catalogue.models, type_of(spec.model, ""), "model");
  const auto filled = entry != nullptr ? binder.fill(*entry, spec.model, key, "model") : std::nullopt;
  if (!filled) return;
  binder.attempt(spec.model, key, [&] {
    const auto model = filled->form.build(binder.catalogue.cache);
    point.shape = model->shape();
    if (point.shape.channels.empty()) throw Failure("it declares no channel");
    point.model = model;
  });
  if (!point.model) return;

  const std::string fingerprint = point.model->fingerprint();
  const std::string content = fingerprint.empty() ? "" : "content=" + fingerprint + '\n';
  const std::string revision = fmt::format("revision={}.{}\n", engine_revision, entry->revision);
  const std::string meaning = filled->identity.meaning + content;
  point.type = entry->name;
  point.identity = fmt::format("seed={}\ncommon_noise={}\n{}{}{}", spec.seed, spec.common_noise, filled->identity.text,
                               content, revision);
  point.stream = hash_of(spec.common_noise ? "" : meaning, spec.seed);
  point.key = hash_of(meaning + revision, point.stream);
  point.replicas = point.shape.replicas.value_or(spec.replicas);
  point.numbers = binder.parameters;
  add_numbers(filled->form.fields, point.numbers);
}

void bind_sliding(const Value& settings, Binder& binder, Inputs& inputs, Point& point) {
  SlidingParams params;
  bind_fields(fields_of(params), settings, "sliding", "sliding", binder.problems, {}, binder.parameters);
  const std::optional<Input> base = binder.problems.empty() ? inputs.bind({}, {}) : std::nullopt;
  if (base)
    binder.attempt(settings, "sliding",
                   [&] { point.sliding = std::make_shared<SlidingWindows>(params, base->channel); });
}

/// Stands in for an analysis that cannot be made for this series.
struct Impossible final : Estimator<double> {
  Impossible(const Channel& input, std::string why) : Estimator(input), cause(std::move(why)) {}
  double analyse(std::span<const double> /*samples*/, std::span<const double> /*partner*/) const override {
    throw Failure(cause);
  }
  Record pool(std::vector<double> /*replicas*/) const override { return {}; }
  std::string cause;
};

void add_impossible(const Value& settings, const std::string& cause, Point& point) {
  const Input input{0, {}, point.shape.channels.front()};
  point.analyses.push_back({.name = settings.key,
                            .type = type_of(settings, settings.key).text,
                            .key = hash_of(cause, point.key),
                            .input = input,
                            .analysis = std::make_shared<Impossible>(input.channel, cause)});
}

/// `inputs` is null if the model is wrong, and then only the settings are checked.
void bind_analysis(const Value& settings, Binder& binder, Inputs* inputs, Point& point) {
  const AnalysisEntry* entry = binder.look_up(binder.catalogue.analyses, type_of(settings, settings.key), "analysis");
  const std::string prefix = "analyses." + settings.key;
  CommonAnalysisParams common;
  const auto filled = entry != nullptr ? binder.fill(*entry, settings, prefix, "analysis", &common) : std::nullopt;
  if (!filled || inputs == nullptr) return;
  const Value no_steps;
  Inputs unprepared(binder, point.shape, no_steps, point.stream);
  if (!common.prepared) inputs = &unprepared;

  binder.attempt(settings, prefix, [&] {
    InputRequest request{common.of, common.of.empty() && entry->reads == Reads::noise, settings.find("prepare"),
                         prefix + ".prepare", filled->form.steps ? filled->form.steps() : Value()};
    std::optional<Input> input = inputs->bind(request, "of");
    if (!input) return;
    BoundAnalysis bound{settings.key, entry->name};
    const SlidingWindows* sliding = point.sliding.get();
    bound.analysis = filled->form.build(sliding != nullptr ? sliding->window_of(input->channel) : input->channel,
                                        binder.catalogue.cache);
    std::string revision = fmt::format("revision={}\n", entry->revision);
    const std::string fingerprint = bound.analysis->fingerprint();
    if (sliding != nullptr) {
      bound.in_window = std::exchange(bound.analysis, sliding->slide(bound.analysis, input->channel));
      revision += fmt::format("sliding={} samples, {} apart\n", sliding->length, sliding->step);
    }
    request.channel = bound.analysis->partner();
    if (!request.channel.empty() && !(bound.partner = inputs->bind(request, "with"))) return;

    const auto meaning_of = [](const Input& read) { return fmt::format("{}\n{}", read.source, read.identity.meaning); };
    bound.identity = fmt::format("{}of={}\nprepare={}\n{}", filled->identity.text, input->channel.name,
                                 input->identity.text, revision);
    bound.key = hash_of(filled->identity.meaning + revision + fingerprint + meaning_of(*input) +
                            (bound.partner ? meaning_of(*bound.partner) : ""),
                        point.key);
    bound.input = std::move(*input);
    bound.band = common.band;
    point.analyses.push_back(std::move(bound));
  });
}

}  // namespace

bool Binder::attempt(const Value& settings, const std::string& prefix, const std::function<void()>& action) {
  const std::size_t earlier = problems.size();
  try {
    action();
    return true;
  } catch (const ParameterError& error) {
    const Value* value = settings.find(error.parameter());
    const std::string key = prefix + "." + error.parameter();
    problems.push_back(
        {(value != nullptr ? *value : settings).where, key + " " + error.what(), false, value != nullptr ? "" : key});
  } catch (const InputError& error) {
    for (const Problem& problem : error.problems()) {
      problems.push_back({problem.where.file.empty() ? settings.where : problem.where, problem.message});
    }
  } catch (const Failure& failure) {
    problems.push_back({settings.where, fmt::format("{}: {}", prefix, failure.what())});
  }
  complaints += problems.size() - earlier;
  return false;
}

void CommonAnalysisParams::describe(Fields& fields) {
  fields.add("of", of, "channel to read, such as values, increments, counts, intervals or a variable");
  fields.add("prepared", prepared, "false leaves out the experiment's prepare, though not the analysis's own");
  fields.add("band", band, "also store the 2.5% and 97.5% quantiles over replicas, as _low and _high").summary_only();
}

Point bind_point(const PointSpec& spec, const Catalogue& catalogue, const std::string& key) {
  if (spec.fit.type != Value::Type::null) return bind_fit(spec, catalogue);
  Binder binder{catalogue};
  binder.parameters = resolve_parameters(spec.parameters, binder.problems);
  Point point;
  if (binder.problems.empty()) bind_model(spec, key, binder, point);
  Inputs inputs(binder, point.shape, spec.prepare, point.stream);
  if (point.shape.counting.windows) point.clock = inputs.raw_counts();
  if (point.model && spec.sliding.type != Value::Type::null) bind_sliding(spec.sliding, binder, inputs, point);
  const bool no_windows = spec.sliding.type != Value::Type::null && !point.sliding;
  for (const Value& settings : spec.analyses.items) {
    const std::size_t bound = point.analyses.size();
    bind_analysis(settings, binder, point.model && !no_windows ? &inputs : nullptr, point);
    if (spec.one_of_many && point.model && point.analyses.size() == bound)
      add_impossible(settings, binder.problems.back().message, point);
  }
  // Settings that are wrong in themselves are still refused.
  if (spec.one_of_many && point.model && binder.problems.size() == binder.complaints) binder.problems.clear();
  if (!binder.problems.empty()) throw InputError(std::move(binder.problems));
  point.files = std::move(binder.files);
  return point;
}

}  // namespace longtau

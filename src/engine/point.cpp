#include "engine/point.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/bind.hpp"
#include "core/text.hpp"
#include "engine/channels.hpp"

namespace longtau {
namespace {

/// Raised whenever a change to the engine, the generator or a shared kernel changes any model's or analysis's sums.
constexpr int engine_revision = 1;

template <class Item>
std::vector<std::string> names_of(const std::vector<Item>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item& item : items) names.push_back(item.name);
  return names;
}

std::string identity_of(const Fields& fields) {
  std::string lines;
  for (const Field& field : fields) {
    if (field.is_summary_only || field.is_path) continue;
    if (const std::string value = value_of(field); !value.empty()) lines += field.name + '=' + value + '\n';
  }
  return lines;
}

/// Binds the model and the analyses of a point, gathering every problem.
class PointBinder {
 public:
  explicit PointBinder(const Catalogue& catalogue) : catalogue_(catalogue) {}

  Point bind(const PointSpec& spec) {
    bind_model(spec);
    for (const Value& settings : spec.analyses.items) bind_analysis(settings);
    if (!problems_.empty()) throw InputError(std::move(problems_));
    return std::move(point_);
  }

 private:
  template <class Item>
  const Item* look_up(const std::vector<Item>& entries, const Value& settings, const std::string& fallback,
                      const std::string& what) {
    const Value* type = settings.find("type");
    const std::string name = type != nullptr ? to_string(*type) : fallback;
    const auto found =
        std::ranges::find(entries, lowercase(name), [](const Item& item) { return lowercase(item.name); });
    if (found != entries.end()) return &*found;
    const std::string fault =
        name.empty() ? fmt::format("{}.type is missing", what) : fmt::format("unknown {} '{}'", what, name);
    problems_.push_back({(type != nullptr ? *type : settings).where, fault + suggestion(name, names_of(entries))});
    return nullptr;
  }

  /// Runs a constructor, and files its complaints under the place where the user can mend them.
  template <class Action>
  void construct(const Value& settings, const std::string& prefix, Action action) {
    try {
      action();
    } catch (const ParameterError& error) {
      const Value* value = settings.find(error.parameter());
      problems_.push_back({(value != nullptr ? *value : settings).where,
                           fmt::format("{}.{} {}", prefix, error.parameter(), error.what())});
    } catch (const InputError& error) {
      for (const Problem& problem : error.problems()) {
        problems_.push_back({problem.where.file.empty() ? settings.where : problem.where, problem.message});
      }
    } catch (const Failure& failure) {
      problems_.push_back({settings.where, fmt::format("{}: {}", prefix, failure.what())});
    }
  }

  void bind_model(const PointSpec& spec) {
    const ModelEntry* entry = look_up(catalogue_.models, spec.model, "", "model");
    if (entry == nullptr) return;
    const ModelEntry::Form form = entry->blank();
    bind_fields(form.fields, spec.model, "model", "model '" + entry->name + "'", problems_, {"type"});
    if (!problems_.empty()) return;
    construct(spec.model, "model", [&] {
      const auto model = form.build();
      point_.shape = model->shape();
      const std::string fingerprint = model->fingerprint();
      point_.identity = fmt::format("seed={}\ntype={}\n{}", spec.seed, entry->name, identity_of(form.fields));
      if (!fingerprint.empty()) point_.identity += "content=" + fingerprint + '\n';
      point_.model = model;
    });
    point_.type = entry->name;
    point_.stream = hash_of(point_.identity);
    point_.identity += fmt::format("revision={}.{}\n", engine_revision, entry->revision);
    point_.key = hash_of(point_.identity);
    point_.replicas = point_.shape.single ? 1 : spec.replicas;
    for (const Field& field : form.fields) {
      if (const auto number = number_of(field)) point_.numbers[field.name.substr(field.name.rfind('.') + 1)] = *number;
    }
    if (point_.model) channels_ = channels_of(point_.shape);
  }

  const Channel& channel_named(const std::string& name, const std::string& parameter) const {
    const auto found = std::ranges::find(channels_, lowercase(name), &Channel::name);
    if (found != channels_.end()) return *found;
    throw ParameterError(parameter, fmt::format("is '{}', a channel that this '{}' model lacks; it has {}", name,
                                                point_.type, fmt::join(names_of(channels_), ", ")));
  }

  void bind_analysis(const Value& settings) {
    const AnalysisEntry* entry = look_up(catalogue_.analyses, settings, settings.key, "analysis");
    if (entry == nullptr) return;
    AnalysisEntry::Form form = entry->blank();
    CommonAnalysisParams common;
    common.describe(form.fields);
    const std::string prefix = "analyses." + settings.key;
    const std::size_t earlier = problems_.size();
    bind_fields(form.fields, settings, prefix, "analysis '" + entry->name + "'", problems_, {"type"});
    if (problems_.size() > earlier || !point_.model) return;

    construct(settings, prefix, [&] {
      const Channel& channel =
          channel_named(common.of.empty() ? default_channel(point_.shape, entry->reads) : common.of, "of");
      common.of = channel.name;
      const std::string identity =
          fmt::format("type={}\n{}revision={}\n", entry->name, identity_of(form.fields), entry->revision);
      const auto analysis = form.build(channel);
      if (!analysis->partner().empty()) channel_named(analysis->partner(), "with");
      point_.analyses.push_back(
          {settings.key, entry->name, identity, hash_of(identity, point_.key), channel, common.band, analysis});
    });
  }

  const Catalogue& catalogue_;
  Point point_;
  std::vector<Channel> channels_;
  std::vector<Problem> problems_;
};

}  // namespace

void CommonAnalysisParams::describe(Fields& fields) {
  fields.add("of", of, "channel to read: values, increments, counts or intervals");
  fields.add("band", band, "also store the 2.5% and 97.5% quantiles over replicas, as _low and _high").summary_only();
}

Point bind_point(const PointSpec& spec, const Catalogue& catalogue) { return PointBinder(catalogue).bind(spec); }

PointCost cost_of(const Point& point) {
  // Fewer replicas fly at once where more would take a rank past this.
  constexpr double memory_budget = 128e6;
  constexpr double setup_nanoseconds = 2000;
  const Shape& shape = point.shape;
  const Cost model = point.model->cost();
  const double burn_in = static_cast<double>(shape.burn_in) * (shape.ends_by_windows ? 2 * shape.dt : 1);
  const double samples = static_cast<double>(shape.length) + burn_in;
  double nanoseconds = setup_nanoseconds + model.nanoseconds * samples;
  double bytes = model.bytes + Model::block * sizeof(double);
  // Analyses of a whole series share its one copy, and take their turns at one replica after another.
  std::map<std::string, double> kept;
  double workspace = 0;
  for (const BoundAnalysis& bound : point.analyses) {
    const Cost cost = bound.analysis->cost();
    nanoseconds += setup_nanoseconds + cost.nanoseconds * static_cast<double>(bound.channel.length);
    if (bound.whole() == nullptr) {
      bytes += cost.bytes;
      continue;
    }
    const double series = sizeof(double) * static_cast<double>(bound.channel.length);
    kept[bound.channel.name] = series;
    if (!bound.analysis->partner().empty()) kept[bound.analysis->partner()] = series;
    workspace = std::max(workspace, cost.bytes - bound.whole()->WholeSeries::cost().bytes);
  }
  for (const auto& [channel, series] : kept) bytes += series;
  const double lanes = std::clamp(std::floor(memory_budget / bytes), 1.0, static_cast<double>(point.model->lanes()));
  return {nanoseconds * 1e-9, bytes * lanes + workspace, static_cast<std::size_t>(lanes), samples};
}

}  // namespace longtau

#include "experiment/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>
#include <tuple>

#include "core/bind.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "experiment/expectations.hpp"
#include "experiment/names.hpp"
#include "experiment/problem_list.hpp"
#include "yaml/yaml.hpp"

namespace longtau {
namespace {

void relocate(Value& value, const Location& where) {
  value.where = where;
  for (Value& item : value.items) relocate(item, where);
}

/// Only what looks like a list, a map or a quotation is read as YAML, so that a formula needs no second quoting.
std::vector<Value> parse_sets(const std::vector<std::string>& sets, Problems& problems) {
  std::vector<Value> parsed;
  for (const std::string& set : sets) {
    const Location where{"--set", 0, static_cast<int>(&set - sets.data()) + 1};
    const std::size_t equals = set.find('=');
    if (equals == 0 || equals == std::string::npos) {
      problems.push_back({where, fmt::format("'{}' is not KEY=VALUE", set)});
      continue;
    }
    const std::string text = set.substr(std::min(set.find_first_not_of(' ', equals + 1), set.size()));
    try {
      Value value = text.empty() || text == "null" || text.find_first_of("[{\"'~") == 0
                        ? parse_yaml(text, where.file, problems)
                        : Value(text);
      relocate(value, where);
      value.key = set.substr(0, set.find_last_not_of(' ', equals - 1) + 1);
      parsed.push_back(std::move(value));
    } catch (const InputError& error) {
      problems.push_back({where, fmt::format("{}: {}", set, error.problems().front().message)});
    }
  }
  return parsed;
}

Value parse_experiment(const ExperimentSource& source, Problems& problems) {
  Value tree = parse_yaml(source.text, source.path, problems);
  if (!is_map(tree)) {
    throw InputError(Location{source.path}, fmt::format("{}; expected an experiment: a map with 'model' and 'analyses'",
                                                        is_null(tree) ? "is empty" : "has no keys"));
  }
  return tree;
}

/// Keys that start with "x-" are free, so that anchors have somewhere to stand.
void check_sections(Value tree, Problems& problems) {
  std::erase_if(tree.items, [](const Value& item) { return is_setting(item.key) || item.key.starts_with("x-"); });
  check_keys(tree, {"title", "seed", "replicas", "model", "sweep", "overrides", "analyses", "expect", "report"},
             "an experiment", problems);
}

std::map<std::string, std::string> read_report(const Value* section, const Grid& grid, Problems& problems) {
  std::map<std::string, std::string> report;
  if (section == nullptr || !check_map(*section, "report", problems)) return report;
  check_keys(*section, {"panels", "lines", "x"}, "report", problems);
  std::set<std::size_t> used;
  for (const Value& item : section->items) {
    for (const Value& name : as_list(item)) {
      const auto axis = grid.need_axis(name, "report." + item.key, problems);
      if (!axis) continue;
      if (!used.insert(*axis).second)
        problems.push_back({name.where, fmt::format("report uses the axis {} twice", name.text)});
      report[item.key] += (report[item.key].empty() ? "" : " ") + grid.axes()[*axis].name;
    }
  }
  return report;
}

/// Takes a section out of a point's settings. It is null if it is wrong, so that nothing more is said of it.
Value take_section(Value& settings, const std::string& key, const char* example, Problems& problems) {
  const auto found = std::ranges::find(settings.items, key, &Value::key);
  if (found != settings.items.end() && is_map(*found)) return std::move(*found);
  const bool missing = found == settings.items.end() || is_null(*found);
  problems.push_back(
      {(missing ? settings : *found).where,
       fmt::format("{} is {:.80}; expected a map such as {}", key, missing ? "missing" : to_string(*found), example)});
  return {};
}

PointSpec spec_of(Value settings, Problems& problems) {
  PointSpec spec;
  spec.model = take_section(settings, "model", "{type: fbm, hurst: 0.7, length: 1e5}", problems);
  spec.analyses = take_section(settings, "analyses", "{moments: {}, dfa: {order: 2}}", problems);
  std::erase_if(settings.items, [](const Value& item) { return item.key != "seed" && item.key != "replicas"; });
  RunParams params;
  Fields fields;
  params.describe(fields);
  bind_fields(fields, settings, "", "", problems);
  spec.seed = params.seed;
  spec.replicas = params.replicas;
  return spec;
}

void check_analysis_names(const Value& analyses, Problems& problems) {
  for (const Value& item : analyses.items) {
    if (item.key == "model" || item.key == "expect" || item.key == "parameter") {
      problems.push_back({item.where, fmt::format("'{}' cannot name an analysis, since the result uses it", item.key)});
    }
    check_name(item.key, "an analysis", item.where, problems);
  }
}

void check_memory(const PointSpec& spec, const Point& point, Problems& problems) {
  const double bytes = cost_of(point).bytes;
  if (bytes <= memory_limit()) return;
  const Value* length = spec.model.find("length");
  problems.push_back({(length != nullptr ? *length : spec.model).where,
                      fmt::format("a job is too large: one replica needs about {} of memory, and there are {}",
                                  bytes_text(bytes), bytes_text(memory_limit()))});
}

/// Where each analysis first appears, with each type that it has.
class FirstUses {
 public:
  void note(std::size_t point, const Value& analyses) {
    const std::scoped_lock lock(mutex_);
    for (const Value& item : analyses.items) {
      const Value* type = item.find("type");
      const std::pair use(point, &item - analyses.items.data());
      const auto [entry, fresh] = uses_.try_emplace({item.key, type != nullptr ? type->text : item.key}, use);
      entry->second = std::min(entry->second, use);
    }
  }

  /// Pairs of a point and a name, in order.
  std::vector<std::pair<std::size_t, std::string>> sorted() const {
    std::map<std::pair<std::size_t, std::ptrdiff_t>, std::string> ordered;
    for (const auto& [kind, use] : uses_) ordered[use] = kind.first;
    std::vector<std::pair<std::size_t, std::string>> list;
    list.reserve(ordered.size());
    for (const auto& [use, name] : ordered) list.emplace_back(use.first, name);
    return list;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::pair<std::size_t, std::ptrdiff_t>> uses_;
};

struct Checked {
  Problems problems;
  std::string caution;
};

Checked check_point(const Grid& grid, std::size_t index, const Catalogue& catalogue, const Experiment::Visitor& visit,
                    FirstUses& uses) {
  Problems problems;
  const PointSpec spec = spec_of(grid.settings(index), problems);
  check_analysis_names(spec.analyses, problems);
  uses.note(index, spec.analyses);
  if (is_null(spec.model)) return {problems};
  std::optional<Point> point;
  try {
    point = bind_point(spec, catalogue);
    check_memory(spec, *point, problems);
  } catch (const InputError& error) {
    for (Problem problem : error.problems()) {
      if (problem.message.starts_with("unknown key")) problem.where = grid.place_of_key(index, problem.where);
      const auto explains = [&](const std::string& key) { return problem.message.starts_with(key + " is missing"); };
      if (std::ranges::none_of(grid.broken(), explains)) problems.push_back(problem);
    }
  }
  if (point && problems.empty() && visit) visit(index, *point);
  return {problems, point ? point->shape.caution : ""};
}

/// Goes in waves, so that the problems come in a fixed order and a large grid that is wrong all over is refused soon.
/// Returns the first caution.
std::string check_points(const Grid& grid, const Catalogue& catalogue, const Experiment::Visitor& visit,
                         FirstUses& uses, ProblemList& list) {
  constexpr std::size_t wave = 1 << 13;
  std::size_t wrong = 0;
  std::string caution;
  for (std::size_t first = 0; first < grid.size() && wrong < wave; first += wave) {
    std::vector<Checked> found(std::min(wave, grid.size() - first));
    parallel_for(found.size(), [&](std::size_t i) { found[i] = check_point(grid, first + i, catalogue, visit, uses); });
    for (std::size_t i = 0; i < found.size(); ++i) {
      wrong += found[i].problems.empty() ? 0 : 1;
      list.add_point(found[i].problems, [&] { return grid.label(first + i); });
      if (!caution.empty() || found[i].caution.empty()) continue;
      caution = found[i].caution + (grid.size() > 1 ? " (first at " + grid.label(first + i) + ")" : "");
    }
  }
  return caution;
}

/// A lower bound, since curves are no longer on a short series, and all points are padded to the longest.
void check_result_size(const Experiment& experiment, Prober& prober) {
  constexpr std::size_t worth_asking = 1000;
  if (experiment.size() < worth_asking) return;
  const PointSpec spec = experiment.point(0);
  double bytes = 0;
  for (const Value& analysis : spec.analyses.items) {
    const auto& finding = prober.probe(spec, analysis.key);
    if (!finding || !finding->complete) continue;
    for (const Quantity& quantity : finding->record.quantities) {
      if (!quantity.is_abscissa()) bytes += 2.0 * sizeof(double) * static_cast<double>(quantity.values.size());
    }
  }
  bytes *= static_cast<double>(experiment.size());
  if (bytes <= memory_limit()) return;
  throw InputError(Location{experiment.source().path},
                   fmt::format("the sweep is too large: the results of its {} points need at least {} of memory, and "
                               "there are {}",
                               experiment.size(), bytes_text(bytes), bytes_text(memory_limit())));
}

/// Runs the analyses briefly, but only those whose datasets could take the name of something else.
void check_clashes(const Experiment& experiment, const FirstUses& uses, Prober& prober) {
  DatasetNames names(experiment);
  auto candidates = uses.sorted();
  candidates.emplace_back(0, "model");
  for (const auto& candidate : candidates) {
    const std::string& name = candidate.second;
    const auto below = [&](const Axis& axis) { return axis.name.starts_with(name + "_"); };
    const auto near = [&](const auto& other) {
      return &other != &candidate &&
             ((name + "_").starts_with(other.second + "_") || other.second.starts_with(name + "_"));
    };
    if (std::ranges::none_of(experiment.axes(), below) && std::ranges::none_of(candidates, near)) continue;
    if (const auto& finding = prober.probe(experiment.point(candidate.first), name)) {
      for (const Quantity& quantity : finding->record.quantities) names.claim(name, quantity);
    }
  }
}

}  // namespace

void RunParams::describe(Fields& fields) {
  fields.add("seed", seed, "seed of all random streams").within(closed(0, 0x1p53 - 1));
  fields.add("replicas", replicas, "independent series at each point").within(closed(1, 1e7));
}

ExperimentSource ExperimentSource::from_file(const std::string& path, std::vector<std::string> sets) {
  return {read_yaml_text(path), path, std::move(sets)};
}

Experiment::Experiment(ExperimentSource source, const Catalogue& catalogue,
                       const std::function<Visitor(std::size_t)>& prepare)
    : source_(std::move(source)) {
  Problems problems;
  Value tree = parse_experiment(source_, problems);
  grid_ = std::make_shared<Grid>(tree, parse_sets(source_.sets, problems), problems);
  axes_.assign(grid_->axes().begin(), grid_->axes().end());
  check_sections(tree, problems);
  if (const Value* title = tree.find("title"); title != nullptr && !is_null(*title)) title_ = to_string(*title);
  report_ = read_report(tree.find("report"), *grid_, problems);
  expectations_ = std::make_shared<Expectations>(tree.find("expect"), *grid_, problems);

  Prober prober(catalogue);
  if (problems.empty()) check_result_size(*this, prober);
  ProblemList list;
  FirstUses uses;
  caution_ = check_points(*grid_, catalogue, prepare && problems.empty() ? prepare(size()) : Visitor(), uses, list);
  for (const auto& [point, name] : uses.sorted()) {
    if (std::ranges::count(analysis_names_, name) == 0) analysis_names_.push_back(name);
  }
  if (grid_->broken().empty()) expectations_->check_names(*this, catalogue, prober, problems);
  list.add(problems);
  list.throw_if_any();
  check_clashes(*this, uses, prober);
}

std::size_t Experiment::size() const { return grid_->size(); }

PointSpec Experiment::point(std::size_t index) const {
  Problems reported;
  return spec_of(grid_->settings(index), reported);
}

std::string Experiment::label(std::size_t index) const { return grid_->label(index); }

}  // namespace longtau

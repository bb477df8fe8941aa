#include "experiment/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/bind.hpp"
#include "core/lists.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "engine/fit/fit.hpp"
#include "experiment/expectations.hpp"
#include "experiment/names.hpp"
#include "experiment/problem_list.hpp"
#include "experiment/report_section.hpp"
#include "experiment/window_axis.hpp"
#include "models/data_file.hpp"
#include "yaml/yaml.hpp"

namespace longtau {
namespace {

Value parse_experiment(const ExperimentSource& source, Problems& problems) {
  Value tree = is_null(source.tree) ? parse_yaml(source.text, source.path, problems) : source.tree;
  if (!is_map(tree)) {
    throw InputError(Location{source.path}, fmt::format("{}; expected an experiment: a map with 'model' and 'analyses'",
                                                        is_null(tree) ? "is empty" : "has no keys"));
  }
  return tree;
}

/// Keys that start with "x-" are free, so that anchors have somewhere to stand.
void check_sections(Value tree, Problems& problems) {
  std::erase_if(tree.items, [](const Value& item) { return is_setting(item.key) || item.key.starts_with("x-"); });
  check_keys(tree,
             {"title", "seed", "replicas", "common_noise", "parameters", "model", "prepare", "sliding", "fit", "sweep",
              "overrides", "analyses", "expect", "report"},
             "an experiment", problems);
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

PointSpec spec_of(const Grid& grid, std::size_t index, Problems& problems) {
  PointSpec spec = spec_of(grid.settings(index), problems);
  spec.one_of_many = std::ranges::any_of(grid.axes(), [](const Axis& axis) {
    return axis.labels.size() > 1 && (axis.key == "model.file" || axis.key == "model.part");
  });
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

/// The name and the type of an analysis.
using AnalysisKind = std::pair<std::string, std::string>;

/// Where each analysis first appears with each type that it has: pairs of a point and a name, in order.
using FirstUses = std::vector<std::pair<std::size_t, std::string>>;

struct Checked {
  Problems problems;
  std::vector<AnalysisKind> analyses;
  std::string caution;
};

AnalysisKind kind_of(const Value& analysis) {
  const Value* type = analysis.find("type");
  return {analysis.key, type != nullptr ? type->text : analysis.key};
}

Checked check_point(const Grid& grid, std::size_t index, const Catalogue& catalogue, const Experiment::Visitor& visit) {
  Problems problems;
  const PointSpec spec = spec_of(grid, index, problems);
  check_analysis_names(spec.analyses, problems);
  auto analyses =
      is_null(spec.fit) ? mapped(spec.analyses.items, kind_of) : std::vector{AnalysisKind(fit_name, fit_name)};
  if (is_null(spec.model)) return {problems, analyses};
  std::optional<Point> point;
  try {
    point = bind_point(spec, catalogue);
    check_memory(spec, *point, problems);
  } catch (const InputError& error) {
    for (Problem problem : error.problems()) {
      if (problem.of_unknown_key) problem.where = grid.place_of_key(index, problem.where);
      if (std::ranges::count(grid.broken(), problem.missing_key) == 0) problems.push_back(problem);
    }
  }
  if (point && problems.empty() && visit) visit(index, *point);
  return {problems, std::move(analyses), point ? point->shape.caution : ""};
}

/// Goes in waves, so that the problems come in a fixed order and a large grid that is wrong all over is refused soon.
/// Returns the first caution.
std::string check_points(const Grid& grid, const Catalogue& catalogue, const Experiment::Visitor& visit,
                         FirstUses& uses, ProblemList& list) {
  constexpr std::size_t wave = 1 << 13;
  std::size_t wrong = 0;
  std::set<AnalysisKind> seen;
  std::string caution;
  for (std::size_t first = 0; first < grid.size() && wrong < wave; first += wave) {
    std::vector<Checked> found(std::min(wave, grid.size() - first));
    parallel_for(found.size(), [&](std::size_t i) { found[i] = check_point(grid, first + i, catalogue, visit); });
    for (std::size_t i = 0; i < found.size(); ++i) {
      wrong += found[i].problems.empty() ? 0 : 1;
      list.add_point(found[i].problems, [&] { return grid.label(first + i); });
      for (const AnalysisKind& kind : found[i].analyses) {
        if (seen.insert(kind).second) uses.emplace_back(first + i, kind.first);
      }
      if (!caution.empty() || found[i].caution.empty()) continue;
      caution = found[i].caution + (grid.size() > 1 ? " (first at " + grid.label(first + i) + ")" : "");
    }
  }
  return caution;
}

/// A lower bound, since not all sizes are known beforehand, and all points are padded to the longest.
void check_result_size(const Experiment& experiment, const Point& first) {
  double bytes = 0;
  for (const BoundAnalysis& bound : first.analyses)
    bytes += least_result_bytes(*bound.analysis) * static_cast<double>(experiment.size());
  if (bytes <= memory_limit()) return;
  throw InputError(Location{experiment.source().path},
                   fmt::format("the sweep is too large: the results of its {} points need at least {} of memory, and "
                               "there are {}",
                               experiment.size(), bytes_text(bytes), bytes_text(memory_limit())));
}

void check_clashes(const Experiment& experiment, const FirstUses& uses, const Catalogue& catalogue) {
  DatasetNames names(experiment);
  std::set<std::size_t> points{0};
  for (const auto& [point, name] : uses) points.insert(point);
  for (const std::size_t index : points) {
    for (const auto& [group, outputs] : outputs_of(bind_point(experiment.point(index), catalogue))) {
      for (const Output& output : outputs) {
        if (output.given) names.claim(group, output);
      }
    }
  }
}

}  // namespace

void RunParams::describe(Fields& fields) {
  fields.add("seed", seed, "seed of all random streams").within(closed(0, 0x1p53 - 1));
  fields.add("replicas", replicas, "independent series at each point").within(closed(1, 1e7));
  fields.add("common_noise", common_noise, "replica i draws the same noise at every point");
}

PointSpec spec_of(Value settings, std::vector<Problem>& problems) {
  PointSpec spec;
  spec.model = take_section(settings, "model", "{type: fbm, hurst: 0.7, length: 1e5}", problems);
  if (const Value* fit = settings.find("fit")) spec.fit = *fit;
  if (is_null(spec.fit) || settings.find("analyses") != nullptr)
    spec.analyses = take_section(settings, "analyses", "{moments: {}, dfa: {order: 2}}", problems);
  if (const Value* parameters = settings.find("parameters")) spec.parameters = *parameters;
  if (const Value* sliding = settings.find("sliding")) spec.sliding = *sliding;
  if (const Value* prepare = settings.find("prepare")) spec.prepare = *prepare;
  RunParams params;
  const Fields fields = fields_of(params);
  std::erase_if(settings.items,
                [&](const Value& item) { return std::ranges::count(fields, item.key, &Field::name) == 0; });
  Problems reported_with_the_point;
  bind_fields(fields, settings, "", "", problems, {}, resolve_parameters(spec.parameters, reported_with_the_point));
  spec.common_noise = params.common_noise;
  spec.seed = params.seed;
  spec.replicas = params.replicas;
  return spec;
}

ExperimentSource ExperimentSource::from_file(const std::string& path, std::vector<std::string> sets) {
  return {read_yaml_text(path), path, std::move(sets)};
}

ExperimentSource ExperimentSource::from_value(Value tree, std::vector<std::string> sets) {
  std::string text = to_yaml(tree);
  return {.text = std::move(text), .sets = std::move(sets), .tree = std::move(tree)};
}

Experiment::Experiment(ExperimentSource source, const Catalogue& catalogue,
                       const std::function<Visitor(std::size_t)>& prepare)
    : source_(std::move(source)), open_files_(DataFile::keep_open(catalogue.cache)) {
  Problems problems;
  Value tree = parse_experiment(source_, problems);
  std::vector<Value> sets = parse_sets(source_.sets, problems);
  Value unset = tree;
  cells_ = grid_ = std::make_shared<Grid>(tree, sets, problems, catalogue.cache);
  check_sections(tree, problems);
  if (const Value* title = tree.find("title"); title != nullptr && !is_null(*title)) title_ = to_string(*title);

  constexpr std::size_t worth_asking = 1000;
  if (problems.empty() && size() >= worth_asking) {
    if (const std::optional<Point> first = bind_if_sound(point(0), catalogue)) check_result_size(*this, *first);
  }
  ProblemList list;
  FirstUses uses;
  WindowAxis windows;
  const Visitor outer = prepare && problems.empty() ? prepare(size()) : Visitor();
  const auto visit = [&](std::size_t index, const Point& point) {
    windows.note(point);
    if (outer) outer(index, point);
  };
  caution_ = check_points(*grid_, catalogue, visit, uses, list);
  if (windows.units.size() > 1 && problems.empty())
    problems.push_back({{source_.path}, "the sliding windows of some points have dates, and others not"});
  lay_out(std::move(unset), std::move(sets), windows, catalogue.cache, problems);
  report_ = read_report(tree.find("report"), *cells_, problems);
  expectations_ = std::make_shared<Expectations>(tree.find("expect"), *cells_, problems);
  for (const auto& [point, name] : uses) {
    if (std::ranges::count(analysis_names_, name) == 0) analysis_names_.push_back(name);
  }
  if (grid_->broken().empty()) expectations_->check_names(*this, catalogue, problems);
  if (problems.empty()) check_report_names(tree.find("report"), *this, catalogue, problems);
  list.add(problems);
  list.throw_if_any();
  check_clashes(*this, uses, catalogue);
}

Experiment::Experiment(ExperimentSource source, const Point& longest) : source_(std::move(source)) {
  Problems problems;
  Value tree = source_.tree;
  cells_ = grid_ = std::make_shared<Grid>(tree, std::vector<Value>(), problems);
  if (const Value* title = tree.find("title")) title_ = title->text;
  WindowAxis windows;
  windows.note(longest);
  lay_out(std::move(tree), {}, windows, Cache(), problems);
  expectations_ = std::make_shared<Expectations>(nullptr, *cells_, problems);
  for (const BoundAnalysis& bound : longest.analyses) analysis_names_.push_back(bound.name);
  if (!problems.empty()) throw InputError(std::move(problems));
}

void Experiment::lay_out(Value tree, std::vector<Value> sets, const WindowAxis& windows, const Cache& cache,
                         std::vector<Problem>& problems) {
  if (!windows.starts.empty() && problems.empty()) {
    sets.push_back(windows.entry());
    cells_ = std::make_shared<Grid>(tree, sets, problems, cache);
    window_starts_.assign(windows.starts.begin(), windows.starts.end());
  }
  axes_.assign(cells_->axes().begin(), cells_->axes().end());
  if (const auto axis = cells_->find_axis(WindowAxis::name); axis && cells_ != grid_) {
    window_stride_ = cells_->stride(*axis);
    axes_[*axis].units = *windows.units.begin();
  }
}

std::size_t Experiment::size() const { return grid_->size(); }

std::size_t Experiment::cells() const { return cells_->size(); }

std::size_t Experiment::cell(std::size_t point, std::size_t window) const {
  return (point / window_stride_ * (cells() / size()) + window) * window_stride_ + point % window_stride_;
}

std::size_t Experiment::point_of(std::size_t cell) const {
  return cell / (window_stride_ * (cells() / size())) * window_stride_ + cell % window_stride_;
}

PointSpec Experiment::point(std::size_t index) const {
  Problems reported;
  return spec_of(*grid_, index, reported);
}

std::string Experiment::label(std::size_t index) const { return grid_->label(index); }

Value settings_of(const ExperimentSource& source, std::size_t point) {
  Problems problems;
  Value tree = parse_experiment(source, problems);
  const Grid grid(tree, parse_sets(source.sets, problems), problems);
  if (!problems.empty()) throw InputError(std::move(problems));
  return grid.settings(point);
}

}  // namespace longtau

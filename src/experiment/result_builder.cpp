#include "experiment/result_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/lists.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "experiment/column.hpp"
#include "experiment/expectations.hpp"
#include "experiment/names.hpp"
#include "longtau/version.hpp"

namespace longtau {
namespace {

/// One quantity of one analysis.
struct Column {
  explicit Column(std::size_t points) : values(points), errors(points), words(points) {}

  /// The quantity without its values, as the first point in the sweep has it: not the first to be added.
  Quantity about;
  bool mixed_units = false;                                 ///< the points disagree, so none is named
  std::pair<std::size_t, std::size_t> origin{SIZE_MAX, 0};  ///< that point, and the place in its record
  std::vector<double> scalars, scalar_errors;
  NumberColumn values, errors;
  TextColumn words;
};

/// The model, or one analysis.
class Group {
 public:
  Group(std::string name, std::size_t points)
      : name_(std::move(name)), points_(points), channels_(points), notes_(points), failures_(points) {}

  void add(std::size_t point, const AnalysisSummary& summary, DatasetNames& names) {
    if (!summary.type.empty()) types_.insert(summary.type);
    channels_.set(point, summary.channel);
    if (!summary.kind.empty()) kinds_.insert(summary.kind);
    if (!summary.dt.empty()) spacings_.insert(summary.dt);
    failures_.set(point, summary.failure);
    if (!summary.record.notes.empty()) notes_.set(point, joined(summary.record.notes, "\n"));
    const std::vector<Quantity>& quantities = summary.record.quantities;
    for (std::size_t i = 0; i < quantities.size(); ++i) {
      check_shape(quantities[i], summary.record);
      store(point, i, quantities[i], names);
    }
  }

  /// `grid` has the dimensions of the sweep.
  void lay_out(const Variable& grid, std::vector<Variable>& variables) const {
    auto ordered = mapped(columns_, [](const auto& entry) { return &entry.second; });
    std::ranges::sort(ordered, {}, &Column::origin);
    for (const Column* column : ordered) {
      if (column->about.dims.empty() || column->values.longest() > 0) lay_out(*column, grid, variables);
    }
    const auto add_texts = [&](const char* quantity, const char* role, const TextColumn& texts, std::size_t least) {
      if (texts.distinct().size() < least) return;
      variables.push_back({full(quantity), grid.dims, grid.shape, texts.all(), attributes(quantity, quantity, role)});
    };
    add_texts("channel", "detail", channels_, 2);
    add_texts("notes", "notes", notes_, 1);
    add_texts("failure", "failure", failures_, 1);
  }

 private:
  std::string full(const std::string& quantity) const { return name_ + "_" + quantity; }

  void check_shape(const Quantity& quantity, const Record& record) const {
    std::size_t size = quantity.is_text() ? 0 : 1;
    bool sound = quantity.errors.empty() || quantity.errors.size() == quantity.values.size();
    for (const std::string& dim : quantity.dims) {
      const Quantity* abscissa = record.find(dim);
      sound = sound && abscissa != nullptr && abscissa->is_abscissa();
      if (sound) size *= abscissa->values.size();
    }
    if (!sound || size != quantity.values.size()) {
      throw Failure(fmt::format("{} does not have the size of its abscissae or of its errors", full(quantity.name)));
    }
  }

  void store(std::size_t point, std::size_t place, const Quantity& quantity, DatasetNames& names) {
    const auto [entry, fresh] = columns_.try_emplace(quantity.name, points_);
    Column& column = entry->second;
    if (fresh || column.about.dims != quantity.dims || column.about.word != quantity.word) names.claim(name_, quantity);
    column.mixed_units = column.mixed_units || (!fresh && column.about.unit_name != quantity.unit_name);
    if (point < column.origin.first) {
      column.origin = {point, place};
      column.about = {static_cast<const Output&>(quantity), {}, {}, {}, quantity.unit_name, quantity.is_date};
    }
    if (quantity.is_text()) {
      column.words.set(point, quantity.text);
    } else if (quantity.dims.empty()) {
      column.scalars.resize(points_, not_a_number);
      column.scalars[point] = quantity.values.front();
      if (quantity.errors.empty()) return;
      column.scalar_errors.resize(points_, not_a_number);
      column.scalar_errors[point] = quantity.errors.front();
    } else {
      column.values.set(point, quantity.values);
      if (!quantity.is_abscissa()) column.errors.set(point, quantity.errors);
    }
  }

  std::map<std::string, std::string> attributes(const std::string& quantity, const std::string& label,
                                                const std::string& role) const {
    std::map<std::string, std::string> found{{"analysis", name_},
                                             {"quantity", quantity},
                                             {"long_name", label},
                                             {"role", role},
                                             {"analysis_type", joined(types_, " ")},
                                             {"kind", joined(kinds_, " ")},
                                             {"dt", spacings_.size() == 1 ? *spacings_.begin() : ""},
                                             {"channel", joined(channels_.distinct(), " ")}};
    std::erase_if(found, [](const auto& entry) { return entry.second.empty(); });
    return found;
  }

  void lay_out(const Column& column, const Variable& grid, std::vector<Variable>& variables) const {
    const Quantity& about = column.about;
    constexpr std::array roles{"result", "detail", "reference"};
    const char* role = about.is_abscissa() ? "abscissa" : roles.at(static_cast<std::size_t>(about.role));
    Variable variable{full(about.name), grid.dims, grid.shape, {}, attributes(about.name, about.label, role)};
    if (about.logarithmic) variable.attributes["logarithmic"] = "true";
    // xarray would turn a number whose `units` are days or seconds into a time span.
    if (!about.unit_name.empty() && !column.mixed_units)
      variable.attributes[about.is_date ? "units" : "unit"] = about.unit_name;
    if (about.range_end != Output::RangeEnd::none)
      variable.attributes["range"] = about.range_end == Output::RangeEnd::from ? "from" : "to";
    if (!about.panel.empty()) variable.attributes["panel"] = full(about.panel);
    if (about.word) {
      variable.data = column.words.all();
    } else if (about.is_abscissa() && column.values.shared()) {
      variable = {
          variable.name, {variable.name}, {column.values.longest()}, column.values.first(), variable.attributes};
    } else if (about.is_abscissa()) {
      std::vector<std::int64_t> indices(column.values.longest());
      std::iota(indices.begin(), indices.end(), 0);
      const std::string index = variable.name + "_index";
      variables.push_back({index, {index}, {indices.size()}, indices, {{"role", "index"}, {"analysis", name_}}});
      add_dims(about, variable);
      variable.data = padded(about, column.values);
    } else {
      add_dims(about, variable);
      Variable errors{variable.name + "_err",
                      variable.dims,
                      variable.shape,
                      {},
                      {{"role", "error"},
                       {"analysis", name_},
                       {"of", variable.name},
                       {"long_name", "standard error of " + about.label}}};
      variable.data = about.dims.empty() ? column.scalars : padded(about, column.values);
      errors.data = column.scalar_errors.empty() ? padded(about, column.errors) : column.scalar_errors;
      variables.push_back(std::move(variable));
      variable = std::move(errors);
    }
    variables.push_back(std::move(variable));
  }

  void add_dims(const Quantity& about, Variable& variable) const {
    std::vector<std::string> abscissae;
    std::vector<std::string> unshared;
    for (const std::string& dim : about.dims) {
      const NumberColumn& abscissa = columns_.at(dim).values;
      variable.dims.push_back(full(dim) + (abscissa.shared() ? "" : "_index"));
      variable.shape.push_back(abscissa.longest());
      abscissae.push_back(full(dim));
      if (!abscissa.shared()) unshared.push_back(full(dim));
    }
    if (about.is_abscissa()) return;
    if (!abscissae.empty()) variable.attributes["abscissae"] = joined(abscissae, " ");
    if (!unshared.empty()) variable.attributes["coordinates"] = joined(unshared, " ");
  }

  /// The numbers of all points, each in a block as large as the largest.
  std::vector<double> padded(const Quantity& about, const NumberColumn& numbers) const {
    std::vector<const NumberColumn*> abscissae;
    std::size_t block = 1;
    for (const std::string& dim : about.dims) block *= abscissae.emplace_back(&columns_.at(dim).values)->longest();
    if (const double bytes = 8.0 * static_cast<double>(block) * static_cast<double>(points_); bytes > memory_limit()) {
      throw Failure(
          fmt::format("{} is too large: over the whole sweep it needs {}", full(about.name), bytes_text(bytes)));
    }
    std::vector<double> values(points_ * block, not_a_number);
    for (std::size_t point = 0; point < points_; ++point) {
      const std::size_t size = numbers.size(point);
      for (std::size_t i = 0; i < size; ++i) {
        const bool in_place = size == block || abscissae.size() == 1;
        values[point * block + (in_place ? i : padded_index(abscissae, point, i))] = numbers.at(point, i);
      }
    }
    return values;
  }

  static std::size_t padded_index(const std::vector<const NumberColumn*>& abscissae, std::size_t point,
                                  std::size_t index) {
    std::size_t padded = 0;
    std::size_t stride = 1;
    for (std::size_t d = abscissae.size(); d-- > 0;) {
      padded += index % abscissae[d]->size(point) * stride;
      index /= abscissae[d]->size(point);
      stride *= abscissae[d]->longest();
    }
    return padded;
  }

  std::string name_;
  std::size_t points_;
  std::set<std::string> types_, spacings_, kinds_;
  TextColumn channels_, notes_, failures_;
  std::map<std::string, Column> columns_;
};

std::map<std::string, std::string> root_attributes(const Experiment& experiment, const Result& result) {
  const auto expectations = mapped(experiment.expectations().list(), &Expectation::name);
  std::map<std::string, std::string> attributes{{"format_version", std::to_string(format_version)},
                                                {"longtau_version", version},
                                                {"title", experiment.title()},
                                                {"experiment", experiment.source().text},
                                                {"experiment_file", experiment.source().path},
                                                {"sets", joined(experiment.source().sets, "\n")},
                                                {"sweep_axes", joined(result.axes, " ")},
                                                {"analyses", joined(experiment.analysis_names(), " ")},
                                                {"expectations", joined(expectations, " ")}};
  for (const auto& [key, axes] : experiment.report()) attributes["report_" + key] = axes;
  std::erase_if(attributes, [](const auto& entry) { return entry.second.empty(); });
  return attributes;
}

}  // namespace

struct ResultBuilder::State {
  const Experiment& experiment;
  std::size_t points = experiment.cells();
  DatasetNames names{experiment};
  std::vector<std::int64_t> status = std::vector<std::int64_t>(points);
  std::vector<double> steps = std::vector(points, not_a_number);
  std::vector<double> replicas = steps;
  std::map<std::string, std::vector<double>> parameters;
  std::map<std::string, Group> groups;

  Group& group(const std::string& name) { return groups.try_emplace(name, name, points).first->second; }
};

ResultBuilder::ResultBuilder(const Experiment& experiment) : state_(new State{experiment}) {}

ResultBuilder::~ResultBuilder() = default;

void ResultBuilder::add(std::size_t index, const Point& point, const PointSummary& summary) {
  const std::vector<double>& starts = state_->experiment.window_starts();
  auto window = summary.windows.begin();
  for (std::size_t i = 0; i < std::max<std::size_t>(starts.size(), 1); ++i) {
    const bool has_window = window != summary.windows.end() && window->first == starts[i];
    add_cell(state_->experiment.cell(index, i), point, summary, has_window ? window->second : summary.analyses);
    while (window != summary.windows.end() && window->first <= starts[i]) ++window;
  }
}

void ResultBuilder::add_cell(std::size_t index, const Point& point, const PointSummary& summary,
                             const std::vector<AnalysisSummary>& analyses) {
  State& state = *state_;
  Status status = summary.failure.empty() ? Status::done : Status::failed;
  state.group("model").add(index, {"model", point.type, "", summary.model, summary.failure, "", summary.model_kind},
                           state.names);
  for (const AnalysisSummary& analysis : analyses) {
    state.group(analysis.name).add(index, analysis, state.names);
    if (status == Status::done && !analysis.failure.empty()) status = Status::partial;
  }
  state.status.at(index) = static_cast<std::int64_t>(status);
  if (status != Status::failed) {
    state.steps[index] = static_cast<double>(summary.steps);
    state.replicas[index] = static_cast<double>(summary.replicas);
  }
  for (const auto& [name, value] : point.numbers) {
    const auto [entry, fresh] = state.parameters.try_emplace(name, state.points, not_a_number);
    if (fresh) state.names.claim("parameter_" + name, "the model's parameter " + name);
    entry->second[index] = value;
  }
}

Result ResultBuilder::build() const {
  const State& state = *state_;
  Result result;
  Variable grid;
  for (const Axis& axis : state.experiment.axes()) {
    Variable variable{
        axis.name, {axis.name}, {axis.labels.size()}, axis.numbers, {{"role", "axis"}, {"key", axis.key}}};
    if (!axis.units.empty()) variable.attributes["units"] = axis.units;
    if (axis.numbers.empty()) variable.data = axis.labels;
    result.variables.push_back(std::move(variable));
    grid.dims.push_back(axis.name);
    grid.shape.push_back(axis.labels.size());
  }
  result.axes = grid.dims;
  result.attributes = root_attributes(state.experiment, result);
  result.variables.push_back({"status",
                              grid.dims,
                              grid.shape,
                              state.status,
                              {{"role", "status"}, {"long_name", "0 pending, 1 done, 2 failed, 3 partly failed"}}});
  result.variables.push_back(
      {"steps", grid.dims, grid.shape, state.steps, {{"role", "detail"}, {"long_name", "model steps"}}});
  result.variables.push_back(
      {"model_replicas",
       grid.dims,
       grid.shape,
       state.replicas,
       {{"role", "detail"}, {"long_name", "replicas"}, {"analysis", "model"}, {"quantity", "replicas"}}});

  std::vector<std::string> names = state.experiment.analysis_names();
  names.emplace_back("model");
  for (const std::string& name : names) {
    if (const auto found = state.groups.find(name); found != state.groups.end())
      found->second.lay_out(grid, result.variables);
  }
  for (const auto& [name, values] : state.parameters) {
    result.variables.push_back(
        {"parameter_" + name, grid.dims, grid.shape, values, {{"role", "parameter"}, {"long_name", name}}});
  }
  rank_fits(result);
  state.experiment.expectations().judge(result);
  return result;
}

}  // namespace longtau

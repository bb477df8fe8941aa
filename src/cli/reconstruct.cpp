// Turns a reconstruction into an experiment that simulates the fitted model.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "cli/command.hpp"
#include "core/text.hpp"
#include "experiment/experiment.hpp"
#include "experiment/tree.hpp"
#include "longtau/result.hpp"
#include "methods/reconstruct/formulas.hpp"
#include "sweep/output.hpp"
#include "yaml/yaml.hpp"

namespace longtau::cli {
namespace {

constexpr const char* signature = "# Written by longtau reconstruct";

/// What one analysis found at one point.
class Found {
 public:
  Found(const Result& result, std::string analysis, std::size_t point)
      : result_(result), analysis_(std::move(analysis)), point_(point) {}

  const Variable& variable(const std::string& quantity) const { return result_[analysis_ + "_" + quantity]; }
  double number(const std::string& quantity) const { return variable(quantity).number(point_); }
  /// Older results have no instrument.
  double number_or(const std::string& quantity, double otherwise) const {
    return result_.find(analysis_ + "_" + quantity) != nullptr && !std::isnan(number(quantity)) ? number(quantity)
                                                                                                : otherwise;
  }
  bool says(const std::string& quantity, std::string_view word) const {
    return result_.find(analysis_ + "_" + quantity) != nullptr && variable(quantity).text(point_) == word;
  }
  /// With the NaN that pads it to the longest curve of a sweep.
  std::vector<double> curve(const std::string& quantity) const {
    const Variable& all = variable(quantity);
    std::vector<double> values(all.shape.empty() ? 1 : all.shape.back());
    const std::size_t first = all.size() == values.size() ? 0 : point_ * values.size();
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = all.number(first + i);
    return values;
  }

 private:
  const Result& result_;
  std::string analysis_;
  std::size_t point_;
};

/// A dataset of each analysis of this type.
std::vector<const Variable*> analyses_of(const Result& result, const std::string& type) {
  std::vector<const Variable*> found;
  for (const Variable& variable : result.variables) {
    if (variable.attribute("analysis_type") != type) continue;
    if (found.empty() || found.back()->attribute("analysis") != variable.attribute("analysis"))
      found.push_back(&variable);
  }
  return found;
}

std::string choose_analysis(const Result& result, const Arguments& arguments) {
  std::vector<std::string> names;
  for (const Variable* variable : analyses_of(result, "reconstruct")) names.push_back(variable->attribute("analysis"));
  const std::string path = arguments.text("result");
  if (names.empty()) throw InputError(path + " holds no reconstruction; add 'reconstruct: {}' to its analyses");
  if (names.size() > 1 && !arguments.has("analysis")) {
    throw InputError(
        fmt::format("{} holds several reconstructions; choose with --analysis from {}", path, fmt::join(names, ", ")));
  }
  std::string name = arguments.text("analysis", names.front());
  if (std::ranges::find(names, name) == names.end()) {
    throw InputError(fmt::format("{} holds no reconstruction '{}'{}", path, name, suggestion(name, names)));
  }
  return name;
}

std::size_t choose_point(const Result& result, const Arguments& arguments) {
  if (result.size() > 1 && !arguments.has("point")) {
    throw InputError(fmt::format("{} is a sweep; choose with --point from 1 to {}, in the order of 'longtau show'",
                                 arguments.text("result"), result.size()));
  }
  return arguments.integer("point", closed(1, static_cast<double>(result.size()))).value_or(1) - 1;
}

/// Throws InputError with the analysis's own reason if it gave no curves.
void require_curves(const Result& result, const std::string& name, std::size_t point, const std::string& path) {
  const Variable* order = result.find(name + "_order");
  const auto known = [](double x) { return !std::isnan(x); };
  if (order != nullptr && std::ranges::any_of(Found(result, name, point).curve("node_diffusion"), known)) return;
  std::string reason = "it is not finished";
  for (const std::string& dataset : {name + "_notes", name + "_failure", std::string("model_failure")}) {
    const Variable* text = result.find(dataset);
    if (text != nullptr && !text->text(point).empty()) reason = text->text(point);
  }
  throw InputError(fmt::format("{} has no model to simulate: {}", path, reason));
}

std::vector<reconstruction::Coefficients> table_of(const Found& found) {
  const auto y = found.curve("node");
  const auto drift = found.curve("node_drift");
  const auto drift_error = found.curve("node_drift_err");
  const auto diffusion = found.curve("node_diffusion");
  const auto diffusion_error = found.curve("node_diffusion_err");
  std::vector<reconstruction::Coefficients> table;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (std::isnan(drift.at(i))) continue;
    table.push_back({y[i], {drift[i], drift_error.at(i)}, {diffusion.at(i), diffusion_error.at(i)}});
  }
  if (table.size() < 8) throw InputError("the replicas share too few levels for a model; reconstruct a single one");
  return table;
}

/// The steps of the model between two samples. In continuous time there are enough to leave a bias of half a per cent.
double steps_per_sample(const Found& found) {
  if (!found.says("sampling", "continuous")) return 1;
  return std::clamp(std::ceil(reconstruction::relaxation(table_of(found), found.number("dt")) / 0.005), 10.0, 1000.0);
}

/// The steps of `prepare` that do to the model what the instrument did.
Value instrument_of(const Found& found) {
  Value steps = Value::list({});
  if (const double every = steps_per_sample(found); every > 1) steps.items.push_back(Value::map({{"thin", every}}));
  const double unit = found.number_or("rounding", 0);
  const double total = found.number_or("observation_noise", 0);
  if (const double rest = total * total - unit * unit / 12; rest > 1e-6 * total * total) {
    steps.items.push_back(Value::map({{"noise", fmt::format("{:.6g}", std::sqrt(rest))}}));
  }
  if (unit > 0) steps.items.push_back(Value::map({{"round", fmt::format("{:.10g}", unit)}}));
  return steps;
}

Value model_of(const Found& found) {
  const double every = steps_per_sample(found);
  const auto table = table_of(found);
  const Interval extremes{found.number("lowest"), found.number("highest")};
  const reconstruction::Formulas formulas = reconstruction::to_formulas(table, extremes);
  const double centre = found.number("centre");
  Value model = Value::map({{"type", "langevin"},
                            {"drift", formulas.drift},
                            {"diffusion", formulas.diffusion},
                            {"dt", found.number("dt") / every},
                            {"length", std::round(found.number("count")) * every + 1},
                            {"start", std::isnan(centre) ? table[table.size() / 2].y : centre}});
  // Nothing is known beyond the extremes of the series.
  if (!formulas.constant || !std::isnan(found.number("low_wall")) || !std::isnan(found.number("high_wall"))) {
    model.set("burn_in", std::round(found.number("count") / 10) * every);
    model.set("walls", Value::list({extremes.from, extremes.to}));
  }
  const auto order = static_cast<int>(std::clamp<double>(found.number("order"), 1, reconstruction::max_order));
  model.set("persistence.order", order);
  for (const std::string name : {"p", "q"}) {
    std::vector<double> chances = found.curve(name);
    chances.resize(std::size_t{1} << (order - 1));
    Value list = Value::list({});
    // A pattern that never occurred says nothing either way.
    for (const double chance : chances)
      list.items.emplace_back(std::isnan(chance) ? 0.5 : std::round(chance * 1e5) / 1e5);
    model.set("persistence." + name, std::move(list));
  }
  return model;
}

/// Sliding windows are an axis of the result, but none of the sweep.
std::size_t point_in_sweep(const Result& result, std::size_t point) {
  const std::vector<std::size_t> position = result.position(point);
  std::size_t index = 0;
  for (std::size_t i = 0; i < position.size(); ++i) {
    if (result.axes[i] != "window_start") index = index * result[result.axes[i]].size() + position[i];
  }
  return index;
}

/// The result's own DFA, PDF and spectrum under their own names, so that a report draws the two files together.
Value analyses_like(const Result& result, const Value& originals, const std::string& fitted_channel) {
  Value all = Value::map();
  for (const std::string type : {"dfa", "pdf", "psd"}) {
    const std::vector<const Variable*> analyses = analyses_of(result, type);
    if (analyses.empty()) all.set(type, Value::map({{"band", true}}));
    for (const Variable* analysis : analyses) {
      const std::string& channel = analysis->attribute("channel");
      if (channel != fitted_channel && (channel != "increments" || fitted_channel != "values")) continue;
      const Value* original = originals.find("analyses." + analysis->attribute("analysis"));
      Value settings = original != nullptr && is_map(*original) ? *original : Value::map();
      settings.set("type", type);
      settings.set("of", channel == fitted_channel ? "values" : "increments");
      settings.set("band", true);
      all.set(analysis->attribute("analysis"), std::move(settings));
    }
  }
  return all;
}

int reconstruct(const Arguments& arguments, const Catalogue& /*catalogue*/) {
  const std::string path = arguments.text("result");
  const Result result = read_result(path);
  const std::string name = choose_analysis(result, arguments);
  const std::size_t point = choose_point(result, arguments);
  require_curves(result, name, point, path);
  const Found found(result, name, point);
  const ExperimentSource source{result.attribute("experiment"), path, lines_of(result.attribute("sets"))};
  const Value originals = settings_of(source, point_in_sweep(result, point));
  Value experiment =
      Value::map({{"title", "Model fitted to " + std::filesystem::path(path).filename().string()}, {"replicas", 40}});
  // The settings of the analyses may use them.
  if (const Value* parameters = originals.find("parameters")) experiment.set("parameters", *parameters);
  experiment.set("model", model_of(found));
  if (Value steps = instrument_of(found); !steps.items.empty()) experiment.set("prepare", std::move(steps));
  experiment.set("analyses", analyses_like(result, originals, found.variable("drift").attribute("channel")));
  const bool normal = found.number_or("kick_degrees", 0) + found.number_or("kick_power", 0) == 0;
  const char* caution = normal ? "" : "# The series' kicks are not half-normal. These are, with the same variance.\n";
  const std::string text = fmt::format("{}\n{}{}", signature, caution, to_yaml(experiment));

  if (!arguments.has("output")) {
    print(text);
    return exit_done;
  }
  write_output({arguments.text("output"), text_kind("model", signature), {path}, arguments.has("overwrite")}, text);
  return exit_done;
}

}  // namespace

Command reconstruct_command() {
  return {"reconstruct",
          "Write the experiment that simulates a reconstructed model",
          {{.name = "result", .value = "OUT.h5", .help = "A result with a reconstruct analysis", .required = true},
           {"--output", "MODEL.yaml", "Where to write it; by default standard output", 'o'},
           {"--overwrite", "", "Discard an earlier model that the output holds"},
           {"--analysis", "NAME", "Which reconstruction, if there are several"},
           {"--point", "N", "Which point of a sweep, from 1"}},
          reconstruct};
}

}  // namespace longtau::cli

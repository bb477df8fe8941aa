// The module longtau._core. python/longtau/_core.pyi has its signatures.
#include <fmt/core.h>
#include <pybind11/stl.h>

#include <optional>

#include "analyze/choose.hpp"
#include "analyze/summary.hpp"
#include "core/lists.hpp"
#include "engine/reader.hpp"
#include "experiment/tables.hpp"
#include "longtau/run.hpp"
#include "longtau/version.hpp"
#include "python/attend.hpp"
#include "python/convert.hpp"
#include "python/rows.hpp"
#include "python/samples.hpp"
#include "report/report.hpp"
#include "sweep/output.hpp"
#include "sweep/sweep.hpp"

namespace longtau::python {
namespace {

namespace py = pybind11;

/// Calls on arrays share one catalogue, for the tables in its cache. Those that may read files each make their own,
/// since a file can change between them. Guarded by the interpreter's lock, and never destroyed.
const Catalogue* shared_catalogue = nullptr;

Catalogue new_catalogue() {
  Catalogue catalogue = standard_catalogue();
  catalogue.add_analysis<Reader>();
  return catalogue;
}

void renew_catalogue() { shared_catalogue = new Catalogue(new_catalogue()); }

/// A result, or what it will be made from.
class Found {
 public:
  explicit Found(Result result) : result_(std::move(result)) {}
  explicit Found(LoneResult lone) : lone_(std::move(lone)) {}

  const Result& result() {
    if (!result_) result_ = lone_->result();
    return *result_;
  }

  /// A quantity of `analysis`, or a dataset by its full name; None if there is neither.
  py::object get(const std::string& analysis, const std::string& name) {
    if (const Record* record = lone_ ? lone_->record() : nullptr) {
      const bool error = name.ends_with("_err");
      const Quantity* quantity = record->find(std::string_view(name).substr(0, name.size() - (error ? 4 : 0)));
      if (quantity != nullptr && quantity->dims.size() <= 1 && !quantity->is_date) {
        const std::vector<double>& numbers = error ? quantity->errors : quantity->values;
        if (!numbers.empty() && quantity->dims.empty()) return py::float_(numbers.front());
        if (!numbers.empty()) return values_of({.dims = quantity->dims, .shape = {numbers.size()}, .data = numbers});
      }
    }
    const Variable* variable = result().find(analysis + "_" + name);
    if (variable == nullptr) variable = result().find(name);
    if (variable == nullptr) return py::none();
    if (variable->attribute("units").empty()) return values_of(*variable);
    return py::module_::import("longtau._datasets")
        .attr("dates_of")(values_of(*variable), variable->attribute("units"));
  }

 private:
  std::optional<LoneResult> lone_;
  std::optional<Result> result_;
};

/// As attend(), for work that returns a value.
template <class Work>
auto attended(Work work, double seconds, py::handle arrays, py::handle progress) {
  const auto value = std::make_shared<std::optional<std::invoke_result_t<Work, Watch&>>>();
  attend([value, task = std::move(work)](Watch& watch) mutable { value->emplace(task(watch)); }, seconds, arrays,
         progress);
  return std::move(**value);
}

double seconds_for(const Point& point) { return cost_of(point).seconds * static_cast<double>(point.replicas); }

/// This takes a pass over samples in memory, and may take any time for those in a file.
Point bind_lone(const Value& experiment, py::handle arrays) {
  constexpr double seconds_a_sample = 2e-8;
  const bool reads_file = experiment.find("model.file") != nullptr;
  const Value* values = experiment.find("model.values");
  const auto samples = static_cast<double>(values != nullptr ? values->array.numbers.size() : 0);
  const auto bind = [spec = lone_spec(experiment), shared = shared_catalogue, reads_file](Watch& /*watch*/) {
    return reads_file ? bind_point(spec, new_catalogue()) : bind_point(spec, *shared);
  };
  return attended(bind, reads_file ? infinity : samples * seconds_a_sample, arrays, Py_False);
}

Found analyse(const py::dict& settings, py::handle progress) {
  Value tree = to_value(settings);
  Point bound = bind_lone(tree, settings);
  const double seconds = seconds_for(bound);
  auto work = [experiment = std::move(tree), point = std::move(bound)](Watch& watch) mutable {
    return LoneResult(std::move(experiment), std::move(point), watch);
  };
  return Found(attended(std::move(work), seconds, settings, progress));
}

Found analyse_each(const py::dict& settings, const std::vector<std::size_t>& lengths, const std::string& axis,
                   const std::vector<std::string>& labels, py::handle progress) {
  auto work = [experiment = to_value(settings), rows = Rows{lengths, axis, labels},
               shared = shared_catalogue](Watch& watch) { return analyse_rows(experiment, rows, *shared, watch); };
  return Found(attended(std::move(work), infinity, settings, progress));
}

py::object simulate(const py::dict& settings, py::handle progress) {
  Point bound = bind_lone(to_value(settings), settings);
  const double seconds = seconds_for(bound);
  auto work = [point = std::move(bound)](Watch& watch) {
    if (!point.shape.caution.empty()) watch.warn(point.shape.caution);
    return samples_of(point, watch);
  };
  const Samples table = attended(std::move(work), seconds, settings, progress);
  return array_over(table.numbers.get(), {table.replicas, table.length}, table.numbers);
}

RunOptions watched(RunOptions options, Watch& watch) {
  options.stop = &watch.stop;
  options.on_progress = [&watch](double fraction) { watch.fraction = fraction; };
  options.on_warning = [&watch](const std::string& message) { watch.warn(message); };
  return options;
}

Found run(py::handle settings, const std::string& output, const std::vector<std::string>& sets,
          const std::vector<std::string>& from, std::size_t threads, double time_limit, bool overwrite,
          py::handle progress) {
  auto work = [experiment = to_value(settings),
               options = RunOptions{output, sets, threads, time_limit, overwrite, from}](Watch& watch) {
    Result result = experiment.type == Value::Type::scalar ? run_experiment(experiment.text, watched(options, watch))
                                                           : run_experiment_value(experiment, watched(options, watch));
    // The program tells of these by its exit status.
    const Shortfalls outcome = outcome_of(result);
    if (outcome.pending > 0) watch.warn(fmt::format("the run stopped with {} point(s) unfinished", outcome.pending));
    if (outcome.missed > 0) watch.warn(fmt::format("{} expectation(s) were missed", outcome.missed));
    return result;
  };
  return Found(attended(std::move(work), infinity, settings, progress));
}

Found analyze(const py::dict& settings, bool choose, py::handle progress) {
  const Value given = to_value(settings);
  const auto section = [&](const char* key) { return *given.find(key); };
  auto work = [request = AnalyzeRequest{section("title").text,
                                        section("model"),
                                        {},
                                        section("prepare"),
                                        section("sliding"),
                                        section("dfa"),
                                        choose}](Watch& watch) {
    const Catalogue catalogue = standard_catalogue();
    return run_experiment_value(choose_experiment(request, catalogue), watched({}, watch), catalogue);
  };
  return Found(attended(std::move(work), infinity, settings, progress));
}

Found open_result(const std::string& path) {
  const auto work = [path](Watch& watch) {
    return current_result(path, standard_catalogue(), [&](const std::string& message) { watch.warn(message); });
  };
  return Found(attended(work, infinity, Py_None, Py_False));
}

/// The page, and its figures by name.
py::tuple draw(const std::vector<std::pair<std::string, Found*>>& results, const std::string& output,
               const std::vector<std::string>& inputs) {
  auto named = mapped(results, [](const auto& one) { return report::Source{one.first, one.second->result()}; });
  auto work = [sources = std::move(named), target = Destination{output, text_kind("page", report::page_signature),
                                                                inputs, true}](Watch& /*watch*/) {
    if (!target.path.empty()) check_output(target);
    report::Report page = report::make_report(sources);
    if (!target.path.empty()) write_output(target, page.html);
    return page;
  };
  const report::Report page = attended(std::move(work), infinity, Py_None, Py_False);
  py::dict figures;
  for (const report::Picture& picture : page.pictures) figures[to_str(picture.name)] = to_str(picture.svg);
  return py::make_tuple(to_str(page.html), figures);
}

void define(py::module_& module) {
  renew_catalogue();
  module.attr("version") = version;
  py::register_local_exception_translator(
      [](std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
        try {
          if (thrown) std::rethrow_exception(thrown);
        } catch (const InputError& error) {
          PyErr_SetObject(PyExc_ValueError, to_str(error.what()).ptr());
        }
      });
  py::class_<Found>(module, "Found")
      .def(py::init([](const py::tuple& parts) { return Found(result_from(parts)); }))
      .def("get", &Found::get)
      .def("parts", [](Found& found) { return parts_of(found.result()); })
      .def("summary", [](Found& found) { return to_str(summary_of(found.result())); })
      .def("leader", [](Found& found) { return leading_analysis(found.result()); });
  module.def("names", [] { return names_in(standard_catalogue()); });
  module.def("describe", [](const std::string& name) { return describe_entry(*shared_catalogue, name); });
  module.def("analyse", analyse).def("analyse_each", analyse_each).def("simulate", simulate);
  module.def("run", run).def("analyze", analyze).def("open", open_result).def("draw", draw);
  // Another thread of the parent may have been filling the cache.
  module.def("after_fork", [] {
    renew_catalogue();
    forget_abandoned_work();
  });
}

}  // namespace
}  // namespace longtau::python

PYBIND11_MODULE(_core, module) { longtau::python::define(module); }

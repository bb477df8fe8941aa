// The catalogue as Python's own objects, from which signatures, docstrings and stubs are made.
#include <pybind11/stl.h>

#include "core/lists.hpp"
#include "engine/descriptions.hpp"
#include "experiment/tables.hpp"
#include "python/convert.hpp"

namespace longtau::python {
namespace {

namespace py = pybind11;

/// A name in `longtau._signatures.TYPES`, and the default.
struct TypeAndDefault {
  using Pair = std::pair<const char*, py::object>;

  Pair operator()(const double* number) const { return {"number", py::float_(*number)}; }
  Pair operator()(const std::int64_t* number) const { return {"number", py::int_(*number)}; }
  Pair operator()(const bool* flag) const { return {"flag", py::bool_(*flag)}; }
  Pair operator()(const std::string* text) const {
    return {"text", text->empty() ? py::object(py::none()) : py::str(*text)};
  }
  Pair operator()(const Interval* ends) const { return {"numbers", py::make_tuple(ends->from, ends->to)}; }
  Pair operator()(const Numbers* list) const {
    return {"numbers", list->empty() ? py::object(py::none()) : py::tuple(py::cast(*list))};
  }
  Pair operator()(const Table* table) const {
    return {"numbers", table->list.empty() ? (*this)(&table->formula).second : (*this)(&table->list).second};
  }
  Pair operator()(const Array* /*array*/) const { return {"array", py::none()}; }
  Pair operator()(const std::shared_ptr<FieldGroup>& /*group*/) const { return {"group", py::none()}; }
  template <class T>
  Pair operator()(const std::optional<T>* given) const {
    const T value = given->value_or(T());
    const Pair pair = (*this)(&value);
    return {pair.first, *given ? pair.second : py::none()};
  }
};

}  // namespace

py::dict names_in(const Catalogue& catalogue) {
  return py::dict(py::arg("models") = mapped(catalogue.models, &ModelEntry::name),
                  py::arg("steps") = mapped(catalogue.steps, &StepEntry::name),
                  py::arg("analyses") = mapped(catalogue.analyses, &AnalysisEntry::name));
}

py::tuple describe_entry(const Catalogue& catalogue, const std::string& name) {
  Catalogue one = catalogue;
  std::erase_if(one.models, [&](const ModelEntry& entry) { return entry.name != name; });
  std::erase_if(one.analyses, [&](const AnalysisEntry& entry) { return entry.name != name; });
  const Described entry = (one.models.empty() ? describe_analyses(one, true) : describe_models(one)).at(0);
  py::list parameters;
  for (const Field& field : entry.fields) {
    const auto [type, value] = std::visit(TypeAndDefault(), field.target);
    parameters.append(py::make_tuple(field.name, type, value, field.is_required));
  }
  return py::make_tuple(entry.summary, parameters, aligned(parameter_rows(entry.fields)),
                        aligned(output_rows(entry.outputs)));
}

}  // namespace longtau::python

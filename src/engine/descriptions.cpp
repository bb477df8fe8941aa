#include "engine/descriptions.hpp"

#include <fmt/format.h>

#include "core/bind.hpp"
#include "engine/point.hpp"

namespace longtau {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// What an entry declares with its default parameters; nothing if it cannot do without others.
template <class Form, class... Input>
std::vector<Output> default_outputs(const Form& form, const Input&... input) {
  try {
    if (form.resolve) form.resolve();
    return form.build(input..., Cache())->outputs().list;
  } catch (const std::runtime_error&) {
    return {};
  }
}

template <class Item>
std::vector<Described> describe(const std::vector<Item>& entries, bool with_common) {
  std::vector<Described> list;
  for (const Item& entry : entries) {
    const auto held = std::make_shared<std::pair<typename Item::Form, CommonAnalysisParams>>();
    held->first = entry.blank();
    if (with_common) held->second.describe(held->first.fields);
    list.push_back({entry.name, entry.summary, held->first.fields, held});
  }
  return list;
}

void add_rows(const Field& field, const std::string& prefix, Rows& rows) {
  const std::string value = field.is_required ? "required" : value_of(field);
  rows.push_back({prefix + field.name, value.empty() ? "-" : value, expectation_of(field), field.help});
  const auto* group = std::get_if<std::shared_ptr<FieldGroup>>(&field.target);
  if (group == nullptr) return;
  for (const Field& item : (*group)->blank()) {
    if (!item.name.empty()) add_rows(item, prefix + field.name + ((*group)->named ? ".NAME." : ".N."), rows);
  }
}

}  // namespace

std::vector<Described> describe_models(const Catalogue& catalogue) {
  std::vector<Described> list = describe(catalogue.models, false);
  for (std::size_t i = 0; i < list.size(); ++i) list[i].outputs = default_outputs(catalogue.models[i].blank());
  return list;
}

std::vector<Described> describe_steps(const Catalogue& catalogue) { return describe(catalogue.steps, false); }

std::vector<Described> describe_analyses(const Catalogue& catalogue, bool with_common) {
  std::vector<Described> list = describe(catalogue.analyses, with_common);
  const Channel typical{.kind = Kind::walk, .length = 1 << 16, .label = "value", .twin = "second"};
  for (std::size_t i = 0; i < list.size(); ++i)
    list[i].outputs = default_outputs(catalogue.analyses[i].blank(), typical);
  return list;
}

Described describe_common() {
  const auto params = std::make_shared<CommonAnalysisParams>();
  return {.fields = fields_of(*params), .defaults = params};
}

Rows parameter_rows(const Fields& fields) {
  Rows rows{{"parameter", "default", "takes", "meaning"}};
  for (const Field& field : fields) add_rows(field, "", rows);
  return rows;
}

Rows output_rows(const std::vector<Output>& outputs) {
  Rows rows{{"output", "is", "unit", "meaning"}};
  for (const Output& output : outputs) {
    const std::string form = output.word            ? "word"
                             : output.is_abscissa() ? "abscissa"
                             : output.dims.empty()  ? "number"
                                                    : fmt::format("curve over {}", fmt::join(output.dims, ", "));
    const char* role = output.role == Output::Role::detail      ? ", detail"
                       : output.role == Output::Role::reference ? ", reference"
                                                                : "";
    const std::string unit = unit_text(output.unit, "value", "time");
    rows.push_back({output.name, form + role, unit.empty() ? "-" : unit,
                    output.label + (output.condition.empty() ? "" : "; " + output.condition)});
  }
  return rows;
}

}  // namespace longtau

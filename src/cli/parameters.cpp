#include "cli/parameters.hpp"

#include "core/bind.hpp"
#include "engine/point.hpp"

namespace longtau::cli {
namespace {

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

}  // namespace

std::vector<Described> describe_models(const Catalogue& catalogue) { return describe(catalogue.models, false); }

std::vector<Described> describe_analyses(const Catalogue& catalogue, bool with_common) {
  return describe(catalogue.analyses, with_common);
}

Described describe_common() {
  const auto params = std::make_shared<CommonAnalysisParams>();
  Described common{.defaults = params};
  params->describe(common.fields);
  return common;
}

std::vector<std::vector<std::string>> parameter_rows(const Fields& fields) {
  std::vector<std::vector<std::string>> rows{{"parameter", "default", "takes", "meaning"}};
  for (const Field& field : fields) {
    const std::string value = field.is_required ? "required" : value_of(field);
    rows.push_back({field.name, value.empty() ? "-" : value, expectation_of(field), field.help});
  }
  return rows;
}

}  // namespace longtau::cli

// Finds the misspelt names in the `report:` section before hours are spent on the run.
#include <fmt/core.h>

#include <algorithm>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "experiment/expectations.hpp"
#include "experiment/names.hpp"
#include "experiment/report_section.hpp"

namespace longtau {
namespace {

/// The datasets that the first and the last point declare.
class Datasets {
 public:
  Datasets(const Experiment& experiment, const Catalogue& catalogue) : unseen_(experiment.analysis_names()) {
    for (const Axis& axis : experiment.axes()) labelled_.push_back(axis.name);
    for (const std::size_t index : {std::size_t{0}, experiment.size() - 1}) {
      const std::optional<Point> point = bind_if_sound(experiment.point(index), catalogue);
      if (!point) continue;
      for (const auto& [group, outputs] : outputs_of(*point)) {
        std::erase(unseen_, group);
        for (const Output& output : outputs) add(group + "_" + output.name, output);
      }
    }
  }

  /// Why `name` cannot be drawn, or be given a label; empty if nothing is known against it.
  std::string fault(const std::string& name, bool to_be_drawn) const {
    const std::vector<std::string>& known = to_be_drawn ? drawn_ : labelled_;
    const auto owns = [&](const std::string& group) { return name.starts_with(group + "_"); };
    if (drawn_.empty() || std::ranges::count(known, name) > 0 || std::ranges::any_of(unseen_, owns)) return {};
    return (to_be_drawn ? "is not a curve or a scalar of the result"
                        : "is neither an axis nor a dataset of the result") +
           suggestion(name, known);
  }

 private:
  void add(const std::string& name, const Output& output) {
    if (std::ranges::count(labelled_, name) > 0) return;
    labelled_.push_back(name);
    if (!output.is_text() && !output.is_abscissa()) drawn_.push_back(name);
  }

  std::vector<std::string> unseen_;  ///< analyses that only other points make
  std::vector<std::string> drawn_, labelled_;
};

}  // namespace

void check_report_names(const Value* section, const Experiment& experiment, const Catalogue& catalogue,
                        Problems& problems) {
  if (section == nullptr || !is_map(*section)) return;
  std::vector<const Value*> maps{section};
  if (const Value* figures = section->find("figures")) {
    for (const Value& figure : figures->items) maps.push_back(&figure);
  }
  if (maps.size() == 1 && section->find("labels") == nullptr) return;
  const Datasets datasets(experiment, catalogue);
  const auto expectations = mapped(experiment.expectations().list(), &Expectation::name);

  const auto complain = [&](const Value& value, const std::string& name, const std::string& fault) {
    if (!fault.empty() && !name.empty())
      problems.push_back({value.where, fmt::format("'{}' in report {}", name, fault)});
  };
  for (const Value* map : maps) {
    for (const Value& item : map->items) {
      for (const Value& entry : is_map(item) ? item.items : as_list(item)) {
        const auto is_key = [&](const Axis& axis) { return axis.key == entry.key; };
        if (item.key == "labels" && std::ranges::none_of(experiment.axes(), is_key))
          complain(entry, entry.key, datasets.fault(Plotted{entry.key}.dataset(), false));
        if (item.key == "of") complain(entry, entry.text, datasets.fault(Plotted{entry.text}.dataset(), true));
        // Without any, they have been taken out by --set.
        if (item.key == "expect" && !expectations.empty() && std::ranges::count(expectations, entry.text) == 0)
          complain(entry, entry.text, "is not an expectation" + suggestion(entry.text, expectations));
      }
    }
  }
}

}  // namespace longtau

#include "report/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/lists.hpp"
#include "report/text.hpp"

namespace longtau::report {
namespace {

constexpr std::size_t most_panels = 6;
constexpr std::size_t most_chosen_panels = 16;
/// Of a value in a legend or a title, in characters.
constexpr std::size_t longest_value = 56;

bool contains(const Axes& axes, const Variable* axis) { return std::ranges::count(axes, axis) > 0; }

}  // namespace

Scene::Scene(const Document& shown, const NamedFigure& choice, std::vector<const Document*> lone_series,
             std::set<std::string>& left_out)
    : document(shown), result(shown.result), overlays(std::move(lone_series)), omissions(left_out), choice_(choice) {
  for (const std::string& name : result.axes) {
    const Variable& axis = result[name];
    std::vector<std::size_t>& indices = values_[&axis];
    indices = choice.when.contains(name) ? choice.when.at(name) : indices_below(axis.size());
    const auto value = [&](std::size_t i) { return axis.number(i); };
    if (!axis.is_text() && !std::ranges::is_sorted(indices, {}, value)) std::ranges::sort(indices, {}, value);
  }
  choose_axes();
}

void Scene::choose_axes() {
  const auto named = [&](const std::vector<std::string>& names) {
    return mapped(names, [&](const std::string& name) { return &result[name]; });
  };
  const Axes panels = named(choice_.axes.panels), lines = named(choice_.axes.lines);
  // Numbers before names, then the longest, then the last.
  const auto best_except = [&](const Axes& taken) {
    const auto merit = [&](const Variable* axis) {
      return std::pair(!axis->is_text() && values_of(*axis).size() > 2, values_of(*axis).size());
    };
    Axes best;
    for (const Variable* axis : named(result.axes)) {
      const bool free = values_of(*axis).size() > 1 && !contains(taken, axis) && !contains(panels, axis);
      if (free && (best.empty() || merit(axis) >= merit(best.front()))) best = {axis};
    }
    return best;
  };
  for (const Axes& candidates : {named(choice_.axes.x), best_except(lines), lines, panels}) {
    if (x == nullptr && !candidates.empty()) x = candidates.front();
  }
  scalar_lines = curve_lines = lines;
  std::erase(scalar_lines, x);
  if (scalar_lines.empty()) scalar_lines = best_except({x});
  if (lines.empty() && x != nullptr && !contains(panels, x)) curve_lines = {x};
}

std::size_t Scene::stride_of(const Variable& axis) const {
  std::size_t stride = 1;
  for (auto later = result.axes.rbegin(); *later != axis.name; ++later) stride *= result[*later].size();
  return stride;
}

bool Scene::shows(std::size_t point) const {
  return std::ranges::all_of(choice_.when, [&](const auto& entry) {
    const Variable& axis = result[entry.first];
    return std::ranges::binary_search(entry.second, point / stride_of(axis) % axis.size());
  });
}

std::vector<std::size_t> Scene::some_values_of(const Variable& axis, std::size_t most) const {
  const std::vector<std::size_t>& all = values_of(axis);
  std::vector<std::size_t> some = spread(all.size(), most);
  for (std::size_t& index : some) index = all[index];
  if (some.size() < all.size())
    omissions.insert(fmt::format("Some figures show {} of the {} values of {}.", most, all.size(), axis.name));
  return some;
}

std::vector<Slice> Scene::combinations(const Axes& axes, std::size_t most, bool name_every_axis) const {
  auto counts = mapped(axes, [&](const Variable* axis) { return std::min(values_of(*axis).size(), most); });
  // The longest axis gives way first, so that each varies if it can.
  while (std::accumulate(counts.begin(), counts.end(), std::size_t{1}, std::multiplies()) > most)
    --*std::ranges::max_element(counts);

  std::vector<Slice> slices(1);
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const std::vector<std::size_t> indices = some_values_of(*axes[a], counts[a]);
    const std::vector<std::string> values = shortened(ticks(*axes[a], indices), longest_value);
    // In a legend a name or a date stands for itself; a number needs its axis.
    const bool plain = axes[a]->is_text() || scale(*axes[a]).calendar;
    const std::string lead = plain && !name_every_axis ? "" : label(*axes[a]);
    std::vector<Slice> finer;
    for (const Slice& slice : slices) {
      for (std::size_t i = 0; i < indices.size(); ++i) {
        finer.push_back({joined({slice.label, joined({lead, values[i]}, " = ")}, ", "),
                         slice.offset + indices[i] * stride_of(*axes[a])});
      }
    }
    slices = std::move(finer);
  }
  return slices;
}

std::vector<Slice> Scene::lines_along(const Axes& axes) const { return combinations(axes, most_lines, false); }

std::vector<Slice> Scene::panels_without(const Axes& axes) const {
  Axes rest;
  std::size_t most = most_panels;
  for (const std::string& name : result.axes) {
    if (contains(axes, &result[name])) continue;
    rest.push_back(&result[name]);
    if (std::ranges::count(choice_.axes.panels, name) > 0) most = most_chosen_panels;
  }
  return combinations(rest, most, true);
}

std::string Scene::label(const Variable& variable) const {
  if (choice_.labels.contains(variable.name)) return choice_.labels.at(variable.name);
  return variable.attribute("long_name").empty() ? variable.name : variable.attribute("long_name");
}

std::string Scene::negated_label(const Variable& variable) const {
  const auto own = choice_.labels.find("-" + variable.name);
  return own != choice_.labels.end() ? own->second : "minus " + label(variable);
}

Scale Scene::scale(const Variable& variable) const {
  Scale made{label(variable), variable.attribute("logarithmic") == "true"};
  made.calendar = Calendar::from_units(variable.attribute("units"));
  const std::string unit = " (" + variable.attribute("unit") + ")";
  if (!made.calendar && !variable.attribute("unit").empty() && !made.label.ends_with(unit)) made.label += unit;
  return made;
}

}  // namespace longtau::report

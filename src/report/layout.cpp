#include "report/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace longtau::report {
namespace {

constexpr std::size_t most_panels = 6;
constexpr std::size_t most_chosen_panels = 16;

std::size_t stride_of(const Result& result, const std::string& axis) {
  std::size_t stride = 1;
  for (auto later = result.axes.rbegin(); *later != axis; ++later) stride *= result[*later].size();
  return stride;
}

bool has_values(const Layer& layer) {
  return std::ranges::any_of(layer.y.empty() ? layer.high : layer.y, [](double y) { return std::isfinite(y); });
}

}  // namespace

Layout::Layout(const Result& result) {
  const auto named = [&](const char* job) { return result.find(result.attribute(job)); };
  const Variable* panels = named("report_panels");
  const Variable* lines = named("report_lines");
  // Numbers before names, then the longest, then the last.
  const auto best_except = [&](const Variable* taken) {
    const Variable* best = nullptr;
    const auto merit = [](const Variable& axis) { return std::pair(!axis.is_text() && axis.size() > 2, axis.size()); };
    for (const std::string& name : result.axes) {
      const Variable& axis = result[name];
      if (axis.size() > 1 && &axis != taken && &axis != panels && (!best || merit(axis) >= merit(*best))) best = &axis;
    }
    return best;
  };
  for (const Variable* candidate : {named("report_x"), best_except(lines), lines, panels}) {
    if (x == nullptr) x = candidate;
  }
  scalar_lines = lines != nullptr && lines != x ? lines : best_except(x);
  curve_lines = lines != nullptr ? lines : x != panels ? x : nullptr;
}

std::vector<Stop> stops_along(Scene& scene, const Variable* axis, std::size_t most) {
  if (axis == nullptr) return {Stop{}};
  const std::size_t stride = stride_of(scene.source.result, axis->name);
  std::vector<Stop> stops;
  for (const std::size_t i : spread(axis->size(), most)) stops.push_back({tick(*axis, i), i * stride});
  if (stops.size() < axis->size()) {
    scene.omissions.insert(fmt::format("Some figures show {} of the {} values of {}.", most, axis->size(), axis->name));
  }
  return stops;
}

std::vector<Stop> panels_without(Scene& scene, const Variable* first, const Variable* second) {
  const Result& result = scene.source.result;
  std::vector<std::pair<const Variable*, std::size_t>> kept;
  std::size_t most = most_panels;
  for (const std::string& name : result.axes) {
    const Variable* axis = &result[name];
    if (axis == first || axis == second) continue;
    kept.emplace_back(axis, axis->size());
    if (name == result.attribute("report_panels")) most = most_chosen_panels;
  }
  const auto total = [&] {
    std::size_t product = 1;
    for (const auto& [axis, count] : kept) product *= count;
    return product;
  };
  // The longest axis gives way first, so that each varies if it can.
  while (total() > most) --std::ranges::max_element(kept, {}, [](const auto& entry) { return entry.second; })->second;

  std::vector<Stop> panels(1);
  for (const auto& [axis, count] : kept) {
    std::vector<Stop> finer;
    for (const Stop& panel : panels) {
      for (const Stop& stop : stops_along(scene, axis, count)) {
        finer.push_back(
            {fmt::format("{}{}{} = {}", panel.label, panel.label.empty() ? "" : ", ", axis->name, stop.label),
             panel.offset + stop.offset});
      }
    }
    panels = std::move(finer);
  }
  return panels;
}

std::string tick(const Variable& coordinate, std::size_t index) {
  return coordinate.is_text() ? coordinate.text(index) : fmt::format("{:.6g}", coordinate.number(index));
}

std::string legend_of(const Variable* axis, const std::string& value) {
  return axis == nullptr || axis->is_text() ? value : axis->name + " = " + value;
}

std::string label_of(const Variable& variable) {
  const std::string& label = variable.attribute("long_name");
  return label.empty() ? variable.name : label;
}

std::string analysis_title(const Variable& variable) {
  const std::string& type = variable.attribute("analysis_type");
  const std::string& channel = variable.attribute("channel");
  return type + (channel.empty() ? "" : " of " + channel);
}

std::size_t own_rank(const Result& result, const Variable& variable) {
  return variable.dims.size() - result.axes.size();
}

bool is_band_edge(const Result& result, const Variable& variable) {
  const std::string stem = variable.name.substr(0, variable.name.rfind('_'));
  const Variable* low = result.find(stem + "_low");
  const Variable* high = result.find(stem + "_high");
  return low != nullptr && high != nullptr && result.find(stem) != nullptr && (&variable == low || &variable == high);
}

const Variable* counterpart(const Source& guest, const Result& host, const Variable& variable) {
  const Variable* other = guest.result.find(variable.name);
  const bool same = other != nullptr && other->attribute("role") == variable.attribute("role") &&
                    other->attribute("analysis_type") == variable.attribute("analysis_type") &&
                    own_rank(guest.result, *other) == own_rank(host, variable);
  return same ? other : nullptr;
}

std::vector<double> gather(const Variable& variable, const std::vector<std::size_t>& indices) {
  std::vector<double> values(indices.size());
  std::ranges::transform(indices, values.begin(), [&](std::size_t i) { return variable.number(i); });
  return values;
}

Layer estimates(const Result& result, const Variable& variable, const std::vector<std::size_t>& indices) {
  Layer layer;
  layer.y = gather(variable, indices);
  const Variable* errors = result.find(variable.name + "_err");
  if (errors == nullptr || std::ranges::none_of(indices, [&](std::size_t i) { return errors->number(i) > 0; }))
    return layer;
  layer.low = layer.high = layer.y;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    layer.low[i] -= errors->number(indices[i]);
    layer.high[i] += errors->number(indices[i]);
  }
  return layer;
}

Layer band(const Result& result, const Variable& variable, const std::vector<std::size_t>& indices) {
  Layer layer{.style = Layer::Style::band};
  const Variable* low = result.find(variable.name + "_low");
  if (low == nullptr || !is_band_edge(result, *low) || low->shape != variable.shape) return layer;
  layer.low = gather(*low, indices);
  layer.high = gather(result[variable.name + "_high"], indices);
  return layer;
}

void add_references(Figure& figure, std::vector<Layer> layers, const std::string& legend) {
  std::erase_if(layers, [](const Layer& layer) { return !has_values(layer); });
  if (layers.empty()) return;
  const auto like_first = [&](const Layer& layer) {
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    return std::ranges::equal(layer.y, layers.front().y, same) && std::ranges::equal(layer.x, layers.front().x, same);
  };
  if (layers.size() > 1 && !layers.front().y.empty() && std::ranges::all_of(layers, like_first)) {
    layers.resize(1);
    layers.front().colour = black;
  }
  if (std::ranges::count(figure.layers, legend, &Layer::legend) == 0) {
    layers.push_back(
        {.style = layers.front().style, .legend = legend, .colour = black, .marker = layers.front().marker});
  }
  figure.layers.insert(figure.layers.end(), layers.begin(), layers.end());
}

}  // namespace longtau::report

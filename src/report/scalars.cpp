/// Scalars against the swept parameters, with what was expected of them.
#include <algorithm>
#include <cmath>
#include <functional>

#include "report/layout.hpp"

namespace longtau::report {
namespace {

using Style = Layer::Style;

constexpr std::size_t most_markers = 40;
constexpr std::size_t most_cells = 100;
constexpr std::size_t most_abscissae = 600;

/// Whether an axis was swept in even ratios rather than even steps.
bool is_geometric(const std::vector<double>& sorted) {
  if (sorted.size() < 3 || sorted.front() <= 0 || sorted.back() < 30 * sorted.front()) return false;
  const double middle = std::sqrt(sorted[(sorted.size() - 1) / 2] * sorted[sorted.size() / 2]);
  return middle < 0.2 * sorted.back();
}

/// The values of the axis that scalars are drawn against, from left to right.
struct Abscissa {
  Scale scale;
  std::vector<double> x;
  std::vector<std::size_t> offsets;

  Abscissa(Scene& scene, const Variable& axis) : scale{axis.name} {
    const std::size_t most = axis.is_text() ? most_markers : most_abscissae;
    const std::vector<Stop> stops = stops_along(scene, &axis, most);
    const std::vector<std::size_t> indices = spread(axis.size(), most);
    std::vector<std::pair<double, std::size_t>> places;
    for (std::size_t i = 0; i < stops.size(); ++i) {
      places.emplace_back(axis.is_text() ? double(i) : axis.number(indices[i]), stops[i].offset);
      if (axis.is_text()) scale.names.push_back(stops[i].label);
    }
    std::ranges::sort(places);
    for (const auto& [place, offset] : places) {
      x.push_back(place);
      offsets.push_back(offset);
    }
    scale.logarithmic = is_geometric(x);
  }

  std::vector<std::size_t> points(std::size_t base) const {
    std::vector<std::size_t> all = offsets;
    for (std::size_t& point : all) point += base;
    return all;
  }
};

Figure line_figure(Scene& scene, const Variable& variable, const Layout& layout, const Stop& panel) {
  const Result& result = scene.source.result;
  const Abscissa abscissa(scene, *layout.x);
  const bool named = !abscissa.scale.names.empty();
  const std::vector<Stop> lines = stops_along(scene, layout.scalar_lines, most_lines);
  Figure figure{.name = variable.name,
                .title = panel.label,
                .x = abscissa.scale,
                .y = {label_of(variable), variable.attribute("logarithmic") == "true"}};

  const auto for_each_line = [&](const std::function<Layer(const std::vector<std::size_t>&)>& make) {
    std::vector<Layer> layers;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      Layer& layer = layers.emplace_back(make(abscissa.points(panel.offset + lines[i].offset)));
      layer.colour = colour_of(i, lines.size(), lines.size() > 1 && !layout.scalar_lines->is_text());
      if (!layer.y.empty() || !layer.high.empty()) layer.x = abscissa.x;
      // Under a name there is room to set the lines' markers side by side.
      for (double& x : layer.x) x += named ? 0.6 * ((double(i) + 0.5) / double(lines.size()) - 0.5) : 0;
    }
    return layers;
  };

  figure.layers = for_each_line([&](const auto& points) { return estimates(result, variable, points); });
  for (std::size_t i = 0; i < lines.size(); ++i) {
    figure.layers[i].style = abscissa.x.size() > most_markers ? Style::line : Style::points;
    figure.layers[i].legend = legend_of(layout.scalar_lines, lines[i].label);
    figure.layers[i].marker = i;
  }
  add_references(figure, for_each_line([&](const auto& points) { return band(result, variable, points); }),
                 band_legend);

  std::vector<std::string> dashed, dotted;
  for (const Variable& expected : result.variables) {
    if (expected.attribute("role") != "expected" || expected.attribute("of") != variable.name) continue;
    // A value taken from another point, as in `other`, is in the figure already.
    if (expected.is_text() || expected.attribute("source") == "limits" ||
        expected.attribute("rule").find("value: other") != std::string::npos)
      continue;
    const bool smooth = !named && (expected.attribute("source") == "formula" || abscissa.x.size() > most_markers);
    std::vector<std::string>& marked = smooth ? dashed : dotted;
    if (std::ranges::count(marked, label_of(expected)) == 0) marked.push_back(label_of(expected));
    const auto expected_at = [&](const auto& points) {
      return Layer{.style = smooth ? Style::dashed : Style::open_points,
                   .marker = std::size_t(std::ranges::find(marked, label_of(expected)) - marked.begin()),
                   .y = gather(expected, points)};
    };
    add_references(figure, for_each_line(expected_at), label_of(expected));
  }

  for (const Source* guest : scene.guests) {
    const Variable* theirs = counterpart(*guest, result, variable);
    if (theirs == nullptr) continue;
    Layer layer = estimates(guest->result, *theirs, {0, 0});
    layer.x = {abscissa.x.front() - (named ? 0.5 : 0), abscissa.x.back() + (named ? 0.5 : 0)};
    layer.colour = guest == scene.guests.front() ? black : "#777777";
    layer.legend = guest->name;
    figure.layers.push_back(std::move(layer));
  }
  return figure;
}

Figure heat_map(Scene& scene, const Variable& variable, const Layout& layout, const Stop& panel) {
  const std::vector<Stop> columns = stops_along(scene, layout.x, most_cells);
  Figure figure{.name = variable.name,
                .title = panel.label,
                .x = {layout.x->name},
                .y = {layout.scalar_lines->name},
                .cells_label = label_of(variable)};
  for (const Stop& column : columns) figure.x.names.push_back(column.label);
  for (const Stop& row : stops_along(scene, layout.scalar_lines, most_cells)) {
    figure.y.names.push_back(row.label);
    for (const Stop& column : columns)
      figure.cells.push_back(variable.number(panel.offset + row.offset + column.offset));
  }
  return figure;
}

}  // namespace

std::vector<Figure> scalar_figures(Scene& scene, const Variable& variable) {
  const Layout layout(scene.source.result);
  if (layout.x == nullptr || variable.is_text()) return {};
  const Variable* second = layout.scalar_lines;
  const bool plane =
      second != nullptr && layout.x->size() > 1 &&
      (second->size() > most_lines || (second->size() > 2 && !second->is_text() && !layout.x->is_text()));
  std::vector<Figure> figures;
  for (const Stop& panel : panels_without(scene, layout.x, second)) {
    figures.push_back(line_figure(scene, variable, layout, panel));
    if (plane) figures.push_back(heat_map(scene, variable, layout, panel));
  }
  return figures;
}

}  // namespace longtau::report

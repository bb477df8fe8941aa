/// Scalars against the swept parameters, with what was expected of them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "report/bands.hpp"
#include "report/scene.hpp"

namespace longtau::report {
namespace {

using Style = Layer::Style;

/// More numbers than this are drawn as a line, and more names are put in the order of their values.
constexpr std::size_t most_markers = 40;
constexpr std::size_t most_ranks = 400;
constexpr std::size_t most_cells = 100;

/// Whether an axis was swept in even ratios rather than even steps.
bool is_geometric(const std::vector<double>& sorted) {
  if (sorted.size() < 3 || sorted.front() <= 0 || sorted.back() < 30 * sorted.front()) return false;
  const double middle = std::sqrt(sorted[(sorted.size() - 1) / 2] * sorted[sorted.size() / 2]);
  return middle < 0.2 * sorted.back();
}

/// Whether some numbers differ only beyond their sixth digit, as large seeds do. They then serve as names.
bool has_twins(const std::vector<double>& sorted) {
  const auto alike = [](double a, double b) { return b - a < 1e-6 * std::abs(b); };
  return sorted.size() <= most_markers && std::ranges::adjacent_find(sorted, alike) != sorted.end();
}

/// The points of one line from left to right, and their places.
struct Line {
  std::string label;
  std::string colour;
  std::vector<std::size_t> points;
  std::vector<double> x;
};

class ScalarFigure {
 public:
  ScalarFigure(const Scene& scene, const Variable& variable, const Slice& panel)
      : scene_(scene), variable_(variable), axis_(*scene.x), values_(scene.values_of(axis_)) {
    figure_ = {.datasets = {variable.name}, .panel = panel.label, .x = scene.scale(axis_), .y = scene.scale(variable)};
    const std::vector<double> numbers = gather(axis_, values_);
    named_ = axis_.is_text() || (!figure_.x.calendar && has_twins(numbers));
    many_ = values_.size() > most_markers;
    if (named_ && !many_) figure_.x.names = ticks(axis_, values_);
    if (named_ && many_) figure_.x.label += ", ranked by this value";
    figure_.x.logarithmic = !named_ && !figure_.x.calendar && is_geometric(numbers);

    const std::vector<Slice> slices = scene.lines_along(scene.scalar_lines);
    const bool ordered = scene.scalar_lines.size() == 1 && !scene.scalar_lines.front()->is_text();
    const std::size_t stride = scene.stride_of(axis_);
    // Under a name there is room to set the lines' markers side by side.
    room_ = many_ ? 0 : 0.6 / static_cast<double>(slices.size());
    for (const Slice& slice : slices) {
      const double shift = room_ * (static_cast<double>(lines_.size()) + 0.5) - 0.3;
      Line line{slice.label, colour_of(lines_.size(), slices.size(), ordered), values_, numbers};
      for (std::size_t& point : line.points) point = panel.offset + slice.offset + point * stride;
      if (named_) std::iota(line.x.begin(), line.x.end(), many_ ? 1 : shift);
      if (named_ && many_) rank(line);
      lines_.push_back(std::move(line));
    }
  }

  Figure make() {
    std::vector<Layer> bands;
    for (const Line& line : lines_) {
      Layer layer = placed(estimates(scene_.result, variable_, line.points), line);
      layer.style = many_ ? Style::line : Style::points;
      layer.legend = line.label;
      layer.marker = figure_.layers.size();
      figure_.layers.push_back(std::move(layer));
      add_band(placed(band(scene_.result, variable_, line.points), line), bands);
    }
    add_together(figure_, std::move(bands), band_legend);
    add_expectations();
    add_overlays();
    mark_singles();
    return std::move(figure_);
  }

 private:
  void rank(Line& line) {
    const auto value = [&](std::size_t point) { return variable_.number(point); };
    std::erase_if(line.points, [&](std::size_t point) { return std::isnan(value(point)); });
    std::ranges::sort(line.points, {}, value);
    const std::vector<std::size_t> all = std::move(line.points);
    const std::vector<std::size_t> ranks = spread(all.size(), most_ranks);
    line.points = mapped(ranks, [&](std::size_t i) { return all[i]; });
    line.x = mapped(ranks, [](std::size_t i) { return static_cast<double>(i + 1); });
    if (all.empty()) return;
    const auto name = [&](std::size_t point) { return axis_.text(point / scene_.stride_of(axis_) % axis_.size()); };
    figure_.notes.push_back(joined({line.label, fmt::format("{} has the least and {} the greatest of {}.",
                                                            name(all.front()), name(all.back()), all.size())},
                                   ": "));
  }

  Layer placed(Layer layer, const Line& line) const {
    layer.colour = line.colour;
    if (!layer.top().empty()) layer.x = line.x;
    if (thin(layer, most_vertices / std::min<std::size_t>(lines_.size(), 4), figure_.x))
      scene_.omissions.insert(
          fmt::format("All values of {} are drawn, by the extremes of each short stretch.", axis_.name));
    return layer;
  }

  /// Nothing lies between two names, so each has an interval of its own; so have numbers, while there are few.
  void add_band(Layer layer, std::vector<Layer>& bands) const {
    if (named_ || (!many_ && !std::ranges::all_of(layer.high, [](double y) { return std::isfinite(y); })) ||
        layer.x.size() == 1) {
      layer.style = Style::intervals;
      layer.width = named_ ? 0.8 * room_ : figure_.x.logarithmic ? 0 : (values_span() / 40);
    }
    bands.push_back(std::move(layer));
  }

  double values_span() const { return axis_.number(values_.back()) - axis_.number(values_.front()); }

  void add_expectations() {
    std::vector<std::string> dashed, listed;
    for (const Variable& expected : scene_.result.variables) {
      const bool own = expected.attribute("of") == variable_.name || expected.name + "_measured" == variable_.name;
      if (!has_role(expected, "expected") || !own) continue;
      // A value taken from another point is in the figure already.
      const std::string& source = expected.attribute("source");
      if (source != "formula" && source != "values") continue;
      const bool smooth = many_ || (!named_ && source == "formula");
      std::vector<Layer> layers;
      for (const Line& line : lines_) layers.push_back(placed({.y = gather(expected, line.points)}, line));
      if (std::ranges::none_of(layers, [&](const Layer& layer) { return figure_.can_show(layer); })) continue;
      std::vector<std::string>& labels = smooth ? dashed : listed;
      // Without a label of its own, it would pass for the measurement.
      const std::string label = scene_.label(expected) == variable_.name ? "expected" : scene_.label(expected);
      if (std::ranges::count(labels, label) == 0) labels.push_back(label);
      for (Layer& layer : layers) {
        layer.style = smooth ? Style::dashed : Style::open_points;
        layer.marker = std::ranges::find(labels, label) - labels.begin();
      }
      add_together(figure_, std::move(layers), label);
    }
  }

  void add_overlays() {
    const Extent span =
        figure_.x.names.empty() ? figure_.x_extent() : Extent{-0.5, static_cast<double>(values_.size()) - 0.5};
    for (std::size_t o = 0; o < scene_.overlays.size() && !span.empty(); ++o) {
      const Document& overlay = *scene_.overlays[o];
      const Variable* theirs = counterpart(overlay, scene_.result, variable_);
      if (theirs == nullptr) continue;
      Layer layer = estimates(overlay.result, *theirs, {0, 0});
      layer.x = {span.low, span.high};
      layer.colour = overlay_colour(o);
      layer.legend = overlay.name;
      figure_.layers.push_back(std::move(layer));
      figure_.notes.push_back(differences(overlay, scene_.document, variable_));
      overlaid_.push_back(theirs->number());
    }
  }

  /// Rings each band that a single series misses, at the height of that series: one of another file, or one of this
  /// line such as the data among their surrogates.
  void mark_singles() {
    Layer outside;
    std::size_t compared = 0;
    for (const Line& line : lines_) {
      const Layer edges = band(scene_.result, variable_, line.points);
      std::vector<double> singles = overlaid_;
      for (std::size_t i = 0; i < edges.high.size() && !many_; ++i) {
        if (!scene_.document.is_lone(line.points[i])) continue;
        singles.push_back(variable_.number(line.points[i]));
        figure_.layers.push_back({.style = Style::dashed,
                                  .colour = line.colour,
                                  .marker = 1,
                                  .x = {line.x.front(), line.x.back()},
                                  .y = {singles.back(), singles.back()}});
      }
      for (std::size_t i = 0; i < edges.high.size(); ++i) {
        for (const double y : singles.empty() ? std::vector{variable_.number(line.points[i])} : singles) {
          if (std::isnan(y + edges.low[i] + edges.high[i])) continue;
          ++compared;
          if (y >= edges.low[i] && y <= edges.high[i]) continue;
          outside.x.push_back(line.x[i]);
          outside.y.push_back(y);
        }
      }
    }
    mark_outside(figure_, std::move(outside), compared, "the band");
  }

  const Scene& scene_;
  const Variable &variable_, &axis_;
  const std::vector<std::size_t>& values_;
  bool named_ = false, many_ = false;
  double room_ = 0;  ///< for each line, under a name
  std::vector<Line> lines_;
  std::vector<double> overlaid_;
  Figure figure_;
};

Figure heat_map(const Scene& scene, const Variable& variable, const Slice& panel) {
  const Variable &across = *scene.x, &up = *scene.scalar_lines.front();
  const std::vector<std::size_t> columns = scene.some_values_of(across, most_cells);
  const std::vector<std::size_t> rows = scene.some_values_of(up, most_cells);
  Figure figure{.datasets = {variable.name},
                .variant = "map",
                .panel = panel.label,
                .x = {.label = scene.scale(across).label, .names = ticks(across, columns)},
                .y = {.label = scene.scale(up).label, .names = ticks(up, rows)},
                .cells_label = scene.scale(variable).label};
  const std::size_t row_stride = scene.stride_of(up), column_stride = scene.stride_of(across);
  for (const std::size_t row : rows) {
    for (const std::size_t column : columns)
      figure.cells.push_back(variable.number(panel.offset + row * row_stride + column * column_stride));
  }
  return figure;
}

}  // namespace

std::vector<Figure> scalar_figures(const Scene& scene, const Variable& variable) {
  if (scene.x == nullptr || scene.values_of(*scene.x).empty() || variable.is_text()) return {};
  const Variable* second = scene.scalar_lines.size() == 1 ? scene.scalar_lines.front() : nullptr;
  const std::size_t rows = second != nullptr ? scene.values_of(*second).size() : 0;
  const bool plane = scene.values_of(*scene.x).size() > 1 &&
                     (rows > most_lines || (rows > 2 && !second->is_text() && !scene.x->is_text()));
  Axes drawn = scene.scalar_lines;
  drawn.push_back(scene.x);
  std::vector<Figure> figures;
  for (const Slice& panel : scene.panels_without(drawn)) {
    figures.push_back(ScalarFigure(scene, variable, panel).make());
    if (plane) figures.push_back(heat_map(scene, variable, panel));
  }
  return figures;
}

}  // namespace longtau::report

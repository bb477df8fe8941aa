/// Curves against their abscissae, with their fits, true functions and bands.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "formula/formula.hpp"
#include "longtau/fields.hpp"
#include "report/layout.hpp"

namespace longtau::report {
namespace {

using Style = Layer::Style;

/// Vertices in a figure, about four to a pixel.
constexpr std::size_t most_vertices = 2400;
/// Longer curves are drawn as lines.
constexpr std::size_t most_markers = 130;

/// A quantity of one or two dimensions: rows along its last, at each point.
class Curve {
 public:
  Curve(const Result& result, const Variable& variable) : result_(result), variable_(variable) {
    std::istringstream names(variable.attribute("abscissae"));
    for (std::string name; names >> name;) abscissae_.push_back(&result[name]);
  }

  const Variable& variable() const { return variable_; }
  const Variable& abscissa() const { return *abscissae_.at(own_rank(result_, variable_) - 1); }
  /// What tells the rows apart; null if there is only one.
  const Variable* row_abscissa() const { return abscissae_.size() == 2 ? abscissae_.front() : nullptr; }
  std::size_t rows() const { return row_abscissa() != nullptr ? row_abscissa()->shape.back() : 1; }
  std::string row_label(std::size_t point, std::size_t row) const {
    return row_abscissa()->attribute("quantity") + " = " + tick(*row_abscissa(), start(*row_abscissa(), point) + row);
  }

  Layer estimates(std::size_t point, std::size_t row) const {
    return placed(report::estimates(result_, variable_, indices(point, row)), point);
  }
  Layer band(std::size_t point, std::size_t row) const {
    return placed(report::band(result_, variable_, indices(point, row)), point);
  }

 private:
  static std::size_t start(const Variable& abscissa, std::size_t point) {
    return abscissa.dims.size() == 1 ? 0 : point * abscissa.shape.back();
  }
  std::vector<std::size_t> indices(std::size_t point, std::size_t row) const {
    std::vector<std::size_t> all(variable_.shape.back());
    std::iota(all.begin(), all.end(), (point * rows() + row) * all.size());
    return all;
  }
  Layer placed(Layer layer, std::size_t point) const {
    layer.x.resize(std::max(layer.y.size(), layer.high.size()));
    for (std::size_t i = 0; i < layer.x.size(); ++i) layer.x[i] = abscissa().number(start(abscissa(), point) + i);
    return layer;
  }

  const Result& result_;
  const Variable& variable_;
  std::vector<const Variable*> abscissae_;
};

struct Line {
  std::string label;
  std::size_t point = 0;
  std::size_t row = 0;
  std::string colour;
};

/// The curves of this role that are drawn with `leader`.
std::vector<Curve> followers(const Result& result, const Variable& leader, std::string_view role) {
  std::vector<Curve> curves;
  for (const Variable& other : result.variables) {
    if (other.attribute("panel") == leader.name && other.attribute("role") == role &&
        other.dims.size() == leader.dims.size() && !is_band_edge(result, other)) {
      curves.emplace_back(result, other);
    }
  }
  return curves;
}

Layer styled(Layer layer, Style style, std::string colour, std::string legend = {}) {
  layer.style = style == Style::points && std::ranges::count_if(layer.y, [](double y) { return !std::isnan(y); }) >
                                              std::ptrdiff_t(most_markers)
                    ? Style::line
                    : style;
  layer.colour = std::move(colour);
  layer.legend = std::move(legend);
  return layer;
}

/// A true function is one line, though each point holds it only where that point has data: joins such pieces, and
/// leaves alone any that do not lie on one curve.
void join_pieces(std::vector<Layer>& layers) {
  std::vector<std::pair<double, double>> all;
  for (const Layer& layer : layers) {
    for (std::size_t i = 0; i < layer.x.size(); ++i) {
      if (std::isfinite(layer.x[i] + layer.y[i])) all.emplace_back(layer.x[i], layer.y[i]);
    }
  }
  if (layers.size() < 2 || all.empty()) return;
  std::ranges::sort(all);
  // Each piece must agree with the others' interpolation to within the width of a drawn line.
  const auto [lowest, highest] = std::ranges::minmax(all, {}, &std::pair<double, double>::second);
  for (std::size_t i = 1; i + 1 < all.size(); ++i) {
    const auto [x0, y0] = all[i - 1];
    const auto [x1, y1] = all[i + 1];
    const double between = x1 > x0 ? y0 + (y1 - y0) * (all[i].first - x0) / (x1 - x0) : y0;
    if (std::abs(all[i].second - between) > 0.004 * (highest.second - lowest.second)) return;
  }
  Layer joined{.style = Style::dashed, .colour = black};
  for (const auto& [x, y] : all) {
    joined.x.push_back(x);
    joined.y.push_back(y);
  }
  layers = {joined};
}

void add_guides(Figure& figure, const std::vector<Guide>& guides) {
  double low = infinity, high = -infinity;
  for (const Layer& layer : figure.layers) {
    for (const double x : layer.x) {
      if (figure.x.logarithmic && x <= 0) continue;
      low = std::fmin(low, x);
      high = std::fmax(high, x);
    }
  }
  constexpr int steps = 120;
  for (const Guide& guide : guides) {
    if (guide.dataset != figure.name) continue;
    const Formula formula(guide.formula, {"x"});
    Layer layer{.style = Style::line, .legend = guide.label, .colour = "#777777"};
    for (int i = 0; i <= steps; ++i) {
      const double share = double(i) / steps;
      layer.x.push_back(figure.x.logarithmic ? low * std::pow(high / low, share) : std::lerp(low, high, share));
      layer.y.push_back(formula(layer.x.back()));
    }
    figure.layers.push_back(std::move(layer));
  }
}

void add_guests(Figure& figure, const Scene& scene, const Curve& curve, const std::vector<Line>& lines,
                const std::string& colour) {
  for (std::size_t g = 0; g < scene.guests.size(); ++g) {
    const Source& guest = *scene.guests[g];
    const Variable* variable = counterpart(guest, scene.source.result, curve.variable());
    if (variable == nullptr) continue;
    const Curve theirs(guest.result, *variable);
    std::vector<Layer> layers;
    for (std::size_t row = 0; row < theirs.rows(); ++row) {
      Layer layer = styled(theirs.estimates(0, row), Style::points, colour);
      layer.marker = g + 1;
      if (theirs.row_abscissa() != nullptr) {
        const auto line = std::ranges::find(lines, theirs.row_label(0, row), &Line::label);
        if (line == lines.end()) continue;
        layer.colour = line->colour;
      }
      layers.push_back(std::move(layer));
    }
    const bool own_channel = variable->attribute("channel") != curve.variable().attribute("channel");
    add_references(figure, std::move(layers), guest.name + (own_channel ? ", " + variable->attribute("channel") : ""));
  }
}

/// The words that the curves' labels start with, as in "F(n) of rising windows", or else the curves' names.
std::string shared_label(const std::vector<Curve>& curves) {
  std::string start = label_of(curves.front().variable());
  std::vector<std::string> names;
  for (const Curve& curve : curves) {
    start.erase(std::ranges::mismatch(start, curve.variable().attribute("long_name")).in1, start.end());
    names.push_back(curve.variable().attribute("quantity"));
  }
  const std::size_t end = start.ends_with(" of ") ? start.size() - 4 : start.rfind(' ');
  return end != std::string::npos ? start.substr(0, end) : fmt::format("{}", fmt::join(names, ", "));
}

/// One figure of `curves`, of which there are several only if there is one line.
Figure figure_of(Scene& scene, const std::vector<Curve>& curves, const std::vector<Line>& lines) {
  const Result& result = scene.source.result;
  const Variable& leader = curves.front().variable();
  const auto scale = [](const Variable& v) { return Scale{label_of(v), v.attribute("logarithmic") == "true"}; };
  Figure figure{.name = leader.name, .x = scale(curves.front().abscissa()), .y = scale(leader)};
  const bool has_guests =
      std::ranges::any_of(scene.guests, [&](const Source* g) { return counterpart(*g, result, leader); });

  if (curves.size() > 1) figure.y.label = shared_label(curves);

  std::vector<Layer> bands;
  for (std::size_t c = 0; c < curves.size(); ++c) {
    for (const Line& line : lines) {
      const std::string colour = c == 0 ? line.colour : colour_of(c, curves.size(), false);
      const std::string legend = lines.size() > 1    ? line.label
                                 : curves.size() > 1 ? label_of(curves[c].variable())
                                 : has_guests        ? scene.source.name
                                                     : "";
      const Style style = lines.size() == 1 && !has_guests ? Style::points : Style::line;
      figure.layers.push_back(styled(curves[c].estimates(line.point, line.row), style, colour, legend));
      figure.layers.back().marker = c;
      bands.push_back(styled(curves[c].band(line.point, line.row), Style::band, colour));
    }
  }
  add_references(figure, std::move(bands), band_legend);
  for (const Curve& curve : curves) {
    for (const Curve& reference : followers(result, curve.variable(), "reference")) {
      std::vector<Layer> layers;
      // A fit lies on its data, where only black would show; a true function need not.
      const bool fit = reference.variable().name.ends_with("_fit");
      for (const Line& line : lines) {
        if (line.row >= reference.rows()) continue;
        layers.push_back(styled(reference.estimates(line.point, line.row), Style::dashed,
                                fit || lines.size() == 1 ? black : line.colour));
      }
      if (!fit && !figure.y.logarithmic) join_pieces(layers);
      add_references(figure, std::move(layers), label_of(reference.variable()));
    }
  }
  for (std::size_t c = 0; c < curves.size(); ++c) {
    add_guests(figure, scene, curves[c], lines, curves.size() > 1 ? colour_of(c, curves.size(), false) : black);
  }
  add_guides(figure, scene.guides);
  for (Layer& layer : figure.layers) {
    if (thin(layer, most_vertices / std::clamp<std::size_t>(lines.size(), 1, 4))) {
      scene.omissions.insert(fmt::format("{} is thinned to the extremes of each short stretch.", leader.name));
    }
  }
  return figure;
}

}  // namespace

std::vector<Figure> curve_figures(Scene& scene, const Variable& variable) {
  const Result& result = scene.source.result;
  if (own_rank(result, variable) > 2) {
    scene.omissions.insert(fmt::format("{} has too many dimensions to be drawn.", variable.name));
    return {};
  }
  std::vector<Curve> curves{Curve(result, variable)};
  const Variable* rows = curves.front().row_abscissa();
  const Variable* axis = rows != nullptr ? nullptr : Layout(result).curve_lines;
  // Colour tells either the lines or the curves apart, so with several lines each curve gets a figure of its own.
  if (rows == nullptr && axis == nullptr) {
    const Variable* leader = result.find(variable.attribute("panel"));
    if (leader != nullptr && leader->attribute("role") == "result" && leader->attribute("panel").empty() &&
        leader->dims.size() == variable.dims.size())
      return {};
    for (const Curve& follower : followers(result, variable, "result")) curves.push_back(follower);
  }

  std::vector<Figure> figures;
  for (const Stop& panel : panels_without(scene, axis, nullptr)) {
    std::vector<Line> lines;
    if (rows == nullptr) {
      for (const Stop& stop : stops_along(scene, axis, most_lines))
        lines.push_back({legend_of(axis, stop.label), panel.offset + stop.offset});
    } else {
      const std::size_t count = curves.front().rows();
      for (const std::size_t row : spread(count, most_lines)) {
        lines.push_back({curves.front().row_label(panel.offset, row), panel.offset, row});
      }
      if (lines.size() < count) {
        scene.omissions.insert(
            fmt::format("{} shows {} of the {} values of {}.", variable.name, lines.size(), count, rows->name));
      }
    }
    const bool ordered = axis == nullptr || !axis->is_text();
    for (std::size_t i = 0; i < lines.size(); ++i) lines[i].colour = colour_of(i, lines.size(), ordered);
    figures.push_back(figure_of(scene, curves, lines));
    figures.back().title = panel.label;
  }
  return figures;
}

}  // namespace longtau::report

#include "report/chapter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/text.hpp"
#include "formula/formula.hpp"
#include "longtau/error.hpp"

namespace longtau::report {
namespace {

/// Past this, a quantity keeps its first panel only.
constexpr std::size_t most_figures = 100;
constexpr std::size_t most_overlays = 4;

std::vector<Figure> figures_of(const Scene& scene, const Variable& variable) {
  return own_rank(scene.result, variable) > 0 ? curve_figures(scene, variable) : scalar_figures(scene, variable);
}

/// False if nothing of it would show. Panels of ratios and heat maps have other things on their axes.
bool draw_formula(Figure& figure, const std::string& label, const Formula& formula) {
  const Extent x = figure.x_extent();
  if (!figure.variant.empty() || !figure.x.names.empty() || x.empty()) return false;
  const auto earlier = std::ranges::count_if(
      figure.layers, [](const Layer& other) { return other.style == Layer::Style::dashed && other.colour == grey; });
  Layer layer{.style = Layer::Style::dashed, .legend = label, .colour = grey, .marker = std::size_t(earlier) + 2};
  constexpr int steps = 200;
  for (int i = 0; i <= steps; ++i) {
    const double share = static_cast<double>(i) / steps;
    layer.x.push_back(figure.x.logarithmic ? x.low * std::pow(x.high / x.low, share) : std::lerp(x.low, x.high, share));
    layer.y.push_back(formula(layer.x.back()));
  }
  figure.layers.push_back(std::move(layer));
  return figure.can_show(figure.layers.back());
}

void negate(Figure& figure, const std::string& label) {
  const auto flip = [](std::vector<double>& values) { std::ranges::transform(values, values.begin(), std::negate()); };
  for (Layer& layer : figure.layers) {
    for (auto* column : {&layer.y, &layer.low, &layer.high}) flip(*column);
    std::swap(layer.low, layer.high);
  }
  flip(figure.cells);
  (figure.cells.empty() ? figure.y.label : figure.cells_label) = label;
  figure.y.logarithmic = false;
}

FigureGroup named_group(const Scene& scene, const NamedFigure& named) {
  FigureGroup group{named.name, &named};
  for (const Plotted& plotted : named.of) {
    const Variable* variable = scene.result.find(plotted.dataset());
    if (variable == nullptr || variable->is_coordinate()) continue;
    for (Figure& figure : figures_of(scene, *variable)) {
      if (plotted.negated()) negate(figure, scene.negated_label(*variable));
      group.figures.push_back(std::move(figure));
    }
  }
  for (const auto& [label, text] : named.draw) {
    const Formula formula(text, {"x"});
    bool shown = false;
    for (Figure& figure : group.figures) shown = draw_formula(figure, label, formula) || shown;
    if (!shown) scene.omissions.insert(fmt::format("{} has no value that {} can show.", text, named.name));
  }
  return group;
}

/// An expected value of a formula in several scalars, which no other figure shows.
FigureGroup formula_group(const Scene& scene, const Variable& expected) {
  FigureGroup group{scene.label(expected)};
  const std::string& source = expected.attribute("source");
  if ((source != "formula" && source != "values") || scene.result.find(expected.attribute("of")) != nullptr)
    return group;
  group.figures = scalar_figures(scene, scene.result[expected.name + "_measured"]);
  for (Figure& figure : group.figures) {
    (figure.cells.empty() ? figure.y.label : figure.cells_label) = expected.attribute("of");
    for (Layer& layer : figure.layers) {
      if (layer.legend == group.title) layer.legend = "expected";
    }
  }
  return group;
}

/// The main curve, which is the first to have an exponent; those exponents; the other curves; the other scalars.
std::vector<const Variable*> in_order(const Scene& scene, const std::string& analysis) {
  std::vector<const Variable*> quantities = quantities_of(scene.result, analysis, "result");
  std::erase_if(quantities, [&](const Variable* variable) { return is_follower(scene, *variable); });
  std::ranges::stable_sort(quantities, {}, [&](const Variable* variable) {
    if (own_rank(scene.result, *variable) == 0) return variable->attribute("panel").empty() ? 3 : 1;
    return drawn_with(scene.result, *variable, "result", 0).empty() ? 2 : 0;
  });
  return quantities;
}

}  // namespace

Chapter::Chapter(const Document& shown, const std::vector<Document>& documents) : document(shown) {
  const auto is_lone = [](const Document& one) { return one.result.size() == 1 && one.is_lone(0); };
  for (const Document& other : documents) {
    if (is_lone(other) && (!is_lone(document) || &other > &document)) overlays.push_back(&other);
  }
  if (overlays.size() > most_overlays) {
    overlays.resize(most_overlays);
    omissions.insert(fmt::format("Only {} other files are drawn over this one.", most_overlays));
  }
  for (const NamedFigure& named : document.section.figures) groups.push_back(named_group(scene(named), named));

  const Scene whole = scene(document.section.others);
  std::size_t count = 0;
  for (const Variable& variable : document.result.variables) {
    if (has_role(variable, "expected") && count < most_figures / 2)
      count += groups.emplace_back(formula_group(whole, variable)).figures.size();
  }
  for (const std::string& analysis : groups_of(document.result)) {
    FigureGroup& group = groups.emplace_back(FigureGroup{group_title(document.result, analysis)});
    for (const Variable* variable : in_order(whole, analysis)) {
      std::vector<Figure> panels = figures_of(whole, *variable);
      if (count >= most_figures && panels.size() > 1) {
        panels.resize(1);
        omissions.insert(fmt::format("From figure {} on, each quantity has its first panel only.", most_figures + 1));
      }
      count += panels.size();
      std::ranges::move(panels, std::back_inserter(group.figures));
    }
  }
  for (FigureGroup& group : groups) {
    for (Figure& figure : group.figures) {
      figure.source = joined({document.title(), document.section.note}, ". ");
      figure.title = group.title;
    }
  }
}

void add_guide(std::vector<Chapter>& chapters, const Guide& guide) {
  std::vector<Figure*> targets;
  std::set<std::string> known;
  for (Chapter& chapter : chapters) {
    for (FigureGroup& group : chapter.groups) {
      for (Figure& figure : group.figures) {
        known.insert(figure.datasets.begin(), figure.datasets.end());
        if (std::ranges::count(figure.datasets, guide.dataset) > 0) targets.push_back(&figure);
      }
    }
  }
  if (targets.empty()) {
    throw InputError(fmt::format("there is no figure of '{}' to draw on{}", guide.dataset,
                                 suggestion(guide.dataset, {known.begin(), known.end()})));
  }
  bool shown = false;
  try {
    const Formula formula(guide.formula, {"x"});
    for (Figure* figure : targets) shown = draw_formula(*figure, guide.label, formula) || shown;
  } catch (const FormulaError& error) {
    throw InputError(fmt::format("cannot draw '{}': {}", guide.formula, error.what()));
  }
  if (shown) return;
  const Figure& first = *targets.front();
  const Extent x = first.x_extent();
  const std::string cause = !first.x.names.empty() ? "that is drawn against names, not numbers"
                            : x.empty()            ? "that has no values"
                                                   : fmt::format("it has no {} value for x from {:.4g} to {:.4g}",
                                                      first.y.logarithmic ? "positive" : "finite", x.low, x.high);
  throw InputError(fmt::format("cannot draw '{}' with {}: {}", guide.formula, guide.dataset, cause));
}

}  // namespace longtau::report

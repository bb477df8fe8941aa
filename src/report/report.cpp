#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "formula/formula.hpp"
#include "longtau/error.hpp"
#include "report/layout.hpp"
#include "report/tables.hpp"

namespace longtau::report {
namespace {

/// For each source. Past this, a quantity keeps its first panel only.
constexpr std::size_t most_figures = 100;
constexpr std::size_t most_guests = 4;

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { font: 15px/1.45 Arial, Helvetica, sans-serif; margin: 1.5em auto; max-width: 1700px; padding: 0 1.5em; color: #111 }
h1 { font-size: 1.5em; overflow-wrap: anywhere }
h2 { font-size: 1.1em; margin: 1.3em 0 .3em }
section + section, nav + section { border-top: 2px solid #ccc; margin-top: 2em }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(400px, 100%), 1fr)); gap: 1.2em .6em }
figure { margin: 0; break-inside: avoid; content-visibility: auto; contain-intrinsic-size: auto 350px }
figcaption, .aside { color: #555; font-size: .85em }
figcaption { text-align: center }
summary { font-weight: bold; margin: .8em 0 .3em; cursor: pointer }
.table { overflow: auto; max-height: 85vh }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .9em }
th, td { text-align: left; padding: .15em .8em; border-bottom: 1px solid #ddd; white-space: nowrap }
th { position: sticky; top: 0; background: #eee }
pre { margin: 0; overflow-x: auto }
.bad { color: #a33b00; font-weight: bold }
@media print { button { display: none } .table { max-height: none } }
</style>
<script>
addEventListener("click", ({target}) => {
  if (!target.dataset.save) return;
  const text = new XMLSerializer().serializeToString(target.closest("figure").querySelector("svg"));
  const href = URL.createObjectURL(new Blob([text], {type: "image/svg+xml"}));
  Object.assign(document.createElement("a"), {href, download: target.dataset.save}).click();
});
</script>
)";

bool is_curve(const Result& result, const Variable& variable) {
  return variable.attribute("role") == "result" && own_rank(result, variable) > 0;
}

void check(const Guide& guide, const std::vector<Source>& sources) {
  std::vector<std::string> curves;
  for (const Source& source : sources) {
    for (const Variable& variable : source.result.variables) {
      if (is_curve(source.result, variable)) curves.push_back(variable.name);
    }
  }
  if (std::ranges::count(curves, guide.dataset) == 0) {
    throw InputError(
        fmt::format("there is no curve '{}' to draw on{}", guide.dataset, suggestion(guide.dataset, curves)));
  }
  try {
    static_cast<void>(Formula(guide.formula, {"x"}));
  } catch (const FormulaError& error) {
    throw InputError(fmt::format("cannot draw '{}': {}", guide.formula, error.what()));
  }
}

/// One series, such as a measured one, rather than an ensemble or a sweep.
bool is_lone(const Source& source) {
  return source.result.size() == 1 && source.result["model_replicas"].number() == 1;
}

/// Lone series are drawn over every ensemble, and over the lone series before them.
Scene scene_of(const Source& source, const std::vector<Source>& sources, const std::vector<Guide>& guides) {
  Scene scene{source, {}, guides, {}};
  for (const Source& other : sources) {
    if (!is_lone(other) || (is_lone(source) && &other <= &source)) continue;
    if (scene.guests.size() < most_guests) {
      scene.guests.push_back(&other);
    } else {
      scene.omissions.insert(fmt::format("Only {} other files are drawn over this one.", most_guests));
    }
  }
  return scene;
}

/// Adds the scene's figures, and the heading of each.
void add_figures(Scene& scene, std::vector<Figure>& figures, std::vector<std::string>& headings) {
  const Result& result = scene.source.result;
  const std::size_t limit = figures.size() + most_figures;
  for (const Variable& variable : result.variables) {
    if (variable.attribute("role") != "result" || is_band_edge(result, variable)) continue;
    std::vector<Figure> panels =
        is_curve(result, variable) ? curve_figures(scene, variable) : scalar_figures(scene, variable);
    if (figures.size() >= limit && panels.size() > 1) {
      panels.resize(1);
      scene.omissions.insert(
          fmt::format("From figure {} on, each quantity has its first panel only.", most_figures + 1));
    }
    for (Figure& panel : panels) {
      figures.push_back(std::move(panel));
      headings.push_back(analysis_title(variable));
    }
  }
}

std::string title_of(const Source& source) {
  return escape(source.result.attribute("title").empty() ? source.name : source.result.attribute("title"));
}

std::string add_picture(std::vector<Picture>& pictures, std::string stem, std::string svg) {
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  stem.resize(std::min<std::size_t>(stem.size(), 200));
  std::string name = stem + ".svg";
  for (int copy = 2; std::ranges::count(pictures, name, &Picture::name) > 0; ++copy)
    name = fmt::format("{}-{}.svg", stem, copy);
  pictures.push_back({name, std::move(svg)});
  return name;
}

}  // namespace

Report make_report(const std::vector<Source>& sources, const std::vector<Guide>& guides) {
  for (const Guide& guide : guides) check(guide, sources);
  std::vector<Scene> scenes;
  std::vector<Figure> figures;
  std::vector<std::string> headings;
  std::vector<std::size_t> ends;
  for (const Source& source : sources) {
    add_figures(scenes.emplace_back(scene_of(source, sources, guides)), figures, headings);
    ends.push_back(figures.size());
  }
  const std::vector<std::string> documents = draw(figures);

  Report report;
  std::string& html = report.html;
  html = fmt::format("{}<title>{}</title></head><body>\n", head, title_of(sources.at(0)));
  if (sources.size() > 1) {
    html += "<nav><ol>\n";
    for (std::size_t s = 0; s < sources.size(); ++s)
      html += fmt::format("<li><a href=\"#file{}\">{}</a></li>\n", s, title_of(sources[s]));
    html += "</ol></nav>\n";
  }
  for (std::size_t s = 0, f = 0; s < sources.size(); ++s) {
    const Source& source = sources[s];
    html += fmt::format("<section id=\"file{}\"><h1>{}</h1>\n{}", s, title_of(source), overview(source.result));
    html += fmt::format("<p class=\"aside\">Bars, and shades along lines, reach one standard error. {}</p>\n",
                        escape(fmt::format("{}", fmt::join(scenes[s].omissions, " "))));
    html += "<div class=\"figures\">\n";
    for (; f < ends[s]; ++f) {
      if (documents[f].empty()) continue;
      const std::string name = add_picture(report.pictures, source.name + "-" + figures[f].name, documents[f]);
      html += fmt::format(
          "<figure>{}<figcaption><b>{}</b> ({}) <button data-save=\"{}\">Save SVG</button></figcaption></figure>\n",
          documents[f], escape(figures[f].name), escape(headings[f]), name);
    }
    html += "</div>\n" + expectations_table(source.result) + scalars_table(scenes[s]) + provenance(source.result) +
            "</section>\n";
  }
  html += "</body></html>\n";
  return report;
}

}  // namespace longtau::report

#include "report/report.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>

#include "core/lists.hpp"
#include "report/draw.hpp"
#include "report/tables.hpp"
#include "report/text.hpp"

namespace longtau::report {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { font: 15px/1.45 Arial, Helvetica, sans-serif; margin: 1em auto; max-width: 1850px; padding: 0 1.5em; color: #111 }
h1 { font-size: 1.5em; margin: .5em 0 .2em }
h2 { font-size: 1.1em; margin: 1em 0 .3em; border-bottom: 1px solid #ccc }
h3 { font-size: 1em; margin: 0 0 .2em }
h1, h2, h3, p, dd, li { overflow-wrap: anywhere }
p, .notes { margin: .4em 0; max-width: 75em }
p:empty { display: none }
article + article, nav + article { border-top: 3px solid #888; margin-top: 2em }
.facts { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 0 1em; margin: .4em 0 .8em }
.facts dt, figcaption, .aside { color: #555; font-weight: normal }
.facts dd { margin: 0; white-space: pre-line }
.cards, .groups, .figures { display: flex; flex-wrap: wrap; gap: .6em 1em; align-items: flex-start }
.cards { align-items: stretch }
.card { background: #f4f6f8; padding: .5em .8em; flex: 1 1 auto; min-width: min(24em, 90%); overflow-x: auto }
.card td, .card th { border: 0; padding: 0 .9em 0 0; background: none; white-space: normal; max-width: 26em }
.card td + td { font-weight: bold }
.card p, .card ul { contain: inline-size; font-size: .85em; font-weight: normal; margin: .3em 0 0 }
.card ul, .notes { padding-left: 1.2em }
.card .aside { font-size: inherit }
.named { flex-basis: 100% }
.claims { flex: 1 1 620px; min-width: 0 }
figure { margin: 0; width: 420px; max-width: 100%; break-inside: avoid }
figure { content-visibility: auto; contain-intrinsic-size: auto 420px auto 350px }
figcaption, .aside { font-size: .85em }
figcaption { padding-left: .8em }
summary { font-weight: bold; margin: .6em 0 .2em; cursor: pointer }
.headline { font-size: 1.2em; font-weight: bold }
.claim { font-weight: bold }
.claim br + span { font-weight: normal; font-size: .9em }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .9em }
th, td { text-align: left; padding: .1em .6em; border-bottom: 1px solid #ddd; white-space: nowrap }
th { background: #eee }
pre { margin: 0; overflow-x: auto }
.bad { color: #a33b00; font-weight: bold }
.verdict { font-size: .85em; padding: 0 .4em; border-radius: .3em; background: #e6e6e6; white-space: nowrap }
.met { background: #cdeccf }
.missed, .caution { background: #ffd9c2 }
.caution { padding: .3em .6em; font-weight: bold }
@media print { button { display: none } }
</style>
<script>
addEventListener("click", ({target}) => {
  if (!target.dataset.save) return;
  const svg = target.closest("figure").querySelector("svg").cloneNode(true);
  svg.setAttribute("viewBox", svg.dataset.view);
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], {type: "image/svg+xml"}));
  Object.assign(document.createElement("a"), {href, download: target.dataset.save}).click();
});
</script>
)";

constexpr std::string_view key =
    "Errors, bars and shades along lines are one standard error; an arrow ends a bar that goes on towards zero. By "
    "chance, about 5% of the points of a single series lie outside a band, often in runs.";

/// Letters and digits of `text`, for the name of a file; short enough that five parts stay below the limit on names.
std::string slug(const std::string& text) {
  std::string out;
  for (const char c : text) {
    const bool kept =
        std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || (c == '.' && !out.empty());
    if (kept || (!out.empty() && out.back() != '_')) out += kept ? c : '_';
  }
  if (out.ends_with('_')) out.pop_back();
  return out.size() > 44 ? out.substr(0, 20) + ".." + out.substr(out.size() - 22) : out;
}

std::string anchor(std::size_t chapter, std::size_t group) { return fmt::format("file{}-{}", chapter, group); }

/// Writes the page, and keeps a picture of each figure on it.
class Page {
 public:
  explicit Page(std::vector<Chapter>& chapters) : chapters_(chapters) {
    std::vector<const Figure*> figures;
    for (const Chapter& chapter : chapters) {
      for (const FigureGroup& group : chapter.groups) {
        for (const Figure& figure : group.figures) figures.push_back(&figure);
      }
    }
    std::vector<Plot> plots = plot(figures);
    for (std::size_t i = 0; i < figures.size(); ++i) plots_[figures[i]] = std::move(plots[i]);
  }

  Report write() {
    std::string html =
        fmt::format("{}<title>{}</title></head><body>\n", head, escape(chapters_.at(0).document.title()));
    html += contents();
    for (std::size_t c = 0; c < chapters_.size(); ++c) html += article(c);
    return {fmt::format("{}<p class=\"aside\">{}</p>\n</body></html>\n", html, key), std::move(pictures_)};
  }

 private:
  /// Every file, and every named figure.
  std::string contents() const {
    std::set<std::string> notes;
    std::string items;
    for (std::size_t c = 0; c < chapters_.size(); ++c) {
      const Chapter& chapter = chapters_[c];
      std::vector<std::string> links;
      for (std::size_t g = 0; g < chapter.groups.size() && chapter.groups[g].named != nullptr; ++g)
        links.push_back(fmt::format("<a href=\"#{}\">{}</a>", anchor(c, g), escape(chapter.groups[g].title)));
      items +=
          fmt::format("<li><a href=\"#file{}\">{}</a> <span class=\"aside\">{}</span><br>{}</li>\n", c,
                      escape(chapter.document.title()), outcome_text(chapter.document.result), joined(links, " · "));
      notes.insert(chapter.document.section.note);
    }
    const std::string note = escape(joined(notes, " "));
    return chapters_.size() > 1 ? fmt::format("<nav><p class=\"caution\">{}</p><ul>\n{}</ul></nav>\n", note, items)
                                : "";
  }

  std::string article(std::size_t c) {
    Chapter& chapter = chapters_[c];
    const Document& document = chapter.document;
    const Scene scene = chapter.scene(document.section.others);
    std::string named, others, expectations = all_claims(scene);
    for (std::size_t g = 0; g < chapter.groups.size(); ++g)
      (chapter.groups[g].named != nullptr ? named : others) += section(chapter, chapter.groups[g], anchor(c, g));
    others = "<div class=\"groups\">\n" + others + "</div>\n";
    if (!expectations.empty()) others += "<h2>Expectations</h2>\n" + expectations;
    if (!named.empty()) others = "<details><summary>All figures and expectations</summary>\n" + others + "</details>\n";
    return fmt::format(
        "<article id=\"file{}\"><h1>{}</h1>\n<p class=\"caution\">{}</p>\n{}{}{}<p "
        "class=\"aside\">{}</p>\n{}{}</article>\n",
        c, escape(document.title()), escape(document.section.note), summary(scene), named, others,
        escape(joined(chapter.omissions, " ")), scalars_table(scene), provenance(document.result));
  }

  std::string section(Chapter& chapter, const FigureGroup& group, const std::string& id) {
    std::string body;
    for (const Figure& figure : group.figures) {
      if (plots_.at(&figure).svg.empty()) continue;
      Drawing drawing = compose(figure, plots_.at(&figure));
      const std::string name = file_name(chapter, group, figure);
      body += fmt::format("<figure>{}<figcaption>{} <button data-save=\"{}\">Save SVG</button></figcaption></figure>\n",
                          drawing.shown, escape(joined(figure.datasets, ", ")), name);
      pictures_.push_back({name, std::move(drawing.saved)});
    }
    if (group.named == nullptr && body.empty()) return {};
    if (body.empty()) body = "<p class=\"bad\">The result has nothing to draw here.</p>\n";
    if (group.named != nullptr)
      body += "<div class=\"claims\">" + claims(chapter.scene(*group.named), group) + "</div>\n";
    return fmt::format("<section id=\"{}\"{}><h2>{}</h2><p>{}</p><div class=\"figures\">\n{}</div></section>\n", id,
                       group.named != nullptr ? " class=\"named\"" : "", escape(group.title),
                       group.named != nullptr ? escape(group.named->caption) : "", body);
  }

  std::string file_name(const Chapter& chapter, const FigureGroup& group, const Figure& figure) {
    std::string stem = joined({slug(chapter.document.name), group.named != nullptr ? slug(group.title) : "",
                               slug(figure.datasets.front()), slug(figure.panel), slug(figure.variant)},
                              "-");
    if (const int copy = ++stems_[stem]; copy > 1) stem += fmt::format("+{}", copy);
    return stem + ".svg";
  }

  std::vector<Chapter>& chapters_;
  std::map<const Figure*, Plot> plots_;
  std::map<std::string, int> stems_;
  std::vector<Picture> pictures_;
};

}  // namespace

Report make_report(const std::vector<Source>& sources, const std::vector<Guide>& guides) {
  const std::vector<Document> documents(sources.begin(), sources.end());
  auto chapters = mapped(documents, [&](const Document& document) { return Chapter(document, documents); });
  for (const Guide& guide : guides) add_guide(chapters, guide);
  return Page(chapters).write();
}

}  // namespace longtau::report

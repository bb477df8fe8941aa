/// The results of one analysis in few words, however many points there are.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "experiment/tables.hpp"
#include "report/tables.hpp"
#include "report/text.hpp"

namespace longtau::report {
namespace {

/// Up to this many points each get a column; more are given by their least and greatest.
constexpr std::size_t most_columns = 4;
constexpr std::size_t most_words = 4, most_sentences = 8;

/// As remarks_in(), the commonest first.
std::vector<Remark> uses_in(const Variable& variable, bool but_for_numbers = false) {
  std::vector<Remark> uses = remarks_in(variable, but_for_numbers);
  std::ranges::stable_sort(uses, std::greater(), &Remark::count);
  return uses;
}

/// One cell of the results: a point of this file, all its points, or a series that is drawn over it.
struct Column {
  std::string heading;
  const Document* document = nullptr;
  std::optional<std::size_t> point;
};

std::vector<Column> columns_of(const Scene& scene) {
  std::vector<Column> columns;
  const std::size_t size = scene.result.size();
  if (size > most_columns) columns.push_back({fmt::format("over {} points", size), &scene.document});
  const PointColumns points(scene, spread(size, size > most_columns ? 0 : size));
  for (std::size_t point = 0; point < points.rows.size(); ++point) {
    const std::string values = joined(points.rows[point].cells, ", ");
    columns.push_back({values.empty() ? scene.document.name : values, &scene.document, point});
  }
  for (const Document* overlay : scene.overlays) columns.push_back({overlay->name, overlay, 0});
  return columns;
}

/// The row of a scalar and, for each band that it has, a row that says which single series lie outside.
void add_rows(const Scene& scene, const Variable& variable, const std::vector<Column>& columns,
              std::vector<Row>& rows) {
  Row values{{scene.label(variable)}};
  std::vector<double> singles;
  for (const auto& [heading, document, point] : columns) {
    const Variable* own = counterpart(*document, scene.result, variable);
    values.cells.push_back(own == nullptr || digest(document->result, *own).empty() ? ""
                           : point ? value_text(document->result, *own, *point)
                                   : digest(document->result, *own));
    singles.push_back(own != nullptr && point && document->is_lone(*point) ? own->number(*point) : not_a_number);
  }
  if (std::ranges::count(values.cells, "") == std::ssize(columns)) return;
  rows.push_back(values);
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].document != &scene.document || !columns[c].point) continue;
    const Layer edges = band(scene.result, variable, {*columns[c].point});
    if (edges.high.empty() || std::isnan(edges.high[0])) continue;
    const auto verdict = [&](double y) {
      return std::isnan(y) ? "" : y < edges.low[0] || y > edges.high[0] ? "outside" : "inside";
    };
    Row& row = rows.emplace_back(Row{{"… " + band_legend}});
    for (const double y : singles) row.cells.emplace_back(verdict(y));
    const bool own_outside =
        variable.number(*columns[c].point) < edges.low[0] || variable.number(*columns[c].point) > edges.high[0];
    row.cells[c + 1] = fmt::format("{:.4g} to {:.4g}{}", edges.low[0], edges.high[0], own_outside ? ", outside" : "");
    row.bad = own_outside || std::ranges::count(row.cells, "outside") > 0;
  }
}

}  // namespace

std::string digest(const Result& result, const Variable& variable) {
  if (variable.is_text()) {
    const std::vector<Remark> uses = uses_in(variable);
    std::vector<std::string> words;
    for (std::size_t i = 0; i < std::min(uses.size(), most_words); ++i)
      words.push_back(uses[i].text +
                      (uses[i].count > 1 && uses[i].count < result.size() ? fmt::format(" ({})", uses[i].count) : ""));
    return joined(words, " | ") +
           (uses.size() > words.size() ? fmt::format(" | and {} others", uses.size() - words.size()) : "");
  }
  std::size_t least = 0, greatest = 0;
  for (std::size_t point = 0; point < variable.size(); ++point) {
    if (variable.number(point) < variable.number(least) || std::isnan(variable.number(least))) least = point;
    if (variable.number(point) > variable.number(greatest) || std::isnan(variable.number(greatest))) greatest = point;
  }
  if (std::isnan(variable.number(least))) return {};
  const std::string from = value_text(result, variable, least);
  return least == greatest ? from : from + " to " + value_text(result, variable, greatest);
}

std::string results_table(const Scene& scene, const std::string& group) {
  std::vector<Column> columns = columns_of(scene);
  const std::vector<const Variable*> quantities = quantities_of(scene.result, group, "result");
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::none_of(quantities,
                                [&](const Variable* v) { return counterpart(*column.document, scene.result, *v); });
  });
  std::vector<Row> rows;
  for (const Variable* variable : quantities) {
    if (own_rank(scene.result, *variable) == 0) add_rows(scene, *variable, columns, rows);
  }
  if (rows.empty()) return {};
  Row ranges{{"fitted range"}};
  std::vector<std::string> cautions;
  std::vector<std::string> header{scene.result.size() > most_columns ? ""
                                                                     : joined(PointColumns(scene, {0}).header, ", ")};
  for (const auto& [heading, document, point] : columns) {
    std::set<std::string> all;
    for (const std::size_t i : point ? std::vector{*point} : spread(scene.result.size(), 100))
      all.insert(range_text(document->result, group, i));
    all.erase("");
    ranges.cells.push_back(all.size() > 1 ? "differs between points" : all.empty() ? "" : *all.begin());
    header.push_back(heading);
    if (document != &scene.document) cautions.push_back(differences(*document, scene.document, *quantities.front()));
  }
  if (std::ranges::count(ranges.cells, "") < std::ssize(columns)) rows.push_back(ranges);
  if (columns.size() == 1 && scene.result.size() == 1) header.clear();
  return fmt::format("{}<p class=\"bad\">{}</p>", table(header, rows), escape(joined(cautions, " ")));
}

std::string sentences(const Scene& scene, const Variable& variable) {
  const std::string_view item = has_role(variable, "failure") ? "<li class=\"bad\">Failed. " : "<li>";
  const std::vector<Remark> uses = uses_in(variable, scene.result.size() > most_columns);
  std::string out;
  for (std::size_t i = 0; i < std::min(uses.size(), most_sentences); ++i) {
    const auto& [line, first, count, exact] = uses[i];
    const PointColumns columns(scene, {first});
    std::vector<std::string> place = columns.header;
    for (std::size_t a = 0; a < place.size(); ++a) place[a] += " = " + columns.rows[0].cells[a];
    const std::string more =
        count > 1 ? fmt::format(" and{} {} more", exact ? "" : ", with other numbers,", count - 1) : "";
    const std::string where =
        exact && count >= scene.result.size() ? "" : fmt::format("At {}{}: ", joined(place, ", "), more);
    out += fmt::format("{}{}{}</li>\n", item, escape(where), escape(line));
  }
  if (uses.size() > most_sentences)
    out += fmt::format("{}{} more are in {}.</li>\n", item, uses.size() - most_sentences, escape(variable.name));
  return out;
}

}  // namespace longtau::report

#include "report/datasets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "core/lists.hpp"
#include "experiment/tables.hpp"
#include "report/text.hpp"

namespace longtau::report {
namespace {

/// The datasets that the file format gives a quantity, by the endings that it reserves.
const Variable* companion(const Result& result, const Variable& variable, const char* ending) {
  const Variable* found = result.find(variable.name + ending);
  return found != nullptr && found->shape == variable.shape ? found : nullptr;
}

struct Edges {
  const Variable* low;
  const Variable* high;

  Edges(const Result& result, const Variable& variable)
      : low(companion(result, variable, "_low")), high(companion(result, variable, "_high")) {}
  explicit operator bool() const { return low != nullptr && high != nullptr; }
};

/// The settings of an analysis, but for those that leave its estimates alone.
std::string settings_text(const Document& document, const std::string& analysis) {
  const Value* written = document.experiment.find("analyses." + analysis);
  std::set<std::string> settings;
  for (const Value& item : written != nullptr ? written->items : std::vector<Value>()) {
    if (item.key != "band" && item.key != "type" && item.key != "of")
      settings.insert(item.key + ": " + to_string(item));
  }
  return joined(settings, ", ");
}

}  // namespace

Document::Document(const Source& source)
    : name(source.name),
      result(source.result),
      section(report_section_of(source.result)),
      experiment(settings_in(source.result)) {}

bool has_role(const Variable& variable, std::string_view role) { return variable.attribute("role") == role; }

std::size_t own_rank(const Result& result, const Variable& variable) {
  return variable.dims.size() - result.axes.size();
}

std::vector<std::string> groups_of(const Result& result) {
  std::vector<std::string> groups = words_of(result.attribute("analyses"));
  for (const Variable& variable : result.variables) {
    const std::string& group = variable.attribute("analysis");
    if (!group.empty() && std::ranges::count(groups, group) == 0) groups.push_back(group);
  }
  return groups;
}

std::vector<const Variable*> quantities_of(const Result& result, const std::string& group, std::string_view role) {
  std::vector<const Variable*> found;
  std::set<const Variable*> edges;
  for (const Variable& variable : result.variables) {
    if (variable.attribute("analysis") != group) continue;
    if (has_role(variable, role)) found.push_back(&variable);
    if (const Edges own(result, variable); own) edges.insert({own.low, own.high});
  }
  std::erase_if(found, [&](const Variable* variable) { return edges.contains(variable); });
  return found;
}

std::string group_title(const Result& result, const std::string& group) {
  for (const Variable& variable : result.variables) {
    const std::string& type = variable.attribute("analysis_type");
    if (variable.attribute("analysis") != group || type.empty()) continue;
    const std::string channels = joined(words_of(variable.attribute("channel")), " or ");
    return joined({type == group ? group : fmt::format("{} ({})", group, joined(words_of(type), ", ")), channels},
                  " of ");
  }
  return group;
}

std::vector<const Variable*> drawn_with(const Result& result, const Variable& curve, std::string_view role,
                                        std::size_t rank) {
  std::vector<const Variable*> found = quantities_of(result, curve.attribute("analysis"), role);
  std::erase_if(found, [&](const Variable* other) {
    return other->attribute("panel") != curve.name || own_rank(result, *other) != rank;
  });
  return found;
}

std::vector<std::string> ticks(const Variable& coordinate, const std::vector<std::size_t>& indices) {
  if (coordinate.is_text()) return mapped(indices, [&](std::size_t i) { return coordinate.text(i); });
  const std::vector<double> values = gather(coordinate, indices);
  if (const auto calendar = Calendar::from_units(coordinate.attribute("units"))) {
    if (std::vector<std::string> dates = calendar->labels(values); !dates.empty()) return dates;
  }
  const std::size_t different = std::set(values.begin(), values.end()).size();
  for (int digits = 6;; ++digits) {
    auto texts = mapped(values, [&](double value) {
      const bool whole = value == std::round(value) && std::abs(value) < 1e16;
      return whole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits);
    });
    if (digits == 17 || std::set(texts.begin(), texts.end()).size() >= different) return texts;
  }
}

std::string value_text(const Result& result, const Variable& variable, std::size_t point, double sign) {
  if (variable.is_text()) return variable.text(point);
  if (std::isfinite(variable.number(point)) && Calendar::from_units(variable.attribute("units")))
    return ticks(variable, {point}).front();
  const Variable* errors = companion(result, variable, "_err");
  const std::string text = with_signs(
      measurement_text(sign * variable.number(point) + 0.0, errors != nullptr ? errors->number(point) : not_a_number));
  return std::isnan(variable.number(point)) ? text : joined({text, variable.attribute("unit")}, " ");
}

std::string range_text(const Result& result, const std::string& group, std::size_t point) {
  const Variable *from = nullptr, *to = nullptr;
  for (const Variable& variable : result.variables) {
    if (variable.attribute("analysis") != group) continue;
    if (variable.attribute("range") == "from") from = &variable;
    if (variable.attribute("range") == "to") to = &variable;
  }
  if (from == nullptr || to == nullptr || std::isnan(from->number(point))) return {};
  const auto end = [&](const Variable* variable) {
    const double value = variable->number(point);
    return std::abs(value) >= 1e3 && std::abs(value) < 1e7 ? fmt::format("{:.0f}", value)
                                                           : fmt::format("{:.3g}", value);
  };
  return joined({end(from), "to", end(to), to->attribute("unit")}, " ");
}

std::vector<double> gather(const Variable& variable, const std::vector<std::size_t>& indices) {
  return mapped(indices, [&](std::size_t i) { return variable.number(i); });
}

Layer estimates(const Result& result, const Variable& variable, const std::vector<std::size_t>& indices) {
  Layer layer{.y = gather(variable, indices)};
  const Variable* errors = companion(result, variable, "_err");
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
  const Edges edges(result, variable);
  if (!edges) return {.style = Layer::Style::band};
  return {.style = Layer::Style::band, .low = gather(*edges.low, indices), .high = gather(*edges.high, indices)};
}

const Variable* counterpart(const Document& overlay, const Result& host, const Variable& variable) {
  const Variable* other = overlay.result.find(variable.name);
  const bool same = other != nullptr && other->attribute("role") == variable.attribute("role") &&
                    other->attribute("analysis_type") == variable.attribute("analysis_type") &&
                    own_rank(overlay.result, *other) == own_rank(host, variable);
  return same ? other : nullptr;
}

std::string differences(const Document& overlay, const Document& host, const Variable& variable) {
  const Variable* theirs = counterpart(overlay, host.result, variable);
  if (theirs == nullptr) return {};
  std::vector<std::string> found;
  const auto compare = [&](const std::string& what, const std::string& there, const std::string& here) {
    const auto shown = [](const std::string& text) { return text.empty() ? "none" : elided(text, 80); };
    if (there != here) found.push_back(fmt::format("{} ({}, against {})", what, shown(there), shown(here)));
  };
  for (const auto& [key, what] : {std::pair{"channel", "channel"}, {"dt", "time step"}, {"unit", "unit"}}) {
    if (!theirs->attribute(key).empty() && !variable.attribute(key).empty())
      compare(what, theirs->attribute(key), variable.attribute(key));
  }
  const std::string& group = variable.attribute("analysis");
  std::map<std::string, std::array<std::string, 2>> words;
  for (const Document* document : {&overlay, &host}) {
    for (const Variable* detail : quantities_of(document->result, group, "detail")) {
      if (detail->is_text()) words[detail->attribute("long_name")].at(document == &host ? 1 : 0) = detail->text();
    }
  }
  for (const auto& [what, texts] : words) compare(what, texts[0], texts[1]);
  compare("settings", settings_text(overlay, group), settings_text(host, group));
  return found.empty() ? "" : fmt::format("{} differs from {} in {}.", overlay.name, host.name, joined(found, " and "));
}

}  // namespace longtau::report

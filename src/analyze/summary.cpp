#include "analyze/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "experiment/tables.hpp"
#include "longtau/fields.hpp"
#include "methods/likelihood/hurst.hpp"

namespace longtau {
namespace {

double number(const Result& result, std::string_view name) {
  const Variable* variable = result.find(name);
  return variable != nullptr ? variable->number() : not_a_number;
}

std::string word(const Result& result, std::string_view name) {
  const Variable* variable = result.find(name);
  return variable != nullptr ? variable->text() : "";
}

std::string measurement(const Result& result, const std::string& name) {
  return measurement_text(number(result, name), number(result, name + "_err"));
}

std::string what_was_read(const Result& result) {
  if (result.find("model_source") == nullptr) return {};
  const double missing = number(result, "model_missing");
  const std::string gaps = missing > 0 ? fmt::format(" ({} missing)", missing) : "";
  const double dt = number(result, "model_dt");
  const std::string unit = word(result, "model_time_unit");
  const bool is_word = unit.size() > 2 && unit != "min";
  const std::string step =
      fmt::format("{:.8g}{}{}{}", dt, unit.empty() ? "" : " ", unit, is_word && dt != 1 ? "s" : "");
  const double samples = number(result, "model_samples");
  if (result["model_samples"].attribute("kind") == "intervals") {
    return fmt::format("Read {} intervals between events{} from {}, and counted the events in windows of {}.\n",
                       samples, gaps, word(result, "model_source"), step);
  }
  return fmt::format("Read {} samples{} from {}, {} apart.\n", samples, gaps, word(result, "model_source"), step);
}

/// Such as "fitted from 10 to 400", or nothing.
std::string fitted_range(const Result& result, const std::string& analysis) {
  const double from = number(result, analysis + "_fit_from");
  return std::isnan(from) ? ""
                          : fmt::format(", fitted from {:.4g} to {:.4g}", from, number(result, analysis + "_fit_to"));
}

std::string basis_of(const Result& result, const std::string& analysis) {
  const std::string& type = result[analysis + "_hurst"].attribute("analysis_type");
  if (type != "likelihood") return type + fitted_range(result, analysis);
  const double pvalue = number(result, analysis + "_fit_pvalue");
  return fmt::format("the likelihood of {}{}", word(result, analysis + "_family"),
                     pvalue < likelihood::poor_fit ? fmt::format(", which fits poorly (p = {:.1g})", pvalue) : "");
}

std::string treatment(const std::string& kind) {
  const std::string what = kind == "walk" || kind == "steps" ? "a walk: H describes its increments, and"
                           : kind == "series"                ? "a noise: H describes the values themselves, and"
                                                             : "events, with the " + kind + " as a noise: H";
  return "Treated as " + what + " is 0.5 without memory.";
}

/// A stationary noise has H below 1, and the increments of one have H near 0.
std::string advice(double hurst, double error, double leading, const std::string& kind) {
  if (std::isnan(error)) error = 0;
  if (kind == "series" && hurst - error > 1 && leading < 1) {
    return fmt::format(
        "DFA gives {:.2f}, above 1: on its scales the series behaves like a walk, which the fit above puts down to "
        "short "
        "memory. If it is a walk on all scales, add --kind walk.",
        hurst);
  }
  if (kind == "series" && hurst - error > 1) {
    return fmt::format(
        "DFA gives H = {:.2f}, above 1, which no stationary noise reaches: the series behaves like a walk, or has a "
        "trend or a cycle. To analyse its increments, add --kind walk.",
        hurst);
  }
  if (kind == "steps" && hurst + 2 * error < 0.2) {
    return fmt::format(
        "DFA gives H = {:.2f}, near 0: the series does not wander like a walk, and may be a noise. "
        "To analyse the values themselves, use --kind series.",
        hurst);
  }
  return {};
}

/// Each line after `lead`, and wrapped to fit a screen.
std::string wrapped(const std::string& sentences, std::string_view lead) {
  constexpr std::size_t width = 110;
  std::string text;
  for (std::string& line : lines_of(sentences)) {
    line.insert(0, lead);
    for (std::size_t cut = 0; line.size() > width && (cut = line.rfind(' ', width)) > lead.size() && cut < width + 1;) {
      text += line.substr(0, cut) + '\n';
      line.replace(0, cut + 1, lead.size(), ' ');
    }
    text += line + '\n';
  }
  return text;
}

/// Nothing for an analysis that gives only curves.
std::string findings(const Result& result, const std::string& analysis) {
  std::string text;
  std::string channel;
  for (const Variable* variable : per_point(result)) {
    if (variable->attribute("analysis") != analysis) continue;
    if (channel.empty()) channel = variable->attribute("channel");
    if (variable->attribute("role") != "result" || (!variable->is_text() && std::isnan(variable->number()))) continue;
    const std::string value = variable->is_text()
                                  ? variable->text()
                                  : measurement_text(variable->number(), number(result, variable->name + "_err"));
    text += fmt::format("  {:<48} {}\n", variable->attribute("long_name"), value);
  }
  text += wrapped(word(result, analysis + "_notes"), "  Note: ") +
          wrapped(word(result, analysis + "_failure"), "  No result: ");
  if (text.empty()) return text;
  return fmt::format("{} of the {}{}\n{}", analysis, channel, fitted_range(result, analysis), text);
}

}  // namespace

std::string leading_analysis(const Result& result) {
  for (const std::string& name : words_of(result.attribute("analyses"))) {
    if (!std::isnan(number(result, name + "_hurst"))) return name;
  }
  return {};
}

bool has_exponent(const Result& result) {
  return std::ranges::any_of(result.variables, [](const Variable& variable) {
    const auto* values = std::get_if<std::vector<double>>(&variable.data);
    return variable.attribute("quantity") == "hurst" && values != nullptr &&
           std::ranges::any_of(*values, [](double x) { return !std::isnan(x); });
  });
}

std::vector<std::string> headline_of(const Result& result) {
  const std::string lead = leading_analysis(result);
  if (!result.axes.empty() || result.find("model_source") == nullptr || lead.empty()) return {};
  const std::string prepared = word(result, lead + "_prepared");
  std::vector<std::string> lines{fmt::format("H = {}, by {}{}{}.", measurement(result, lead + "_hurst"),
                                             basis_of(result, lead), prepared.empty() ? "" : "; first it ", prepared)};
  if (!std::isnan(number(result, "raw_hurst")) && !prepared.empty()) {
    lines.push_back(fmt::format("Raw, DFA gives {}; prepared, {}.", measurement(result, "raw_hurst"),
                                measurement(result, "dfa_hurst")));
  }
  lines.push_back(treatment(result[lead + "_hurst"].attribute("kind")));
  if (const Variable* dfa = result.find("dfa_hurst"))
    lines.push_back(advice(dfa->number(), number(result, "dfa_hurst_err"), number(result, lead + "_hurst"),
                           dfa->attribute("kind")));
  std::erase(lines, "");
  return lines;
}

std::string summary_of(const Result& result) {
  if (!result.axes.empty()) return short_table(result);
  std::string text;
  for (const std::string& line : headline_of(result)) text += line + '\n';
  text += what_was_read(result) + wrapped(word(result, "model_failure"), "") +
          wrapped(word(result, "model_notes"), "  ") + '\n';
  for (const std::string& name : words_of(result.attribute("analyses"))) text += findings(result, name);
  return text;
}

}  // namespace longtau

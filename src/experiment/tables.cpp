#include "experiment/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"

namespace longtau {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t screen_width = 120;
/// Of a lone point. A longer value runs on into its label, and leaves the width of the column alone.
constexpr std::size_t widest_value = 32;

/// Control characters in users' text would move the cursor or recolour the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
  return text;
}

/// Without the last `unpadded` cells of each row.
std::vector<std::size_t> widths_of(const std::vector<Row>& rows, std::size_t unpadded = 0) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + unpadded < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  return widths;
}

std::string cell(const Variable& variable, const Variable* errors, std::size_t point) {
  if (variable.is_text()) return variable.text(point).empty() ? "-" : variable.text(point);
  return measurement_text(variable.number(point), errors != nullptr ? errors->number(point) : 0);
}

Row axis_cells(const Result& result, std::size_t point) {
  Row row;
  const std::vector<std::size_t> position = result.position(point);
  for (std::size_t i = 0; i < position.size(); ++i) row.push_back(result[result.axes[i]].text(position[i]));
  return row;
}

std::string left_out(std::size_t count, const char* what) {
  return count == 0 ? "" : fmt::format("... and {} more {}; 'longtau show' lists all\n", count, what);
}

/// Cuts a wide table into several that fit the screen, each of which starts with the first `kept` columns.
std::string wrapped(const std::vector<Row>& rows, std::size_t kept) {
  const std::vector<std::size_t> widths = widths_of(rows);
  std::size_t margin = 0;
  for (std::size_t i = 0; i < kept; ++i) margin += widths[i] + 2;
  std::string text;
  for (std::size_t first = kept, last = kept; first < widths.size(); first = last) {
    for (std::size_t used = margin; last < widths.size() && (last == first || used + widths[last] <= screen_width);
         ++last) {
      used += widths[last] + 2;
    }
    std::vector<Row> part(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
      for (std::size_t i = 0; i < last; i = i + 1 == kept ? first : i + 1) part[r].push_back(rows[r][i]);
    }
    text += (first > kept ? "\n" : "") + aligned(part);
  }
  return text;
}

std::string scalar_table(const Result& result, bool brief, std::size_t max_rows) {
  std::vector<std::pair<const Variable*, const Variable*>> columns;
  for (const Variable* variable : per_point(result)) {
    const std::string& role = variable->attribute("role");
    const auto* numbers = std::get_if<std::vector<double>>(&variable->data);
    const bool empty = numbers != nullptr && std::ranges::all_of(*numbers, [](double x) { return std::isnan(x); });
    if (brief ? role == "result" && !empty : role == "result" || role == "detail")
      columns.emplace_back(variable, result.find(variable->name + "_err"));
  }
  if (columns.empty())
    columns.emplace_back(result.find("steps") != nullptr ? &result["steps"] : &result["status"], nullptr);
  std::vector<Row> rows;
  if (result.axes.empty()) {
    for (const auto& [variable, errors] : columns) {
      const std::string& channel = variable->attribute("channel");
      const std::string value = cell(*variable, errors, 0);
      const std::string label = variable->attribute("long_name") + (channel.empty() ? "" : " (" + channel + ")");
      rows.push_back(width_of(value) <= widest_value ? Row{variable->name, value, label}
                                                     : Row{variable->name, joined({value, label}, "  ")});
    }
    return aligned(rows);
  }
  rows.push_back(result.axes);
  for (const auto& [variable, errors] : columns) rows.front().push_back(variable->name);
  const std::size_t shown = std::min(result.size(), max_rows);
  for (std::size_t point = 0; point < shown; ++point) {
    Row& row = rows.emplace_back(axis_cells(result, point));
    for (const auto& [variable, errors] : columns) row.push_back(cell(*variable, errors, point));
  }
  return (brief ? wrapped(rows, result.axes.size()) : aligned(rows)) + left_out(result.size() - shown, "points");
}

std::string channel_line(const Result& result) {
  Row readings;
  for (const Variable& variable : result.variables) {
    if (variable.attribute("channel").empty()) continue;
    const std::string reading = variable.attribute("analysis") + " of " + variable.attribute("channel");
    if (std::ranges::count(readings, reading) == 0) readings.push_back(reading);
  }
  return readings.empty() ? "" : printable(fmt::format("Channels: {}", fmt::join(readings, ", "))) + "\n";
}

std::string expected_text(const Result& result, const Variable& expected, std::size_t point) {
  if (expected.is_text()) return expected.text(point);
  const double value = expected.number(point);
  const double low = result[expected.name + "_low"].number(point);
  const double high = result[expected.name + "_high"].number(point);
  if (std::isnan(low) || std::isnan(high)) return "-";
  if (std::isinf(high)) return fmt::format("above {:.5g}", low);
  if (std::isinf(low)) return fmt::format("below {:.5g}", high);
  const bool centred = std::abs(low + high - 2 * value) <= 1e-9 * (high - low);
  return centred ? fmt::format("{:.5g} within {:.3g}", value, high - value)
                 : fmt::format("{:.5g} to {:.5g}", low, high);
}

/// Where there are more than `max_rows`, only the misses are listed.
std::string expectation_table(const Result& result, const Shortfalls& outcome, std::size_t max_rows) {
  const bool all = outcome.met + outcome.missed + outcome.agreeing + outcome.differing <= max_rows;
  std::vector<Row> rows{result.axes};
  rows.front().insert(rows.front().begin(), "expectation");
  rows.front().insert(rows.front().end(), {"measured", "expected", "verdict"});
  std::string unknown;
  for (const Variable* expected : per_point(result)) {
    if (expected->attribute("role") != "expected") continue;
    const Variable& verdicts = result[expected->name + "_verdict"];
    const Variable& measured = result[expected->name + "_measured"];
    for (std::size_t point = 0; point < outcome.points && rows.size() <= max_rows; ++point) {
      const std::string verdict = verdicts.text(point);
      if (verdict != "missed" && (verdict.empty() || verdict == "pending" || !all)) continue;
      Row& row = rows.emplace_back(axis_cells(result, point));
      row.insert(row.begin(), expected->attribute("expectation"));
      row.insert(row.end(), {cell(measured, result.find(measured.name + "_err"), point),
                             expected_text(result, *expected, point), verdict == "missed" ? "MISSED" : verdict});
    }
    if (!expected->attribute("problem").empty())
      unknown += printable(expected->attribute("expectation") + ": " + expected->attribute("problem")) + "\n";
  }
  const std::string table = rows.size() > 1 ? aligned(rows) : "";
  return table + left_out(outcome.missed - std::min(outcome.missed, max_rows), "misses") + unknown +
         (outcome.agreeing + outcome.differing > 0
              ? fmt::format("Only compared: {} agree, {} differ\n", outcome.agreeing, outcome.differing)
              : "") +
         fmt::format("Expectations: {} met, {} missed\n", outcome.met, outcome.missed);
}

/// Each different sentence once, with the points that have it.
std::string remarks(const Result& result, const std::string& role, const char* lead, std::size_t max_rows) {
  std::string text;
  std::size_t count = 0;
  for (const Variable* variable : per_point(result)) {
    if (variable->attribute("role") != role) continue;
    for (const Remark& remark : remarks_in(*variable)) {
      if (++count > max_rows) continue;
      const std::string others = remark.count > 1 ? fmt::format(" and {} more", remark.count - 1) : "";
      const std::string place = remark.count == result.size() ? "" : " at " + result.label(remark.first) + others;
      text += printable(fmt::format("{}{}, {}: {}", lead, place, variable->attribute("analysis"), remark.text)) + "\n";
    }
  }
  return text + left_out(count - std::min(count, max_rows), "like these");
}

std::string table(const Result& result, bool brief, std::size_t max_rows) {
  const Shortfalls outcome = outcome_of(result);
  const std::string& title = result.attribute("title");
  std::string text = (title.empty() ? "" : printable(title) + "\n\n") + scalar_table(result, brief, max_rows);
  std::string footer = result.axes.empty() ? "" : channel_line(result);
  footer += remarks(result, "notes", "Note", brief ? max_rows / 4 : max_rows) +
            remarks(result, "failure", "FAILED", brief ? max_rows / 4 : max_rows);
  if (outcome.pending > 0) footer += fmt::format("{} of {} points are not finished\n", outcome.pending, outcome.points);
  if (!footer.empty()) text += "\n" + footer;
  if (!result.attribute("expectations").empty()) text += "\n" + expectation_table(result, outcome, max_rows);
  return text;
}

}  // namespace

std::vector<Remark> remarks_in(const Variable& variable, bool but_for_numbers) {
  std::map<std::string, std::size_t> places;
  std::vector<Remark> remarks;
  for (std::size_t point = 0; point < variable.size(); ++point) {
    for (const std::string& line : lines_of(variable.text(point))) {
      std::string key = line;
      if (but_for_numbers) std::erase_if(key, [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == '-'; });
      const auto [place, fresh] = places.try_emplace(key, remarks.size());
      if (fresh) remarks.push_back({line, point});
      Remark& remark = remarks[place->second];
      ++remark.count;
      remark.exact = remark.exact && line == remark.text;
    }
  }
  return remarks;
}

std::string measurement_text(double value, double error) {
  if (std::isnan(value)) return "-";
  if (value == std::round(value) && std::abs(value) < 1e15 && !(error > 0)) return fmt::format("{:.0f}", value);
  if (!(error > 0) || !std::isfinite(error) || !std::isfinite(value)) return fmt::format("{:.5g}", value);
  const int decimals = 1 - static_cast<int>(std::floor(std::log10(error)));
  if (decimals <= 8 && std::max(std::abs(value), error) < 1e9) {
    return fmt::format("{0:.{2}f} +/- {1:.{2}f}", value, error, std::max(decimals, 0));
  }
  const int exponent = static_cast<int>(std::floor(std::log10(std::max(std::abs(value), error))));
  return fmt::format("{:.{}e} +/- {:.1e}", value, std::clamp(exponent + decimals, 1, 15), error);
}

std::string aligned(const std::vector<Row>& rows) {
  const std::vector<std::size_t> widths = widths_of(rows, 1);
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += printable(row[i]) + std::string(i + 1 < row.size() ? widths[i] + 2 - width_of(row[i]) : 0, ' ');
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::vector<const Variable*> per_point(const Result& result) {
  std::vector<const Variable*> found;
  for (const Variable& variable : result.variables) {
    if (variable.dims == result.axes && !variable.is_coordinate()) found.push_back(&variable);
  }
  return found;
}

Shortfalls outcome_of(const Result& result) {
  Shortfalls outcome{.points = result.size()};
  const Variable& statuses = result["status"];
  for (std::size_t point = 0; point < outcome.points; ++point) {
    const double status = statuses.number(point);
    outcome.pending += status == static_cast<int>(Status::pending) ? 1 : 0;
    outcome.failed += status >= static_cast<int>(Status::failed) ? 1 : 0;
  }
  for (const Variable* variable : per_point(result)) {
    if (variable->attribute("role") != "verdict" || !variable->is_text()) continue;
    const auto& verdicts = std::get<std::vector<std::string>>(variable->data);
    outcome.met += std::ranges::count(verdicts, "met");
    outcome.missed += std::ranges::count(verdicts, "missed");
    outcome.agreeing += std::ranges::count(verdicts, "agrees");
    outcome.differing += std::ranges::count(verdicts, "differs");
  }
  return outcome;
}

std::string short_table(const Result& result, std::size_t max_rows) { return table(result, true, max_rows); }

std::string full_table(const Result& result) { return table(result, false, SIZE_MAX); }

}  // namespace longtau

#include "table/cells.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace longtau::table {
namespace {

std::optional<double> read_plain(std::string_view text, Decimal mark) {
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, static_cast<char>(mark));
  const auto [end, error] = fast_float::from_chars_advanced(text.data(), text.data() + text.size(), value, options);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// Removes the marks between thousands, but only where they do stand three digits apart.
void ungroup(std::string& text, Decimal mark) {
  const auto digits_from = [&](std::size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
  };
  std::size_t at = text.starts_with('-') ? 1 : 0;
  const std::size_t leading = digits_from(at);
  if (leading == 0 || leading > 3 || text[at] == '0') return;
  at += leading;
  const char group = text[at];
  const bool other_mark = (mark == Decimal::point && group == ',') || (mark == Decimal::comma && group == '.');
  if (!other_mark && group != ' ' && group != '\'') return;
  for (; at < text.size() && text[at] == group && digits_from(at + 1) == 3; at += 3) text.erase(at, 1);
}

}  // namespace

std::string shown(std::string_view cell) {
  constexpr std::size_t most = 60;
  const std::string escaped = fmt::format("{:?}", cell.substr(0, most));
  return fmt::format("'{}{}'", escaped.substr(1, escaped.size() - 2), cell.size() > most ? "..." : "");
}

bool is_missing(std::string_view cell) {
  constexpr std::string_view words[] = {"",     "na",   "n/a", "nan", "-nan", "nat", "null",   "none",
                                        "#n/a", "<na>", "-",   "--",  ".",    "?",   "missing"};
  return cell.size() <= 7 && std::ranges::count(words, lowercase(cell)) > 0;
}

std::optional<double> read_number(std::string_view cell, Decimal mark) {
  if (const auto value = read_plain(cell, mark)) return value;
  if (cell.size() > 64 || std::ranges::none_of(cell, is_digit)) return std::nullopt;
  std::string text = replaced(std::string(cell), "\u2212", "-");
  for (const std::string_view space : {"\u00a0", "\u202f", "\u2009"}) text = replaced(std::move(text), space, " ");
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  if (text.starts_with('$') || text.starts_with("-$")) text.erase(text.find('$'), 1);
  text = replaced(replaced(std::move(text), "D+", "e+"), "D-", "e-");  // Fortran's exponent
  ungroup(text, mark);
  return read_plain(text, mark);
}

bool is_number(std::string_view cell) { return read_number(cell, Decimal::point) || read_number(cell, Decimal::comma); }

Decimal mark_of(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return Decimal::unknown;
  const bool point = read_number(cell, Decimal::point).has_value();
  const bool comma = read_number(cell, Decimal::comma).has_value();
  return point == comma ? Decimal::unknown : point ? Decimal::point : Decimal::comma;
}

}  // namespace longtau::table

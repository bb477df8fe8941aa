/// What the text of one cell stands for.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace longtau::table {

/// The decimal mark. The other of the two may group thousands.
enum class Decimal : char { unknown = '\x1e', point = '.', comma = ',' };

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::string_view trimmed(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

/// A cell for a message: in quotes, cut short, and with escapes for what is not printable UTF-8.
std::string shown(std::string_view cell);

/// An empty cell, or one of the usual words for a missing value.
bool is_missing(std::string_view cell);

/// The finite number in `cell`. Under an unknown mark, only numbers without a point or a comma are read.
std::optional<double> read_number(std::string_view cell, Decimal mark);

/// Whether `cell` is a number under either mark.
bool is_number(std::string_view cell);

/// The only mark under which `cell` is a number; unknown for "12", "1,234" and "abc".
Decimal mark_of(std::string_view cell);

}  // namespace longtau::table

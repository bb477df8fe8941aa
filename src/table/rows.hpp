/// From a stream to lines, and from lines to cells.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "longtau/error.hpp"

namespace longtau::table {

/// Separators that are no single character: any run of spaces and tabs, and none at all.
inline constexpr char blanks = ' ';
inline constexpr char no_separator = '\x1f';

/// Lines are numbered from 1, and both ends belong to the range.
struct LineRange {
  std::uint64_t first = 1;
  std::uint64_t last = UINT64_MAX;
};

/// The lines of a stream, read a piece at a time.
class Lines {
 public:
  /// Most bytes in one row.
  static constexpr std::size_t max_row = std::size_t{16} << 20;

  /// `name` is the file's name in messages.
  Lines(std::istream& input, std::string name, LineRange range = {});

  /// The next whole lines, each ending in '\n'; empty at the end. They last until all have been consumed.
  std::string_view ahead();
  void consume(std::size_t bytes, std::uint64_t lines);
  std::optional<std::string_view> next();

  /// The number of the last line consumed.
  std::uint64_t number() const { return number_; }
  Location at(std::uint64_t line) const;
  const std::string& name() const { return name_; }
  LineRange range() const { return range_; }

 private:
  void refill();
  std::size_t keep_range(char* bytes, std::size_t size);

  std::istream& input_;
  std::string name_;
  LineRange range_;
  std::uint64_t line_read_ = 1;  // where the input stands; counted only for a range
  std::string buffer_;
  std::size_t begin_ = 0;  // of the unconsumed lines
  std::size_t whole_ = 0;  // end of the whole lines
  std::size_t end_ = 0;    // of the bytes read
  std::uint64_t number_ = 0;
  bool started_ = false;
  bool old_mac_ = false;
};

bool is_comment(std::string_view line);

/// Splits rows into trimmed cells, which last until the next call.
class Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {}

  /// Splits the row that starts with `line`, taking more from `lines` while a quote is open. Without them, a quote that
  /// is left open ends with the line.
  void split(std::string_view line, Lines* lines = nullptr);

  const std::vector<std::string_view>& cells() const { return cells_; }
  /// Whether the row holds nothing but separators. A lone `""` is how a missing value is saved in a single column.
  bool blank() const;

 private:
  void split_plain(std::string_view line);
  void split_quoted(std::string_view line, Lines* lines);

  char separator_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
  std::vector<std::size_t> ends_;  // of the cells in unquoted_
  bool quoted_ = false;
};

}  // namespace longtau::table

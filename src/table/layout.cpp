// The last rows of a sample say what each column holds; the data begin where rows start to look like them.
#include "table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <sstream>

#include "core/text.hpp"
#include "table/headings.hpp"

namespace longtau::table {
namespace {

constexpr std::size_t sample_lines = 2000;
constexpr std::size_t probe_rows = 24;

struct Sample {
  std::vector<Row> rows;
  std::vector<Row> comments;  // split without their mark
};

std::string_view first_lines(std::string_view text) {
  std::size_t end = 0;
  for (std::size_t i = 0; i < sample_lines && end < text.size(); ++i) end = text.find('\n', end) + 1;
  return text.substr(0, end);
}

Sample split_sample(std::string_view text, char separator, const Lines& file) {
  std::istringstream stream{std::string(text)};
  Lines lines(stream, file.name());
  lines.consume(0, file.number());
  Splitter splitter(separator);
  Sample sample;
  try {
    while (const auto line = lines.next()) {
      const std::uint64_t number = lines.number();
      const bool comment = is_comment(*line);
      if (comment) {
        splitter.split(line->substr(std::min(line->find_first_not_of("#%/` \t"), line->size())));
      } else {
        splitter.split(*line, &lines);
      }
      if (splitter.blank()) continue;
      (comment ? sample.comments : sample.rows).push_back({number, {splitter.cells().begin(), splitter.cells().end()}});
    }
  } catch (const InputError&) {
    // The sample may end inside a quoted cell. If the quote is a real fault, reading the data will meet it again.
    if (sample.rows.size() < 2) throw;
  }
  return sample;
}

bool has_values(const Column& column) { return column.holds != Holds::nothing && column.holds != Holds::text; }

std::size_t usual_width(std::span<const Row> rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) {
    const auto has_digit = [](const std::string& cell) { return std::ranges::any_of(cell, is_digit); };
    if (std::ranges::any_of(row.cells, has_digit)) ++counts[row.cells.size()];
  }
  std::pair<std::size_t, std::size_t> best{0, 1};
  for (const auto& [width, count] : counts) best = std::max(best, {count, width});
  return best.second;
}

/// What most of the last cells that hold anything hold. In a short table the header is among them, hence the odds.
Holds usual_content(std::span<const Row> rows, std::size_t column) {
  std::array<std::size_t, 5> counts{};
  std::size_t seen = 0;
  for (std::size_t i = rows.size(); i-- > 0 && seen < probe_rows;) {
    const Holds holds = classify(rows[i][column]);
    if (holds == Holds::nothing) continue;
    ++counts[static_cast<std::size_t>(holds)];
    ++seen;
  }
  const auto* most = std::max_element(counts.begin() + 1, counts.end() - 1);
  if (*most > 0 && *most * 3 >= counts.back()) return static_cast<Holds>(most - counts.begin());
  return counts.back() > 2 || counts.back() * 2 > rows.size() ? Holds::text : Holds::nothing;
}

/// Whether a cell that cannot be read was more likely meant as a value than as a name.
bool is_garbled(std::string_view cell) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  if (cell.starts_with('#') || folded(cell) == "inf" || folded(cell) == "infinity") return true;
  if (cell.find("\xEF\xBC") != std::string_view::npos && cell.size() % 3 == 0) {  // full-width signs and digits
    return static_cast<std::size_t>(std::ranges::count(cell, '\xBC')) * 3 == cell.size();
  }
  return !is_letter(cell.front()) && cell.find(' ') == std::string_view::npos &&
         std::ranges::count_if(cell, is_digit) > std::ranges::count_if(cell, is_letter);
}

/// How a row's cells compare with what their columns hold.
struct Likeness {
  std::size_t alike = 0;
  std::size_t garbled = 0;
  std::size_t words = 0;
};

Likeness compare(const Row& row, const Layout& layout, const Request& request) {
  Likeness likeness;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (!has_values(layout.columns[i])) continue;
    const std::string_view cell = row[i];
    const Holds holds = classify(cell);
    if (holds == Holds::nothing || std::ranges::count(request.missing, lowercase(cell)) > 0) continue;
    ++(holds == layout.columns[i].holds ? likeness.alike : is_garbled(cell) ? likeness.garbled : likeness.words);
  }
  return likeness;
}

/// Whether the row holds the name that the user asked for.
bool names_request(const Row& row, const Request& request) {
  if (classify(request.column) != Holds::text) return false;
  return std::ranges::any_of(row.cells, [&](const auto& cell) { return folded(cell) == folded(request.column); });
}

/// pandas heads unnamed columns with ",0,1,2".
bool numbers_the_columns(const Row& row) {
  for (std::size_t i = 1; i < row.cells.size(); ++i) {
    if (row[i] != std::to_string(i - 1)) return false;
  }
  return row.cells.size() > 1 && row[0].empty();
}

std::size_t find_first_data_row(const std::vector<Row>& rows, const Layout& layout, const Request& request) {
  const std::size_t width = layout.columns.size();
  const auto is_sound = [&](const Row& row) {
    const Likeness likeness = compare(row, layout, request);
    return likeness.alike > 0 && likeness.garbled + likeness.words == 0 && row.cells.size() >= layout.least_cells &&
           !numbers_the_columns(row);
  };
  const auto is_header = [&](const Row& row) {
    return names_request(row, request) && row.cells.size() + 1 >= width && !is_sound(row);
  };
  const auto named = std::ranges::find_if(rows, is_header);
  auto first = std::find_if(named == rows.end() ? rows.begin() : named + 1, rows.end(), is_sound);
  if (first == rows.end()) return rows.size();

  // Rows above it with missing or damaged values are data too, so that they are counted or reported.
  for (; first != rows.begin() && first - 1 != named && !numbers_the_columns(first[-1]); --first) {
    const Row& row = first[-1];
    const Likeness likeness = compare(row, layout, request);
    const bool opens_like_data = has_values(layout.columns[0]) && classify(row[0]) == layout.columns[0].holds;
    const bool fits = row.cells.size() >= layout.least_cells;
    const std::size_t words_above =
        first - 1 != rows.begin() && first[-2].cells.size() >= width ? compare(first[-2], layout, request).words : 0;
    const bool ends_in_number = width == 1 && is_number(row[0].substr(row[0].rfind(' ') + 1));
    const bool damaged = (opens_like_data && (fits || row.cells.size() == 1)) ||
                         (likeness.alike > 0 && fits && words_above > likeness.words) ||
                         (ends_in_number && words_above > 0 && first[-2].line + 1 == row.line);
    const bool units = likeness.alike + likeness.garbled == 0 && std::ranges::count(row.cells, "-") > 0;
    // Under a header, a row in which nothing can be read gives the formats, such as "20d 14n".
    const bool formats = likeness.alike == 0 && likeness.garbled > 1 && words_above > 1 &&
                         std::ranges::none_of(row.cells, [](const auto& cell) { return cell.starts_with('#'); });
    if (!damaged && (likeness.words > 0 || !fits || units || formats)) break;
  }
  return static_cast<std::size_t>(first - rows.begin());
}

/// The cells of `row` as one name for each column, or nothing if their number does not allow that.
std::vector<std::string> as_names(const Row& row, const Layout& layout) {
  std::vector<std::string> names = row.cells;
  const std::size_t width = layout.columns.size();
  const bool spaced = layout.separator == blanks;
  if (names.size() + 1 == width && layout.columns.back().holds == Holds::nothing) names.emplace_back();
  if (names.size() + 1 == width && layout.separator != ',') {
    // One name covers a date and its time of day, or else R has left its row names without one.
    std::size_t unnamed = 0;
    for (std::size_t i = 0; i < width; ++i) {
      if (spaced && layout.has_clock(i)) unnamed = i + 1;
    }
    if (unnamed > 0 || layout.rows.front()[0] == "1")
      names.emplace(names.begin() + static_cast<std::ptrdiff_t>(unnamed));
  }
  if (names.size() < width || (spaced && names.size() > width)) names.clear();
  return names;
}

/// Of the rows above the data, the header is the one with the name asked for, or else the fullest of the last two,
/// since a row of units may follow it. Failing that it is the last comment, as NumPy writes it.
void name_columns(Layout& layout, std::span<const Row> above, std::span<const Row> comments, const Request& request) {
  std::vector<std::string> names;
  std::size_t best = 0;
  const auto consider = [&](const Row& row, bool near) {
    std::vector<std::string> candidate = as_names(row, layout);
    const auto is_name = [](const std::string& name) { return !is_missing(name) && name[0] != '(' && name[0] != '['; };
    const auto is_time = [](const std::string& name) { return Heading(name).is_time(); };
    const std::size_t merit =
        names_request(row, request) ? std::string::npos
        : near ? 1 + 2 * std::ranges::count_if(candidate, is_name) + std::ranges::any_of(candidate, is_time)
               : 0;
    if (candidate.empty() || merit <= best) return;
    names = std::move(candidate);
    best = merit;
  };
  const bool units = !above.empty() && is_missing(above.back()[0]);
  const std::size_t reach = layout.columns.size() > 1 || units ? 2 : 1;
  for (std::size_t i = 0; i < above.size(); ++i) {
    consider(above[i], i + reach >= above.size() && (i + 1 == above.size() || above[i].line + 1 == above[i + 1].line));
  }
  layout.title_lines = above.size() - (names.empty() ? 0 : 1);
  for (std::size_t i = comments.size(); i-- > 0 && best != std::string::npos;) {
    const std::uint64_t data = layout.rows.front().line;
    if (comments[i].line < data) consider(comments[i], names.empty() && comments[i].line + 2 >= data);
  }
  layout.columns.resize(std::max(layout.columns.size(), names.size()));
  for (std::size_t i = 0; i < names.size(); ++i) layout.columns[i].name = names[i];
}

/// Cells may be left out at the end of a row where they could as well be empty; between blanks, only free text may.
void find_row_limits(Layout& layout, std::span<const Row> rows) {
  auto& columns = layout.columns;
  const std::size_t width = columns.size();
  if (layout.separator == blanks) {
    while (columns.size() > 1 && columns.back().holds == Holds::text && !has_values(columns.end()[-2]))
      columns.pop_back();
    layout.free_tail = columns.back().holds == Holds::text;
    layout.least_cells = columns.size() - (layout.free_tail ? 1 : 0);
    return;
  }
  const auto may_be_empty = [&](std::size_t column) {
    const auto is_empty = [&](const Row& row) { return row.cells.size() == width && row[column].empty(); };
    return !has_values(columns[column]) || std::ranges::any_of(rows, is_empty);
  };
  layout.least_cells = width;
  while (layout.least_cells > 1 && may_be_empty(layout.least_cells - 1)) --layout.least_cells;
}

/// What looks like titles above the data may be a table of another shape. `rows` end with the first row of data.
void refuse_table_above(std::span<const Row> rows, const Lines& lines) {
  constexpr std::size_t least_rows = 20;  // more than the numbers among an instrument's settings
  std::size_t run = 0;
  for (const Row& row : rows) {
    const auto is_text = [](const std::string& cell) { return classify(cell) == Holds::text; };
    const bool values = &row != &rows.back() && std::ranges::none_of(row.cells, is_text);
    if (!values && run >= least_rows) throw another_table(lines, row.line, row[0]);
    run = values ? run + 1 : 0;
  }
}

}  // namespace

std::string Layout::title(std::size_t column) const {
  return columns[column].name.empty() ? fmt::format("column {}", column + 1) : "column " + shown(columns[column].name);
}

std::string Layout::setting(std::size_t column) const {
  const std::string& name = columns[column].name;
  const bool plain = std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  const bool unique = !name.empty() && std::ranges::count(columns, name, &Column::name) == 1;
  return plain && unique ? name : std::to_string(column + 1);
}

bool Layout::has_clock(std::size_t column) const {
  return column + 1 < columns.size() && columns[column].holds == Holds::dates &&
         columns[column + 1].holds == Holds::clocks && rows.back()[column].find(':') == std::string_view::npos;
}

Decimal Layout::decimal(std::size_t column) const {
  constexpr int enough = 25;
  constexpr std::size_t voters = 32;
  int lead = 0;  // of points over commas
  const auto vote = [&](std::size_t i) {
    for (auto row = rows.begin(); row != rows.end() && std::abs(lead) < enough; ++row) {
      const Decimal mark = mark_of((*row)[i]);
      lead += mark == Decimal::point ? 1 : mark == Decimal::comma ? -1 : 0;
    }
  };
  vote(column);
  for (std::size_t i = 0; i < std::min(columns.size(), voters) && lead == 0; ++i) {
    if (columns[i].holds == Holds::numbers) vote(i);
  }
  return lead > 0 ? Decimal::point : lead < 0 ? Decimal::comma : Decimal::unknown;
}

InputError another_table(const Lines& lines, std::uint64_t line, std::string_view cell) {
  const auto [first, last] = lines.range();
  return {lines.at(line),
          fmt::format("{} interrupts the data, so another table seems to begin on line {}; set lines to {}-{} for the "
                      "one above, or to {}-{} for the one below",
                      shown(cell), line, first, line - 1, line, last == UINT64_MAX ? "" : std::to_string(last))};
}

Layout find_layout(Lines& lines, const Request& request) {
  const std::string_view text = first_lines(lines.ahead());
  Layout layout;
  layout.separator = find_separator(text, request.decimal);
  Sample sample = split_sample(text, layout.separator, lines);
  const std::span<const Row> rows = sample.rows;
  if (rows.empty()) throw InputError(lines.at(0), "holds no data");

  layout.columns.resize(usual_width(rows.last(std::min(rows.size(), 4 * probe_rows))));
  if (layout.columns.size() > max_columns) {
    throw InputError(lines.at(0), fmt::format("has {} columns; the limit is {}, and a series must run down a column",
                                              layout.columns.size(), max_columns));
  }
  for (std::size_t i = 0; i < layout.columns.size(); ++i) layout.columns[i].holds = usual_content(rows, i);
  find_row_limits(layout, rows.subspan(rows.size() / 2));

  const std::size_t first = find_first_data_row(sample.rows, layout, request);
  if (first == rows.size()) {
    throw InputError(
        lines.at(rows.back().line),
        fmt::format("found no rows of numbers or dates up to this line, which begins {}", shown(rows.back()[0])));
  }
  refuse_table_above(rows.first(first + 1), lines);
  layout.rows.assign(std::move_iterator(sample.rows.begin() + static_cast<std::ptrdiff_t>(first)),
                     std::move_iterator(sample.rows.end()));
  name_columns(layout, rows.first(first), sample.comments, request);

  const auto is_one_number = [](const Row& row) {
    return read_number(fmt::format("{},{}", row[0], row[1]), Decimal::comma).has_value() || is_missing(row[0]);
  };
  layout.commas_may_be_decimal = layout.separator == ',' && layout.columns.size() == 2 &&
                                 request.decimal == Decimal::unknown && layout.columns[1].name.empty() &&
                                 std::ranges::all_of(layout.rows, is_one_number);
  return layout;
}

}  // namespace longtau::table

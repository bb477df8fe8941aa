// Ordinary rows are read in place by a tight loop. Any other row is handed to a careful one, which has the last word
// and gives the messages.
#include "table/table.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/text.hpp"
#include "longtau/fields.hpp"
#include "table/layout.hpp"

namespace longtau::table {
namespace {

/// How the cells of one column are read.
struct Source {
  std::size_t column = 0;
  Holds holds = Holds::numbers;
  Decimal mark = Decimal::unknown;
  DateReader dates{DayOrder::unknown};
  double value = 0;  // in the current row

  std::optional<double> read_time(std::string_view cell) {
    return holds == Holds::dates ? dates.date(cell) : dates.clock(cell);
  }
};

/// Where values go: those of one source, plus the time of day from another.
struct Target {
  std::vector<double>* values;
  const Source* source;
  const Source* clock;
};

class Reader {
 public:
  Reader(Lines& lines, const Request& request)
      : lines_(lines), request_(request), layout_(find_layout(lines, request)), splitter_(layout_.separator) {
    for (const char c : {'\n', '\r', '"', layout_.separator}) ends_cell_[static_cast<unsigned char>(c)] = true;
    if (layout_.separator == blanks) ends_cell_['\t'] = true;
    by_column_.resize(layout_.columns.size());
  }

  Columns read(std::uint64_t bytes) {
    const Choice choice = choose_columns(layout_, request_, lines_.at(0));
    time_column_ = choice.time;
    add_target(choice.first, result_.first);
    if (choice.second) add_target(*choice.second, result_.second);
    if (choice.time) add_target(*choice.time, result_.time);

    // Pages that are reserved but never written cost no memory, whereas growing would copy the column.
    const std::string_view start = lines_.ahead();
    const auto rows = bytes * static_cast<std::uint64_t>(std::ranges::count(start, '\n')) / start.size();
    for (const Target& target : targets_) target.values->reserve(rows + rows / 2);

    while (lines_.number() + 1 < layout_.rows.front().line) lines_.next();
    while (!lines_.ahead().empty()) {
      if (!footer_ && blank_rows_ == 0 && read_plain_rows()) continue;
      if (const auto line = lines_.next()) read_row(*line);
    }
    add_notes();
    return std::move(result_);
  }

 private:
  void add_target(std::size_t column, Series& series) {
    const Source* source = source_for(column);
    series.name = layout_.title(column);
    series.dates = source->holds != Holds::numbers;
    targets_.push_back({&series.values, source, layout_.has_clock(column) ? source_for(column + 1) : nullptr});
  }

  const Source* source_for(std::size_t column) {
    if (by_column_[column] != nullptr) return by_column_[column];
    Source& source = *sources_.emplace_back(std::make_unique<Source>());
    source.column = column;
    const Holds holds = layout_.columns[column].holds;
    if (holds == Holds::dates || holds == Holds::clocks) source.holds = holds;
    if (holds == Holds::dates) source.dates = DateReader(day_order(column));
    source.mark = request_.decimal != Decimal::unknown ? request_.decimal : layout_.decimal(column);
    return by_column_[column] = &source;
  }

  /// One day above the twelfth settles the order.
  DayOrder day_order(std::size_t column) const {
    if (request_.order != DayOrder::unknown) return request_.order;
    DateReader unordered(DayOrder::unknown), by_day(DayOrder::day_first), by_month(DayOrder::month_first);
    const Row* doubtful = nullptr;
    for (const Row& row : layout_.rows) {
      if (doubtful == nullptr && unordered.date(row[column])) return DayOrder::unknown;
      const bool day_first = by_day.date(row[column]).has_value();
      if (day_first != by_month.date(row[column]).has_value())
        return day_first ? DayOrder::day_first : DayOrder::month_first;
      if (day_first && doubtful == nullptr) doubtful = &row;
    }
    if (doubtful == nullptr) return DayOrder::unknown;
    throw InputError(
        lines_.at(doubtful->line),
        fmt::format("{} in {} could have the day or the month first; set dates to day_first or month_first",
                    shown((*doubtful)[column]), layout_.title(column)));
  }

  void keep_row() {
    for (const Target& target : targets_) {
      target.values->push_back(target.source->value + (target.clock != nullptr ? target.clock->value : 0.0));
    }
  }

  /// Reads rows while they are ordinary, and returns whether all lines at hand were.
  bool read_plain_rows() {
    const std::string_view text = lines_.ahead();
    const char* const end = text.data() + text.size();
    const char* at = text.data();
    std::uint64_t rows = 0;
    for (const char* next = nullptr; at != end && (next = read_plain_row(at, end)) != nullptr; at = next, ++rows)
      keep_row();
    lines_.consume(static_cast<std::size_t>(at - text.data()), rows);
    return at == end;
  }

  /// Returns the start of the next row, or null. The text ends in a line feed, which stops every loop here.
  [[gnu::flatten]] const char* read_plain_row(const char* at, const char* end) {
    const char separator = layout_.separator;
    const bool spaced = separator == blanks;
    const auto skip_blanks = [&] {
      while (*at == ' ' || (spaced && *at == '\t')) ++at;
    };
    skip_blanks();
    if (*at == '#' || *at == '%' || *at == '/' || *at == '`') return nullptr;
    for (auto source = by_column_.begin();;) {
      const bool quoted = *at == '"';
      if (quoted) ++at;
      const char* const start = at;
      if (*source != nullptr && (*source)->holds == Holds::numbers) {
        const char mark = static_cast<char>((*source)->mark);
        if (mark == separator && !quoted) return nullptr;
        const auto result = fast_float::from_chars_advanced(
            at, end, (*source)->value, fast_float::parse_options(fast_float::chars_format::general, mark));
        if (result.ec != std::errc() || !std::isfinite((*source)->value)) return nullptr;
        at = result.ptr;
      } else {
        while (quoted ? *at != '"' && *at != '\n' : !ends_cell_[static_cast<unsigned char>(*at)]) ++at;
        if (spaced && at == start) return nullptr;
        if (*source != nullptr) {
          const auto time = (*source)->read_time({start, at});
          if (!time) return nullptr;
          (*source)->value = *time;
        }
      }
      if (quoted && *at++ != '"') return nullptr;
      const char* const after = at;
      skip_blanks();
      if (++source == by_column_.end()) break;
      if (spaced ? at == after : *at++ != separator) return nullptr;
      skip_blanks();
    }
    if (*at == '\r') ++at;
    return *at == '\n' ? at + 1 : nullptr;
  }

  void read_row(std::string_view line) {
    if (is_comment(line)) return;
    const std::uint64_t number = lines_.number();
    splitter_.split(line, lines_);
    if (splitter_.blank()) {
      ++blank_rows_;
      return;
    }
    const auto& cells = splitter_.cells();
    try {
      check_width(number);
      for (const auto& source : sources_) {
        source->value = read_cell(source->column < cells.size() ? cells[source->column] : "", *source, number);
      }
    } catch (const InputError& error) {
      // A remark is a fault only if data follow it.
      if (!is_remark()) throw;
      if (!footer_) footer_ = error.problems().front();
      return;
    }
    if (footer_) throw InputError(footer_->where, footer_->message);
    if (std::ranges::count(request_.missing, "blank") > 0 && !time_column_) {
      for (const Target& target : targets_) target.values->resize(target.values->size() + blank_rows_, not_a_number);
    } else {
      skipped_rows_ += blank_rows_;
    }
    blank_rows_ = 0;
    keep_row();
  }

  /// Text alone in its row, and in a single column set apart as well.
  bool is_remark() const {
    const auto& cells = splitter_.cells();
    if (classify(cells.front()) != Holds::text || is_digit(cells.front().front())) return false;
    if (blank_rows_ > 0 || footer_) return true;
    return layout_.columns.size() > 1 &&
           std::all_of(cells.begin() + 1, cells.end(), [](auto cell) { return cell.empty(); });
  }

  /// A row of another width may have its cells in the wrong columns.
  void check_width(std::uint64_t number) const {
    const auto& cells = splitter_.cells();
    std::size_t count = cells.size();
    const std::size_t width = layout_.columns.size();
    if (count > width && cells[width].starts_with('#')) count = width;
    while (count > width && cells[count - 1].empty()) --count;
    const bool time_alone = count == 1 && time_column_ == 0;
    if ((count < layout_.least_cells && !time_alone) || (count > width && !layout_.free_tail)) {
      throw InputError(lines_.at(number),
                       fmt::format("the row that begins {} has {} cell{}, but the table has {} columns",
                                   shown(cells.front()), count, count == 1 ? "" : "s", width));
    }
  }

  double read_cell(std::string_view cell, Source& source, std::uint64_t number) const {
    const auto refuse = [&](std::string_view cause) {
      return InputError(lines_.at(number),
                        fmt::format("{} in {} {}", shown(cell), layout_.title(source.column), cause));
    };
    if (is_missing(cell) || std::ranges::count(request_.missing, lowercase(cell)) > 0) {
      if (source.column == time_column_)
        throw refuse("leaves the row without a time; set time to none to ignore the column");
      return not_a_number;
    }
    if (source.holds != Holds::numbers) {
      if (const auto time = source.read_time(cell)) return *time;
      throw refuse(source.holds == Holds::dates ? "is not a date like the others" : "is not a time of day");
    }
    if (source.mark == Decimal::unknown && !read_number(cell, Decimal::unknown) && is_number(cell)) {
      source.mark = mark_of(cell);
      // 1.234 is taken at its word, except between semicolons, which come from places that group thousands so.
      if (source.mark == Decimal::unknown && (layout_.separator == ';' || cell.find(',') != std::string_view::npos)) {
        throw refuse("could hold a decimal mark or a mark between thousands; set decimal to point or comma");
      }
      if (source.mark == Decimal::unknown) source.mark = Decimal::point;
    }
    if (const auto value = read_number(cell, source.mark)) return *value;
    if (is_number(cell)) throw refuse("has another decimal mark than the rest");
    if (source.column == time_column_) throw refuse("is not a time like the others");
    throw refuse("is not a finite number; if it marks a missing value, name it under missing");
  }

  void add_notes() {
    auto& notes = result_.notes;
    if (layout_.title_lines > 0) {
      notes.push_back(
          fmt::format("The data begin on line {}; besides any header, {} line(s) of text above were skipped.",
                      layout_.rows.front().line, layout_.title_lines));
    }
    if (skipped_rows_ > 0 && !time_column_ && !request_.events) {
      notes.push_back(
          fmt::format("{} empty row(s) between values were skipped. If they are missing values, set missing to blank.",
                      skipped_rows_));
    }
    if (footer_)
      notes.push_back(fmt::format("The text below the data, from line {}, was skipped.", footer_->where.line));
  }

  Lines& lines_;
  const Request& request_;
  Layout layout_;
  Splitter splitter_;
  std::array<bool, 256> ends_cell_{};
  std::vector<std::unique_ptr<Source>> sources_;
  std::vector<Source*> by_column_;  // null for a column that is not read
  std::vector<Target> targets_;
  std::optional<std::size_t> time_column_;
  std::size_t blank_rows_ = 0;  // since the last row of data
  std::size_t skipped_rows_ = 0;
  std::optional<Problem> footer_;
  Columns result_;
};

}  // namespace

Columns read_table(std::istream& input, const std::string& name, const Request& request, std::uint64_t bytes) {
  Lines lines(input, name);
  return Reader(lines, request).read(bytes);
}

}  // namespace longtau::table

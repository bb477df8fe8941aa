// Ordinary rows are read in place by a tight loop. Any other row is handed to a careful one, which has the last word
// and gives the messages.
#include "table/table.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>

#include "core/text.hpp"
#include "longtau/fields.hpp"
#include "table/collector.hpp"

namespace longtau::table {
namespace {

class Reader {
 public:
  Reader(Lines& lines, const Request& request)
      : lines_(lines),
        request_(request),
        layout_(find_layout(lines, request)),
        choice_(choose_columns(layout_, request, lines.at(0))),
        collector_(layout_, choice_, request, lines),
        splitter_(layout_.separator) {
    for (const char c : {'\n', '\r', '"', layout_.separator}) ends_cell_[static_cast<unsigned char>(c)] = true;
    if (layout_.separator == blanks) ends_cell_['\t'] = true;
  }

  Columns read(std::uint64_t bytes) {
    // Pages that are reserved but never written cost no memory, whereas growing would copy the column.
    const std::string_view start = lines_.ahead();
    const auto rows = bytes * static_cast<std::uint64_t>(std::ranges::count(start, '\n')) / start.size();
    collector_.reserve(rows + rows / 2);

    while (lines_.number() + 1 < layout_.rows.front().line) lines_.next();
    while (!lines_.ahead().empty()) {
      if (!end_ && blank_rows_ == 0 && read_plain_rows()) continue;
      if (const auto line = lines_.next()) read_row(*line);
    }
    Columns columns = collector_.finish();
    add_notes(columns.notes);
    return columns;
  }

 private:
  bool timed() const { return !choice_.time.empty(); }

  /// Reads rows while they are ordinary, and returns whether all lines at hand were.
  bool read_plain_rows() {
    const std::string_view text = lines_.ahead();
    const char* const end = text.data() + text.size();
    const char* at = text.data();
    std::uint64_t rows = 0;
    for (; at != end; ++rows) {
      const char* const next = read_plain_row(at, end);
      if (next == nullptr || (collector_.wants_row() && !collector_.keep_row(lines_.number() + rows + 1))) break;
      at = next;
    }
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
    const std::span<Source* const> sources = collector_.by_column();
    for (auto source = sources.begin();;) {
      const bool quoted = *at == '"';
      if (quoted) ++at;
      const char* const start = at;
      if (*source != nullptr && (*source)->reads == Source::Reads::numbers) {
        const char mark = static_cast<char>((*source)->mark);
        if (mark == separator && !quoted) return nullptr;
        const auto result = fast_float::from_chars_advanced(
            at, end, (*source)->value, fast_float::parse_options(fast_float::chars_format::general, mark));
        if (result.ec != std::errc() || !std::isfinite((*source)->value)) return nullptr;
        at = result.ptr;
      } else {
        while (quoted ? *at != '"' && *at != '\n' : !ends_cell_[static_cast<unsigned char>(*at)]) ++at;
        if (spaced && at == start) return nullptr;
        if (*source != nullptr && (*source)->reads != Source::Reads::text) {
          const auto time = (*source)->read_time({start, at});
          if (!time) return nullptr;
          (*source)->value = *time;
        }
      }
      if (*source != nullptr) (*source)->cell = {start, at};
      if (quoted && *at++ != '"') return nullptr;
      const char* const after = at;
      skip_blanks();
      if (++source == sources.end()) break;
      if (spaced ? at == after : *at++ != separator) return nullptr;
      skip_blanks();
    }
    if (*at == '\r') ++at;
    return *at == '\n' ? at + 1 : nullptr;
  }

  void read_row(std::string_view line) {
    if (is_comment(line)) return;
    const std::uint64_t number = lines_.number();
    splitter_.split(line, &lines_);
    if (splitter_.blank()) {
      ++blank_rows_;
      return;
    }
    const auto& cells = splitter_.cells();
    // Files that were joined repeat their header. Their times show whether they make one series.
    if ((timed() || request_.events) && repeats_header()) return;
    bool wanted = true;
    try {
      check_width(number);
      for (Source& source : collector_.sources())
        source.cell = source.column < cells.size() ? cells[source.column] : "";
      wanted = (cells.size() == 1 && is_remark()) || collector_.wants_row();
      if (wanted) read_cells(number);
      if (wanted && !collector_.join_times()) {
        throw InputError(lines_.at(number),
                         fmt::format("the row that begins {} names a day that does not exist", shown(cells.front())));
      }
    } catch (const InputError&) {
      const auto filled = std::ranges::find_if(cells, [](auto cell) { return !cell.empty(); });
      const InputError interruption = another_table(lines_, number, filled != cells.end() ? *filled : "");
      // A remark is a fault only if data follow it.
      if (is_remark()) {
        if (!end_) end_ = interruption.problems().front();
        if (remarks_from_ == 0) remarks_from_ = number;
        return;
      }
      if (!begins_table()) throw;
      throw end_ ? InputError(end_->where, end_->message) : interruption;
    }
    if (end_) throw InputError(end_->where, end_->message);
    if (choice_.months && cells.size() < layout_.least_cells)
      end_ = wrong_width(number, cells.size()).problems().front();
    const std::size_t blank_rows = std::exchange(blank_rows_, 0);
    if (!wanted) return;
    if (std::ranges::count(request_.missing, "blank") > 0 && !timed()) {
      collector_.keep_missing(blank_rows);
    } else {
      skipped_rows_ += blank_rows;
    }
    collector_.keep_row(number);
  }

  bool repeats_header() const {
    return !layout_.columns.back().name.empty() &&
           std::ranges::equal(splitter_.cells(), layout_.columns, {}, {}, &Column::name);
  }

  /// Text alone in its row, and in a single column set apart as well. Under years by months, all that is no year.
  bool is_remark() const {
    const auto& cells = splitter_.cells();
    if (choice_.months && choice_.time[0].column == 0)
      return cells.front().size() > 4 || !std::ranges::all_of(cells.front(), is_digit);
    if (classify(cells.front()) != Holds::text || is_digit(cells.front().front())) return false;
    if (blank_rows_ > 0 || end_) return true;
    return layout_.columns.size() > 1 &&
           std::all_of(cells.begin() + 1, cells.end(), [](auto cell) { return cell.empty(); });
  }

  /// Whether a row that cannot be read is set apart with another width, or is a header.
  bool begins_table() const {
    const auto& cells = splitter_.cells();
    if (remarks_from_ > 0 || (blank_rows_ > 0 && cells.size() != layout_.columns.size())) return true;
    const auto is_word = [](auto cell) { return cell.empty() || classify(cell) == Holds::text; };
    if (!std::ranges::all_of(cells, is_word)) return false;
    const bool names = std::ranges::adjacent_find(cells, std::not_equal_to()) != cells.end();
    return names || repeats_header() || cells.front().starts_with('[');
  }

  InputError wrong_width(std::uint64_t number, std::size_t count) const {
    return {lines_.at(number),
            fmt::format("the row that begins {} has {} cell{}, but the table has {} columns",
                        shown(splitter_.cells().front()), count, count == 1 ? "" : "s", layout_.columns.size())};
  }

  /// A row of another width may have its cells in the wrong columns. The last of years by months may be unfinished.
  void check_width(std::uint64_t number) const {
    const auto& cells = splitter_.cells();
    std::size_t count = cells.size();
    const std::size_t width = layout_.columns.size();
    if (count > width && cells[width].starts_with('#')) count = width;
    while (count > width && cells[count - 1].empty()) --count;
    const bool time_alone = timed() && count == choice_.time.size() && choice_.time[0].column == 0;
    if ((count < layout_.least_cells && !time_alone && !choice_.months) || (count > width && !layout_.free_tail))
      throw wrong_width(number, count);
  }

  /// Where all columns are read, a bad cell spoils only its own, as long as the row is one of data.
  void read_cells(std::uint64_t number) {
    std::vector<Source*> spoilt;
    std::exception_ptr fault;
    bool data = false;
    for (Source& source : collector_.sources()) {
      if (source.reads == Source::Reads::text) continue;
      try {
        source.value = read_cell(source, number);
        data = data || !std::isnan(source.value);
      } catch (const InputError&) {
        if (!request_.whole || source.is_time) throw;
        fault = std::current_exception();
        spoilt.push_back(&source);
      }
    }
    if (fault && !data) std::rethrow_exception(fault);
    for (Source* source : spoilt) {
      source->spoilt = true;
      source->reads = Source::Reads::text;
    }
  }

  double read_cell(Source& source, std::uint64_t number) const {
    const std::string_view cell = source.cell;
    const auto refuse = [&](std::string_view cause) {
      return InputError(lines_.at(number),
                        fmt::format("{} in {} {}", shown(cell), layout_.title(source.column), cause));
    };
    if (is_missing(cell) || std::ranges::count(request_.missing, lowercase(cell)) > 0) {
      if (source.is_time)
        throw refuse("leaves the row without a time; if the rows run evenly from oldest to newest, set time to none");
      return not_a_number;
    }
    if (source.reads != Source::Reads::numbers) {
      if (const auto time = source.read_time(cell)) return *time;
      throw refuse(source.reads == Source::Reads::dates ? "is not a date like the others"
                                                        : "is not a time like the others");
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
    if (source.is_time) throw refuse("is not a time like the others");
    throw refuse(
        "is not a finite number; if it marks a missing value, name it under missing, and if it heads another table, "
        "choose one with lines");
  }

  void add_notes(std::vector<std::string>& notes) const {
    if (layout_.title_lines > 0) {
      notes.push_back(
          fmt::format("The data begin on line {}; besides any header, {} line(s) of text above were skipped.",
                      layout_.rows.front().line, layout_.title_lines));
    }
    if (skipped_rows_ > 0 && !timed() && !request_.events) {
      notes.push_back(
          fmt::format("{} empty row(s) between values were skipped. If they are missing values, set missing to blank.",
                      skipped_rows_));
    }
    if (remarks_from_ > 0)
      notes.push_back(fmt::format("The text below the data, from line {}, was skipped.", remarks_from_));
  }

  Lines& lines_;
  const Request& request_;
  Layout layout_;
  Choice choice_;
  Collector collector_;
  Splitter splitter_;
  std::array<bool, 256> ends_cell_{};
  std::size_t blank_rows_ = 0;  // since the last row of data
  std::size_t skipped_rows_ = 0;
  std::uint64_t remarks_from_ = 0;
  std::optional<Problem> end_;  // what is wrong if more data follow
};

}  // namespace

Columns read_table(std::istream& input, const std::string& name, const Request& request, std::uint64_t bytes) {
  Lines lines(input, name, request.lines);
  return Reader(lines, request).read(bytes);
}

}  // namespace longtau::table

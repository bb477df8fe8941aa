#include "cli/rows.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "core/durations.hpp"
#include "core/text.hpp"

namespace longtau::cli {
namespace {

/// RFC 4180. A spreadsheet would run text that starts like a formula, so that gets a leading apostrophe.
std::string csv_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + replaced(std::move(text), "\"", "\"\"") + '"';
}

}  // namespace

RowWriter::RowWriter(Format format, std::vector<std::string> header) : format_(format), header_(std::move(header)) {
  for (std::string& name : header_) name = format_ == Format::csv ? csv_cell(name) : json_string(name) + ": ";
  buffer_ = format_ == Format::csv ? fmt::format("{}\n", fmt::join(header_, ",")) : "[";
}

void RowWriter::begin_cell() {
  if (format_ == Format::csv) {
    if (column_ > 0) buffer_ += ',';
    return;
  }
  buffer_ += column_ > 0 ? ", " : rows_ > 0 ? ",\n{" : "\n{";
  buffer_ += header_[column_];
}

void RowWriter::end_cell() {
  if (++column_ < header_.size()) return;
  buffer_ += format_ == Format::csv ? '\n' : '}';
  column_ = 0;
  ++rows_;
  if (buffer_.size() < (1U << 16)) return;
  print(buffer_);
  buffer_.clear();
}

void RowWriter::number(double value) {
  begin_cell();
  if (format_ == Format::json && !std::isfinite(value)) {
    buffer_ += "null";
  } else if (!std::isnan(value)) {
    fmt::format_to(std::back_inserter(buffer_), "{}", value);
  }
  end_cell();
}

void RowWriter::text(const std::string& value) {
  begin_cell();
  buffer_ += format_ == Format::csv ? csv_cell(value) : json_string(value);
  end_cell();
}

void RowWriter::element(const Variable& variable, std::size_t index) {
  variable.is_text() ? text(variable.text(index)) : number(variable, variable.number(index));
}

void RowWriter::number(const Variable& variable, double value) {
  const std::string& units = variable.attribute("units");
  units.empty() || std::isnan(value) ? number(value) : text(date_text(value, units));
}

void RowWriter::axes(const Result& result, std::size_t point) {
  const std::vector<std::size_t> position = result.position(point);
  for (std::size_t i = 0; i < position.size(); ++i) element(result[result.axes[i]], position[i]);
}

void RowWriter::finish() { print(format_ == Format::csv ? buffer_ : buffer_ + "\n]\n"); }

}  // namespace longtau::cli

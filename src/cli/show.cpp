#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/rows.hpp"
#include "cli/viewing.hpp"
#include "experiment/tables.hpp"

namespace longtau::cli {
namespace {

void write_rows(const Result& result, RowWriter::Format format) {
  const std::vector<const Variable*> columns = per_point(result);
  std::vector<std::string> header = result.axes;
  for (const Variable* column : columns) header.push_back(column->name);
  RowWriter rows(format, header);
  for (std::size_t point = 0, points = result.size(); point < points; ++point) {
    rows.axes(result, point);
    for (const Variable* column : columns) rows.element(*column, point);
  }
  rows.finish();
}

int show(const Arguments& arguments, const Catalogue& catalogue) {
  const Result result = result_to_view(arguments.text("result"), catalogue);
  const std::string format = arguments.text("format", "table");
  if (format == "table") {
    print(full_table(result));
  } else {
    write_rows(result, format == "csv" ? RowWriter::Format::csv : RowWriter::Format::json);
  }
  return outcome_of(result).missed > 0 ? exit_missed : exit_done;
}

}  // namespace

Command show_command() {
  return {"show",
          "Print one row for each point: every scalar, its error, and the expectations",
          {result_option(),
           {.name = "--format",
            .value = "FORMAT",
            .help = "A table for people, by default, or rows for other programs",
            .choices = {"table", "csv", "json"}}},
          show};
}

}  // namespace longtau::cli

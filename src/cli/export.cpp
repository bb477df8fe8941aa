#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/command.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "cli/rows.hpp"
#include "cli/viewing.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"

namespace longtau::cli {
namespace {

/// Curves that have the same abscissae, and so share rows.
struct Block {
  std::vector<const Variable*> abscissae;
  std::vector<const Variable*> curves;  ///< errors included
};

bool is_curve(const Variable& variable) { return !variable.attribute("abscissae").empty(); }

std::vector<const Variable*> abscissae_of(const Result& result, const Variable& curve) {
  auto found = mapped(words_of(curve.attribute("abscissae")), [&](const std::string& name) { return &result[name]; });
  const auto own = std::span(curve.dims).subspan(std::min(result.axes.size(), curve.dims.size()));
  const auto along = [](const Variable* abscissa, const std::string& dim) {
    return !abscissa->dims.empty() && abscissa->dims.back() == dim;
  };
  if (!std::ranges::equal(found, own, along))
    throw InputError(fmt::format("/{} does not match its abscissae", curve.name));
  return found;
}

/// `wanted` is an analysis, or one of its curves.
std::vector<Block> blocks_of(const Result& result, const std::string& wanted) {
  std::vector<Block> blocks;
  std::vector<std::string> known;
  bool exists = false;
  for (const Variable& variable : result.variables) {
    const std::string& analysis = variable.attribute("analysis");
    exists = exists || analysis == wanted;
    if (!is_curve(variable)) continue;
    if (std::ranges::count(known, analysis) == 0) known.push_back(analysis);
    if (analysis != wanted && variable.name != wanted) continue;
    const std::vector<const Variable*> abscissae = abscissae_of(result, variable);
    auto block = std::ranges::find(blocks, abscissae, &Block::abscissae);
    if (block == blocks.end()) block = blocks.insert(blocks.end(), {abscissae});
    block->curves.push_back(&variable);
    if (const Variable* errors = result.find(variable.name + "_err")) block->curves.push_back(errors);
  }
  if (!blocks.empty()) return blocks;
  if (exists) throw InputError(fmt::format("'{}' has no curves; 'longtau show' prints its scalars", wanted));
  throw InputError(fmt::format("the result has no curves of an analysis '{}'{}", wanted, suggestion(wanted, known)));
}

std::vector<const Variable*> columns_of(const std::vector<Block>& blocks) {
  std::vector<const Variable*> columns;
  for (const Block& block : blocks) {
    for (const Variable* abscissa : block.abscissae) {
      if (std::ranges::count(columns, abscissa) == 0) columns.push_back(abscissa);
    }
    columns.insert(columns.end(), block.curves.begin(), block.curves.end());
  }
  return columns;
}

/// A column goes without its analysis's name, unless an axis is called the same.
std::vector<std::string> header_of(const Result& result, const std::vector<const Variable*>& columns) {
  std::vector<std::string> header = result.axes;
  for (const Variable* column : columns) {
    const std::string name =
        column->name.substr(std::min(column->attribute("analysis").size() + 1, column->name.size()));
    header.push_back(std::ranges::count(result.axes, name) > 0 ? column->name : name);
  }
  return header;
}

void write_block(const Result& result, std::size_t point, const Block& block,
                 const std::vector<const Variable*>& columns, RowWriter& rows) {
  std::size_t size = 1;
  for (const Variable* abscissa : block.abscissae) size *= abscissa->shape.back();
  std::vector<double> cells(columns.size(), not_a_number);
  const auto cell = [&](const Variable* column) -> double& {
    return cells[std::ranges::find(columns, column) - columns.begin()];
  };
  for (std::size_t i = 0; i < size; ++i) {
    bool placed = true;
    for (std::size_t rest = i, d = block.abscissae.size(); d-- > 0;) {
      const Variable* abscissa = block.abscissae[d];
      const std::size_t length = abscissa->shape.back();
      cell(abscissa) = abscissa->number((abscissa->is_coordinate() ? 0 : point * length) + rest % length);
      placed = placed && !std::isnan(cell(abscissa));
      rest /= length;
    }
    for (const Variable* curve : block.curves) cell(curve) = curve->number(point * size + i);
    const auto known = [&](const Variable* curve) { return !std::isnan(cell(curve)); };
    if (!placed && std::ranges::none_of(block.curves, known)) continue;  // padding
    rows.axes(result, point);
    for (std::size_t c = 0; c < cells.size(); ++c) rows.number(*columns[c], cells[c]);
  }
}

int export_curves(const Arguments& arguments, const Catalogue& catalogue) {
  const Result result = result_to_view(arguments.text("result"), catalogue);
  const std::vector<Block> blocks = blocks_of(result, arguments.text("analysis"));
  const std::vector<const Variable*> columns = columns_of(blocks);
  const Variable& status = result["status"];
  RowWriter rows(RowWriter::Format::csv, header_of(result, columns));
  std::size_t pending = 0;
  for (std::size_t point = 0; point < status.size(); ++point) {
    if (status.number(point) == static_cast<int>(Status::pending)) {
      ++pending;
      continue;
    }
    for (const Block& block : blocks) write_block(result, point, block, columns, rows);
  }
  rows.finish();
  if (pending > 0)
    log_warning(fmt::format("{} of {} points are not finished, and are left out", pending, status.size()));
  return exit_done;
}

}  // namespace

Command export_command() {
  return {
      "export",
      "Print the curves of one analysis as tidy CSV",
      {result_option(),
       {.name = "analysis", .value = "ANALYSIS", .help = "An analysis, or one curve such as dfa_F", .required = true}},
      export_curves};
}

}  // namespace longtau::cli

/// The `report:` section of an experiment, on its way into a result's attributes and back.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "experiment/grid.hpp"
#include "longtau/result.hpp"

namespace longtau {

/// The axes that give each part of a figure, by their names in the result; empty where the report is to choose.
struct AxisChoice {
  std::vector<std::string> x, lines, panels;
};

/// A dataset to be drawn; one with a leading minus is drawn with its sign changed.
struct Plotted {
  std::string written;

  bool negated() const { return written.starts_with('-'); }
  std::string dataset() const { return written.substr(negated() ? 1 : 0); }
};

struct NamedFigure {
  std::string name;
  std::string caption;
  std::vector<Plotted> of;
  AxisChoice axes;
  /// For some axes, the indices of the values that are shown.
  std::map<std::string, std::vector<std::size_t>> when;
  /// Labels of axes and datasets, the section's own included.
  std::map<std::string, std::string> labels;
  /// Labels and their formulas in x.
  std::vector<std::pair<std::string, std::string>> draw;
  /// The expectations that stand beside it, if they are named.
  std::optional<std::vector<std::string>> expect;
};

struct ReportSection {
  std::string note;
  /// The axes and labels of the figures that have no name.
  NamedFigure others;
  std::vector<NamedFigure> figures;
};

/// What a result stores as its `report_` attributes, without that prefix.
std::map<std::string, std::string> read_report(const Value* section, const Grid& grid, Problems& problems);
/// Reports the datasets and expectations that the section names and the result will not have.
void check_report_names(const Value* section, const Experiment& experiment, const Catalogue& catalogue,
                        Problems& problems);
/// The section as `result` stores it.
ReportSection report_section_of(const Result& result);

}  // namespace longtau

/// Which axes of a sweep give panels and lines, and which of their values are drawn.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "report/figure.hpp"
#include "report/report.hpp"

namespace longtau::report {

/// One source, with all that is drawn over it.
struct Scene {
  const Source& source;
  /// Lone series of other files, such as measured data.
  std::vector<const Source*> guests;
  const std::vector<Guide>& guides;
  /// Sentences that say what was left out of the figures.
  std::set<std::string> omissions;
};

/// A value of an axis, or of several. Offsets along different axes add up to the index of a point.
struct Stop {
  std::string label;
  std::size_t offset = 0;
};

inline constexpr std::size_t most_lines = 8;
inline const std::string band_legend = "95% of replicas";

/// The swept axes that the experiment's `report:` section names, or else the best for each job; null where none is
/// left.
struct Layout {
  const Variable* x = nullptr;             ///< what scalars are drawn against
  const Variable* scalar_lines = nullptr;  ///< also the second axis of a heat map
  const Variable* curve_lines = nullptr;

  explicit Layout(const Result& result);
};

/// At most `most` values of `axis`; one nameless stop if it is null.
std::vector<Stop> stops_along(Scene& scene, const Variable* axis, std::size_t most);
/// Combinations of the values of all axes but these two, either of which may be null.
std::vector<Stop> panels_without(Scene& scene, const Variable* first, const Variable* second);

/// A value of a coordinate, in few digits.
std::string tick(const Variable& coordinate, std::size_t index);
/// A name stands for itself; a number needs its axis.
std::string legend_of(const Variable* axis, const std::string& value);
std::string label_of(const Variable& variable);
/// Such as "dfa of increments".
std::string analysis_title(const Variable& variable);

/// The dimensions that a quantity has besides the sweep's.
std::size_t own_rank(const Result& result, const Variable& variable);
/// Whether `variable` is the `_low` or `_high` edge of another quantity's band.
bool is_band_edge(const Result& result, const Variable& variable);
/// The guest's quantity of the same name, if it estimates the same thing.
const Variable* counterpart(const Source& guest, const Result& host, const Variable& variable);

/// The elements of `variable` at `indices`, with bars of one standard error.
Layer estimates(const Result& result, const Variable& variable, const std::vector<std::size_t>& indices);
/// Its band; one without elements if it has none.
Layer band(const Result& result, const Variable& variable, const std::vector<std::size_t>& indices);
std::vector<double> gather(const Variable& variable, const std::vector<std::size_t>& indices);

/// Adds one layer for each line, in that line's colour, or a single black one if all are the same. The legend gets one
/// entry.
void add_references(Figure& figure, std::vector<Layer> layers, const std::string& legend);

/// Figures of a curve against its abscissa, and of a scalar against the sweep; none if `variable` is drawn with
/// another.
std::vector<Figure> curve_figures(Scene& scene, const Variable& variable);
std::vector<Figure> scalar_figures(Scene& scene, const Variable& variable);

}  // namespace longtau::report

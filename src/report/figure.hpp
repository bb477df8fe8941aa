/// What a figure shows, apart from how it is drawn.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace longtau::report {

struct Scale {
  std::string label;
  bool logarithmic = false;
  /// Names of the positions 0, 1, 2...; empty for an axis of numbers.
  std::vector<std::string> names;
};

struct Layer {
  enum class Style { line, dashed, points, open_points, band };

  Style style = Style::line;
  std::string legend;  ///< empty for no entry
  std::string colour;
  std::size_t marker = 0;  ///< which shape of point, or which pattern of dashes
  /// NaN breaks a line. Points get bars from `low` to `high`, and a line gets a shade; a band has no `y`.
  /// A layer without elements is an entry of the legend alone.
  std::vector<double> x, y, low, high;
};

struct Figure {
  std::string name;  ///< the dataset that it shows
  std::string title;

  Scale x, y;
  std::vector<Layer> layers;
  /// For a heat map, which has no layers: one value for each pair of `y.names` and `x.names`, row by row.
  std::vector<double> cells;
  std::string cells_label;
};

/// One SVG document for each figure, or an empty string where there is nothing finite to show. All are drawn by one
/// run of gnuplot; throws Failure if that cannot be started or fails.
std::vector<std::string> draw(const std::vector<Figure>& figures);

/// The colour of line `index` of `count`, safe for colour-blind readers: a ramp if they are `ordered`.
std::string colour_of(std::size_t index, std::size_t count, bool ordered);
inline const std::string black = "#000000";

/// At most `most` of the indices below `count`, evenly spread, with both ends.
std::vector<std::size_t> spread(std::size_t count, std::size_t most);

/// Shortens a long layer to the extremes of each stretch, so that its outline stays. True if it was shortened.
bool thin(Layer& layer, std::size_t most);

}  // namespace longtau::report

/// From figures to SVG: gnuplot draws each plot, and the title, the legend and the notes are set around it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "report/figure.hpp"

namespace longtau::report {

inline constexpr int figure_width = 480;

/// The shapes of points, by gnuplot's numbers: a filled circle, square, triangle, diamond and inverted triangle. The
/// open one of each comes just before it.
inline constexpr std::array point_types{7, 5, 9, 13, 11};
inline constexpr std::array dash_patterns{"7,5", "2,3", "12,3,2,3"};
inline constexpr double shade_opacity = 0.22;

struct Plot {
  std::string svg;  ///< the elements, without a root; empty where there is nothing finite to show
  int height = 0;
  std::vector<std::string> notes;  ///< the names that the ticks had no room for
};

/// All are drawn by one run of gnuplot; throws Failure if that cannot be started or fails.
std::vector<Plot> plot(const std::vector<const Figure*>& figures);

struct Drawing {
  std::string saved;  ///< a whole SVG document
  std::string shown;  ///< the same with the titles that a page has anyway out of view; `data-view` shows them
};

Drawing compose(const Figure& figure, const Plot& plot);

}  // namespace longtau::report

/// One HTML page, which needs no network, from any results.
#pragma once

#include <string>
#include <vector>

#include "longtau/result.hpp"

namespace longtau::report {

struct Source {
  std::string name;  ///< short, such as the stem of its file
  Result result;
};

/// A formula in x to be drawn in every figure of a curve.
struct Guide {
  std::string dataset;
  std::string label;
  std::string formula;
};

struct Picture {
  std::string name;  ///< different for each, and safe as the name of a file
  std::string svg;
};

struct Report {
  std::string html;
  std::vector<Picture> pictures;  ///< the page's figures
};

/// Throws InputError for a guide that cannot be drawn, and Failure if gnuplot cannot be run.
Report make_report(const std::vector<Source>& sources, const std::vector<Guide>& guides = {});

}  // namespace longtau::report

/// An experiment file, and the grid of points that it stands for.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/point.hpp"

namespace longtau {

class Experiment {
 public:
  /// `tree` is `text` as parsed, and `sets` are the parsed `--set` options, each with its dotted `key`. Throws
  /// InputError with every problem, those of each point included.
  Experiment(const Value& tree, std::string text, const std::vector<Value>& sets, const Catalogue& catalogue);

  /// The number of points. They are numbered row-major over the axes.
  std::size_t size() const;
  /// Made on demand, so that a large grid takes no memory. Safe to call from any thread.
  PointSpec point(std::size_t index) const;
  /// Such as "preset=M1, form=eq10"; empty when nothing is swept.
  std::string label(std::size_t index) const;
};

}  // namespace longtau

#include "report/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace longtau::report {

std::string colour_of(std::size_t index, std::size_t count, bool ordered) {
  // Okabe and Ito's palette with grey for its faint yellow, and the darker nine tenths of viridis.
  static constexpr std::array distinct{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                       "#e69f00", "#56b4e9", "#882255", "#777777"};
  static constexpr std::array ramp{"#440154", "#482475", "#414487", "#355f8d", "#2a788e",
                                   "#21918c", "#22a884", "#44bf70", "#7ad151", "#bddf26"};
  if (!ordered || count <= 4) return distinct.at(index % distinct.size());
  return ramp.at(index * (ramp.size() - 1) / (count - 1));
}

std::vector<std::size_t> spread(std::size_t count, std::size_t most) {
  const std::size_t kept = std::min(count, most);
  std::vector<std::size_t> indices(kept);
  for (std::size_t i = 1; i < kept; ++i) indices[i] = (i * (count - 1) + (kept - 1) / 2) / (kept - 1);
  return indices;
}

bool thin(Layer& layer, std::size_t most) {
  const std::size_t size = layer.x.size();
  if (size <= most) return false;
  const auto& lows = layer.y.empty() ? layer.low : layer.y;
  const auto& highs = layer.y.empty() ? layer.high : layer.y;
  // Stretches are equally wide in the figure only if the abscissa is evenly spaced there, so the first samples, which
  // a logarithmic axis spreads out, get stretches that grow geometrically until they reach the common length.
  const std::size_t common = (2 * size + most - 1) / most;
  std::vector<std::size_t> kept;
  for (std::size_t begin = 0, end = 0; begin < size; begin = end) {
    end = std::min(size, begin + std::min(common, 1 + begin / 16));
    std::size_t lowest = begin, highest = begin;
    for (std::size_t i = begin; i < end; ++i) {
      if (lows[i] < lows[lowest] || std::isnan(lows[lowest])) lowest = i;
      if (highs[i] > highs[highest] || std::isnan(highs[highest])) highest = i;
    }
    kept.push_back(std::min(lowest, highest));
    if (lowest != highest) kept.push_back(std::max(lowest, highest));
  }
  for (auto* column : {&layer.x, &layer.y, &layer.low, &layer.high}) {
    if (column->empty()) continue;
    for (std::size_t i = 0; i < kept.size(); ++i) (*column)[i] = (*column)[kept[i]];
    column->resize(kept.size());
  }
  return true;
}

}  // namespace longtau::report

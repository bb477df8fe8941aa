#include "report/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "core/lists.hpp"

namespace longtau::report {

// gnuplot overflows near the ends of the range of doubles.
bool Scale::can_show(double value) const { return std::abs(value) < 1e150 && (!logarithmic || value > 1e-150); }

double Scale::level(double value) const { return logarithmic ? std::log(value) : value; }

void Extent::include(double value, const Scale& scale) {
  if (!scale.can_show(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

bool Figure::can_show(const Layer& layer) const {
  for (std::size_t i = 0; i < layer.top().size(); ++i) {
    if (can_show(layer, i)) return true;
  }
  return false;
}

Extent Figure::x_extent() const {
  Extent extent;
  for (const Layer& layer : layers) {
    for (std::size_t i = 0; i < layer.top().size(); ++i) {
      if (!can_show(layer, i)) continue;
      extent.include(layer.x[i] - layer.width / 2, x);
      extent.include(layer.x[i] + layer.width / 2, x);
    }
  }
  return extent;
}

Extent Figure::y_extent() const {
  Extent extent;
  for (const Layer& layer : layers) {
    for (std::size_t i = 0; i < layer.top().size(); ++i) {
      if (!can_show(layer, i)) continue;
      extent.include(layer.top()[i], y);
      if (layer.high.empty()) continue;
      extent.include(layer.high[i], y);
      extent.include(lower_end(layer, i), y);
    }
  }
  return extent;
}

double Figure::lower_end(const Layer& layer, std::size_t i) const {
  return y.logarithmic && !layer.y.empty() ? std::max(layer.low[i], layer.y[i] / 10) : layer.low[i];
}

std::string colour_of(std::size_t index, std::size_t count, bool ordered) {
  // Okabe and Ito's palette with grey for its faint yellow, and the darker nine tenths of viridis.
  static constexpr std::array distinct{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                       "#e69f00", "#56b4e9", "#882255", "#777777"};
  static constexpr std::array ramp{"#440154", "#482475", "#414487", "#355f8d", "#2a788e",
                                   "#21918c", "#22a884", "#44bf70", "#7ad151", "#bddf26"};
  if (!ordered || count <= 4) return distinct.at(index % distinct.size());
  return ramp.at(index * (ramp.size() - 1) / (count - 1));
}

std::string overlay_colour(std::size_t index) {
  static constexpr std::array colours{"#000000", "#882255", "#777777", "#8c6d31"};
  return colours.at(index % colours.size());
}

std::vector<std::size_t> spread(std::size_t count, std::size_t most) {
  const std::size_t kept = std::min(count, most);
  std::vector<std::size_t> indices(kept);
  for (std::size_t i = 1; i < kept; ++i) indices[i] = (i * (count - 1) + (kept - 1) / 2) / (kept - 1);
  return indices;
}

bool thin(Layer& layer, std::size_t most, const Scale& x) {
  const std::size_t size = layer.top().size();
  if (size <= most) return false;
  const std::vector<double>& lows = layer.y.empty() ? layer.low : layer.y;
  const std::vector<double>& highs = layer.top();
  // A logarithmic axis spreads out the first samples, so their stretches grow until they reach the common length.
  const std::size_t common = (2 * size + most - 1) / most;
  std::vector<std::size_t> kept;
  for (std::size_t begin = 0, end = 0; begin < size; begin = end) {
    end = std::min(size, begin + (x.logarithmic ? std::min(common, 1 + begin / 16) : common));
    std::size_t lowest = begin, highest = begin;
    for (std::size_t i = begin; i < end; ++i) {
      if (lows[i] < lows[lowest] || std::isnan(lows[lowest])) lowest = i;
      if (highs[i] > highs[highest] || std::isnan(highs[highest])) highest = i;
    }
    kept.push_back(std::min(lowest, highest));
    if (lowest != highest) kept.push_back(std::max(lowest, highest));
  }
  for (auto* column : {&layer.x, &layer.y, &layer.low, &layer.high}) {
    if (!column->empty()) *column = mapped(kept, [&](std::size_t i) { return (*column)[i]; });
  }
  return true;
}

void join_pieces(std::vector<Layer>& layers, const Figure& figure) {
  using Point = std::pair<double, double>;
  std::vector<Point> all;
  for (const Layer& layer : layers) {
    for (std::size_t i = 0; i < layer.x.size(); ++i) {
      if (figure.can_show(layer, i)) all.emplace_back(layer.x[i], layer.y[i]);
    }
  }
  if (layers.size() < 2 || all.empty() || figure.y.logarithmic) return;
  std::ranges::sort(all);
  // Each piece must agree with the others' interpolation to within the width of a drawn line.
  const auto [lowest, highest] = std::ranges::minmax(all, {}, &Point::second);
  for (std::size_t i = 1; i + 1 < all.size(); ++i) {
    const auto [x0, y0] = all[i - 1];
    const auto [x1, y1] = all[i + 1];
    const double between = x1 > x0 ? y0 + (y1 - y0) * (all[i].first - x0) / (x1 - x0) : y0;
    if (std::abs(all[i].second - between) > 0.004 * (highest.second - lowest.second)) return;
  }
  layers = {{.style = layers.front().style,
             .colour = layers.front().colour,
             .x = mapped(all, &Point::first),
             .y = mapped(all, &Point::second)}};
}

void add_together(Figure& figure, std::vector<Layer> layers, const std::string& legend) {
  std::erase_if(layers, [&](const Layer& layer) { return !figure.can_show(layer); });
  const auto like_first = [&](const Layer& layer) {
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    return std::ranges::equal(layer.y, layers.front().y, same) && std::ranges::equal(layer.x, layers.front().x, same);
  };
  if (layers.size() > 1 && !layers.front().y.empty() && std::ranges::all_of(layers, like_first)) {
    layers.resize(1);
    layers.front().colour = black;
  }
  for (Layer& layer : layers) layer.legend = legend;
  std::ranges::move(layers, std::back_inserter(figure.layers));
}

}  // namespace longtau::report

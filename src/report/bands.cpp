#include "report/bands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/lists.hpp"
#include "core/text.hpp"

namespace longtau::report {
namespace {

/// As a share of the plot's height: about three markers.
constexpr double narrow = 0.07;
constexpr std::size_t most_ratio_panels = 2;

struct Limits {
  double low = not_a_number;
  double high = not_a_number;

  bool known() const { return low <= high; }
  bool excludes(double y) const { return y < low || y > high; }
};

/// A band as a function of x: straight between its points, as it is drawn, and unknown beyond them.
class Envelope {
 public:
  Envelope(const Layer& band, const Figure& figure) : figure_(figure) {
    for (std::size_t i = 0; i < band.high.size(); ++i) {
      if (figure.x.can_show(band.x[i])) points_[band.x[i]] = {band.low[i], band.high[i]};
    }
  }

  Limits at(double x) const {
    const auto after = points_.lower_bound(x);
    if (after != points_.end() && after->first == x) return after->second;
    if (after == points_.end() || after == points_.begin()) return {};
    const auto& [x0, left] = *std::prev(after);
    const auto& [x1, right] = *after;
    const double share = (figure_.x.level(x) - figure_.x.level(x0)) / (figure_.x.level(x1) - figure_.x.level(x0));
    const auto between = [&](double a, double b) {
      return figure_.y.logarithmic && a > 0 && b > 0 ? a * std::pow(b / a, share) : std::lerp(a, b, share);
    };
    return {between(left.low, right.low), between(left.high, right.high)};
  }

 private:
  const Figure& figure_;
  std::map<double, Limits> points_;
};

bool is_narrow(const Layer& band, const Figure& figure) {
  const Extent extent = figure.y_extent();
  const double least = narrow * (figure.y.level(extent.high) - figure.y.level(extent.low));
  std::size_t points = 0, narrower = 0;
  for (std::size_t i = 0; i < band.high.size(); ++i) {
    if (!figure.can_show(band, i) || !(band.high[i] > band.low[i])) continue;
    ++points;
    narrower += figure.y.level(band.high[i]) - figure.y.level(band.low[i]) < least ? 1 : 0;
  }
  return 2 * narrower > points;
}

Figure ratio_panel(const Figure& figure, const Comparison& comparison) {
  const bool ratio = figure.y.logarithmic;
  Figure panel{.datasets = figure.datasets,
               .variant = joined({ratio ? "ratio" : "difference", comparison.name}, "-"),
               .panel = figure.panel,
               .inscription = {figure.y.label},
               .notes = figure.notes,
               .x = figure.x,
               .y = {ratio ? "ratio to the middle of the band" : "distance from the middle of the band", ratio}};
  const Envelope envelope(comparison.band, figure);
  const auto add = [&](Layer layer) {
    for (std::size_t i = 0; i < layer.top().size(); ++i) {
      const auto [low, high] = envelope.at(layer.x[i]);
      for (auto* column : {&layer.y, &layer.low, &layer.high}) {
        if (column->empty()) continue;
        (*column)[i] = ratio ? (*column)[i] / (std::sqrt(low) * std::sqrt(high)) : (*column)[i] - (low + high) / 2;
      }
    }
    layer.remark.clear();
    panel.layers.push_back(std::move(layer));
  };
  add(comparison.band);
  panel.layers.back().legend = joined({comparison.name, comparison.band.legend}, ", ");
  Layer outside;
  std::size_t compared = 0;
  for (const Layer& curve : comparison.curves) {
    add(curve);
    for (std::size_t i = 0; i < curve.y.size(); ++i) {
      if (!panel.can_show(panel.layers.back(), i)) continue;
      ++compared;
      if (!envelope.at(curve.x[i]).excludes(curve.y[i])) continue;
      outside.x.push_back(curve.x[i]);
      outside.y.push_back(panel.layers.back().y[i]);
    }
  }
  mark_outside(panel, std::move(outside), compared, "the band");
  return panel;
}

struct Count {
  std::size_t outside = 0;
  std::size_t compared = 0;
};

}  // namespace

void mark_outside(Figure& figure, Layer outside, std::size_t compared, const std::string& bands) {
  if (compared == 0) return;
  outside.style = Layer::Style::rings;
  outside.colour = red;
  outside.legend = fmt::format("outside {}: {} of {} points", bands, outside.x.size(), compared);
  if (outside.x.empty())
    figure.notes.insert(figure.notes.begin(), fmt::format("Outside {}: none of {} points.", bands, compared));
  figure.layers.push_back(std::move(outside));
}

std::vector<Figure> compare_with_bands(Figure& figure, const std::vector<Comparison>& comparisons) {
  // By the curve, and the point's place.
  std::map<std::tuple<std::string, std::size_t, double, double>, Count> points;
  std::vector<std::pair<double, const Comparison*>> by_share_outside;
  std::vector<std::string> counts;
  for (const Comparison& comparison : comparisons) {
    const Envelope envelope(comparison.band, figure);
    Count total;
    for (const Layer& curve : comparison.curves) {
      for (std::size_t i = 0; i < curve.y.size(); ++i) {
        if (!figure.can_show(curve, i) || !envelope.at(curve.x[i]).known()) continue;
        for (Count* count : {&total, &points[{curve.legend, comparison.row, curve.x[i], curve.y[i]}]}) {
          ++count->compared;
          count->outside += envelope.at(curve.x[i]).excludes(curve.y[i]) ? 1 : 0;
        }
      }
    }
    if (total.compared == 0) continue;
    counts.push_back(fmt::format("{}: {} of {}", comparison.name, total.outside, total.compared));
    if (is_narrow(comparison.band, figure))
      by_share_outside.emplace_back(static_cast<double>(total.outside) / static_cast<double>(total.compared),
                                    &comparison);
  }

  std::ranges::stable_sort(by_share_outside, {}, [](const auto& entry) { return entry.first; });
  by_share_outside.resize(std::min(by_share_outside.size(), most_ratio_panels));
  auto panels = mapped(by_share_outside, [&](const auto& entry) { return ratio_panel(figure, *entry.second); });

  Layer outside;
  bool several = false;
  for (const auto& [point, count] : points) {
    several = several || count.compared > 1;
    if (count.outside < count.compared) continue;
    outside.x.push_back(std::get<2>(point));
    outside.y.push_back(std::get<3>(point));
  }
  if (several) figure.notes.insert(figure.notes.begin(), "Outside the band of " + joined(counts, "; ") + ".");
  mark_outside(figure, std::move(outside), points.size(), several ? "every band" : "the band");
  return panels;
}

}  // namespace longtau::report

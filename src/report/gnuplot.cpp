/// Turns figures into a gnuplot script, and its output into SVG documents.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <span>
#include <string_view>

#include "longtau/error.hpp"
#include "longtau/fields.hpp"
#include "report/figure.hpp"
#include "report/process.hpp"

namespace longtau::report {
namespace {

using Style = Layer::Style;

constexpr std::size_t longest_legend = 56;

/// Text as a gnuplot string of at most `most` characters. Every ASCII sign that might mean something to gnuplot or to
/// XML travels as the private-use character U+E000 + its code, which is as wide, and which restore() turns back.
std::string literal(std::string_view text, std::size_t most = 64) {
  std::string out = "'";
  std::size_t characters = 0;
  for (const unsigned char c : text) {
    if ((c & 0xc0) != 0x80 && ++characters > most) return out + "…'";
    if (c < ' ' || c == 0x7f) {
      out += ' ';
    } else if (c > 0x7f || std::isalnum(c) != 0 || std::string_view(" .,-+=()/").find(char(c)) != std::string::npos) {
      out += char(c);
    } else {
      out += {'\xee', char(0x80 | c >> 6), char(0x80 | (c & 0x3f))};
    }
  }
  return out + "'";
}

std::string restore(std::string_view svg) {
  std::string out;
  for (std::size_t i = 0; i < svg.size(); ++i) {
    if (svg[i] == '\xee' && i + 2 < svg.size() && (svg[i + 1] == '\x80' || svg[i + 1] == '\x81')) {
      out += fmt::format("&#{};", std::max(32, (svg[i + 1] & 1) << 6 | (svg[i + 2] & 0x3f)));
      i += 2;
    } else if (svg[i] != '\t') {
      out += svg[i];
    }
  }
  return out;
}

/// gnuplot overflows near the ends of the range of doubles.
bool drawable(double value, const Scale& scale) {
  return std::abs(value) < 1e150 && (!scale.logarithmic || value > 1e-150);
}

bool drawable(const Layer& layer, std::size_t i, const Figure& figure) {
  return drawable(layer.x[i], figure.x) && drawable(layer.y.empty() ? layer.high[i] : layer.y[i], figure.y);
}

struct Extent {
  double low = infinity;
  double high = -infinity;

  void include(double value, const Scale& scale) {
    if (!drawable(value, scale)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  /// With a margin, which also gives a lone value a range.
  Extent padded(const Scale& scale) const {
    if (!scale.names.empty()) return {-0.5, double(scale.names.size()) - 0.5};
    if (scale.logarithmic) {
      const double factor = std::max(std::pow(high / low, 0.05), 1.01);
      return {low / factor, high * factor};
    }
    const double size = std::max(std::abs(low), std::abs(high));
    const double margin = high - low > 1e-9 * size ? 0.05 * (high - low) : size > 0 ? 0.1 * size : 1;
    return {low - margin, high + margin};
  }
};

std::vector<std::size_t> ticks_of(const Scale& scale) {
  return spread(scale.names.size(), scale.names.size() > 13 ? 6 : 13);
}

bool is_crowded(const Scale& scale) {
  const std::vector<std::size_t> ticks = ticks_of(scale);
  return std::ranges::any_of(ticks, [&](std::size_t i) { return (scale.names[i].size() + 1) * ticks.size() > 50; });
}

std::string axis(char name, const Scale& scale, Extent range) {
  std::string out = fmt::format("set {0}label {1} noenhanced{4}\nset {0}range [{2:.17e}:{3:.17e}]\n", name,
                                literal(scale.label, name == 'x' ? 64 : 44), range.low, range.high,
                                name == 'y' && scale.label.size() > 34 ? " font ',12'" : "");
  if (!scale.names.empty()) {
    std::vector<std::string> tics;
    for (const std::size_t i : ticks_of(scale))
      tics.push_back(fmt::format("{} {}", literal(scale.names[i], name == 'x' ? 18 : 9), i));
    const bool crowded = name == 'x' && is_crowded(scale);
    return out + fmt::format("set {}tics noenhanced {} ({})\n", name, crowded ? "rotate by 35 right" : "",
                             fmt::join(tics, ","));
  }
  // Over so short a range a logarithmic axis would look linear, and might have no tick.
  if (!scale.logarithmic || range.high < 4 * range.low) return out;
  out += fmt::format("set logscale {}\n", name);
  if (range.high > 60 * range.low) return out + fmt::format("set format {} '10^{{%T}}'\n", name);
  return out + fmt::format("do for [e={}:{}] {{ set {}tics add (2*10.**e, 5*10.**e) }}\n",
                           int(std::floor(std::log10(range.low))), int(std::floor(std::log10(range.high))), name);
}

/// Rows of x, y, low and high. Lower ends that a logarithmic axis cannot show reach its bottom.
std::string rows(const Layer& layer, const Figure& figure, double bottom) {
  std::string out;
  bool broken = false;
  for (std::size_t i = 0; i < layer.x.size(); ++i) {
    if (!drawable(layer, i, figure)) {
      broken = !out.empty();
      continue;
    }
    const double y = layer.y.empty() ? layer.high[i] : layer.y[i];
    const bool bounded = !layer.high.empty() && drawable(layer.high[i], figure.y) && !std::isnan(layer.low[i]);
    out += fmt::format("{}{} {} {} {}\n", broken ? "\n" : "", layer.x[i], y,
                       bounded ? std::max(layer.low[i], bottom) : y, bounded ? layer.high[i] : y);
    broken = false;
  }
  return out;
}

std::string plot_layers(const Figure& figure) {
  Extent x, y;
  for (const Layer& layer : figure.layers) {
    for (std::size_t i = 0; i < layer.x.size(); ++i) {
      if (!drawable(layer, i, figure)) continue;
      x.include(layer.x[i], figure.x);
      if (!layer.y.empty()) y.include(layer.y[i], figure.y);
      // The shade at the noisy end of a long line may be cut off.
      if (layer.high.empty() || (layer.style == Style::line && layer.x.size() > 2)) continue;
      y.include(layer.high[i], figure.y);
      if (!figure.y.logarithmic || layer.y.empty()) y.include(layer.low[i], figure.y);
    }
  }
  if (x.low > x.high) return {};
  y = y.padded(figure.y);
  std::string out = axis('x', figure.x, x.padded(figure.x)) + axis('y', figure.y, y);

  std::vector<std::string> shades, marks;
  for (const Layer& layer : figure.layers) {
    const std::string data = rows(layer, figure, y.low);
    const bool key_only = layer.x.empty() && !layer.legend.empty();
    if (data.empty() && !key_only) continue;
    const std::string block = fmt::format("$d{}", &layer - figure.layers.data());
    if (!key_only) out += fmt::format("{} << END\n{}END\n", block, data);
    const std::string title =
        layer.legend.empty() ? "notitle" : "title " + literal(layer.legend, longest_legend) + " noenhanced";
    const auto clause = [&](std::string_view columns, std::string_view style, bool titled) {
      return fmt::format("{} with {} lc rgb '{}' {}",
                         key_only ? "keyentry" : fmt::format("{} using {}", block, columns), style, layer.colour,
                         titled ? title : "notitle");
    };
    // Filled circle, square, triangle, diamond and inverted triangle; the open one of each comes just before it.
    const int marker = std::array{7, 5, 9, 13, 11}.at(layer.marker % 5);
    const bool lone = std::count(data.begin(), data.end(), '\n') == 1;
    if (layer.style == Style::open_points) {
      marks.push_back(clause("1:2", fmt::format("points pt {} ps 1", marker - 1), true));
    } else if (layer.style == Style::points || (lone && layer.style != Style::band)) {
      if (!layer.high.empty()) marks.push_back(clause("1:3:(0):($4-$3)", "vectors nohead", false));
      marks.push_back(
          clause("1:2", fmt::format("points pt {} ps {}", marker, layer.x.size() > 40 ? 0.42 : 0.62), true));
    } else {
      constexpr std::string_view shade = "filledcurves fs transparent solid 0.22 noborder";
      if (!layer.high.empty()) shades.push_back(clause("1:3:4", shade, false));
      if (layer.style == Style::band && key_only) marks.push_back(clause("", shade, true));
      if (layer.style == Style::dashed)
        marks.push_back(clause(
            "1:2", fmt::format("lines lw 1.3 dt {}", std::array{"(7,5)", "(2,3)", "(12,3,2,3)"}.at(layer.marker % 3)),
            true));
      if (layer.style == Style::line)
        marks.push_back(clause("1:2", layer.x.size() > 400 ? "lines lw 0.6" : "lines lw 1.6", true));
    }
  }
  shades.insert(shades.end(), marks.begin(), marks.end());
  return out + fmt::format("plot {}\n", fmt::join(shades, ", "));
}

std::string plot_cells(const Figure& figure) {
  Extent z;
  std::string out = "$cells << END\n";
  for (std::size_t i = 0; i < figure.cells.size(); ++i) {
    z.include(figure.cells[i], {});
    out += drawable(figure.cells[i], {}) ? fmt::format("{}", figure.cells[i]) : "NaN";
    out += (i + 1) % figure.x.names.size() == 0 ? '\n' : ' ';
  }
  if (z.low > z.high) return {};
  return out + "END\n" + axis('x', figure.x, Extent().padded(figure.x)) +
         axis('y', figure.y, Extent().padded(figure.y)) +
         fmt::format("set cblabel {} noenhanced\nset cbrange [{:.17e}:{:.17e}]\n", literal(figure.cells_label, 44),
                     z.padded({}).low, z.padded({}).high) +
         "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725') maxcolors 32\n"
         "set tics out\nplot $cells matrix with image notitle\n";
}

/// The canvas grows with the legend below the plot, so that all plots have one size.
std::string canvas(const Figure& figure, std::size_t index) {
  constexpr std::size_t width = 480, row_height = 21;
  std::size_t entries = 0, longest = 0;
  for (const Layer& layer : figure.layers) {
    entries += layer.legend.empty() ? 0 : 1;
    longest = std::max(longest, std::min(layer.legend.size(), longest_legend));
  }
  const std::size_t columns = std::clamp<std::size_t>(54 / (longest + 6), 1, 5);
  const std::size_t key_rows = (entries + columns - 1) / columns;
  const bool slanted = is_crowded(figure.x);
  const std::size_t below = 60 + key_rows * row_height + (slanted ? 50 : 0), height = 290 + below;
  return fmt::format(
      "reset\nset terminal svg size {},{} dynamic enhanced font 'Arial,14' name 'figure{}' background '#ffffff'\n"
      "set rmargin at screen {}\nset bmargin at screen {}\nset tmargin at screen {}\n"
      "set title {} noenhanced offset 0,-0.7\nset tics scale 0.7,0.35\nset xtics offset 0,0.2\nset xlabel offset "
      "0,0.6\n"
      "set key at screen 0.52, screen {} center bottom vertical maxrows {} Left reverse samplen 2 width {} "
      "noenhanced\n",
      width, height, index, figure.cells.empty() ? 0.96 : 0.73, double(below) / double(height), 1 - 28 / double(height),
      literal(figure.title), 4 / double(height), std::max<std::size_t>(key_rows, 1), longest < 5 ? 2 : -1);
}

}  // namespace

std::vector<std::string> draw(const std::vector<Figure>& figures) {
  std::string script = "set encoding utf8\n";
  std::vector<std::size_t> drawn;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const std::string plot = figures[i].cells.empty() ? plot_layers(figures[i]) : plot_cells(figures[i]);
    if (plot.empty()) continue;
    drawn.push_back(i);
    script += canvas(figures[i], i) + plot + "unset output\n";
  }
  std::vector<std::string> documents(figures.size());
  if (drawn.empty()) return documents;

  const std::string output = restore(filter({"gnuplot", "--default-settings"}, script));
  std::size_t end = 0;
  for (const std::size_t i : drawn) {
    const std::size_t begin = output.find("<svg", end);
    end = output.find("</svg>", begin);
    if (end == std::string::npos) throw Failure("gnuplot drew fewer figures than it was given");
    // A viewer would otherwise blur the cells of a heat map into one another.
    documents[i] = R"(<svg style="image-rendering:pixelated")" + output.substr(begin + 4, end - begin - 4) + "</svg>\n";
  }
  return documents;
}

}  // namespace longtau::report

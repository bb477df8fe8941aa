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
      const double factor = std::max(std::pow(high / low, 0.04), 1.01);
      return {low / factor, high * factor};
    }
    const double size = std::max(std::abs(low), std::abs(high));
    const double margin = high - low > 1e-9 * size ? 0.04 * (high - low) : size > 0 ? 0.1 * size : 1;
    return {low - margin, high + margin};
  }
};

std::string axis(char name, const Scale& scale, Extent range) {
  std::string out = fmt::format("set {0}label {1} noenhanced\nset {0}range [{2:.17e}:{3:.17e}]\n", name,
                                literal(scale.label, name == 'x' ? 64 : 44), range.low, range.high);
  if (!scale.names.empty()) {
    std::vector<std::string> tics;
    std::size_t longest = 0;
    for (const std::size_t i : spread(scale.names.size(), scale.names.size() > 13 ? 7 : 13)) {
      tics.push_back(fmt::format("{} {}", literal(scale.names[i], 18), i));
      longest = std::max(longest, scale.names[i].size());
    }
    const bool crowded = name == 'x' && (longest + 1) * tics.size() > 46;
    return out + fmt::format("set {}tics noenhanced {} ({})\n", name, crowded ? "rotate by 35 right" : "",
                             fmt::join(tics, ","));
  }
  if (!scale.logarithmic) return out + fmt::format("set format {} '%h'\n", name);
  out += fmt::format("set logscale {}\n", name);
  // A short range may hold no power of ten.
  if (range.high < 20 * range.low)
    return out + fmt::format("set {0}tics nologscale autofreq\nset format {0} '%h'\n", name);
  return out + fmt::format("set format {} '10^{{%T}}'\n", name);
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
      if (layer.high.empty() || layer.style == Style::line) continue;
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
    const std::string title = layer.legend.empty() ? "notitle" : "title " + literal(layer.legend, 26) + " noenhanced";
    const auto clause = [&](std::string_view columns, std::string_view style, bool titled) {
      return fmt::format("{} with {} lc rgb '{}' {}",
                         key_only ? "keyentry" : fmt::format("{} using {}", block, columns), style, layer.colour,
                         titled ? title : "notitle");
    };
    // Filled circle, square, triangle, diamond and inverted triangle; the open one of each comes just before it.
    const int marker = std::array{7, 5, 9, 13, 11}.at(layer.marker % 5);
    const bool lone = std::count(data.begin(), data.end(), '\n') == 1;
    if (layer.style == Style::open_points) {
      marks.push_back(clause("1:2", fmt::format("points pt {} ps 0.9", marker - 1), true));
    } else if (layer.style == Style::points || (lone && layer.style != Style::band)) {
      if (!layer.high.empty()) marks.push_back(clause("1:3:(0):($4-$3)", "vectors nohead", false));
      marks.push_back(clause("1:2", fmt::format("points pt {} ps 0.5", marker), true));
    } else {
      constexpr std::string_view shade = "filledcurves fs transparent solid 0.22 noborder";
      if (!layer.high.empty()) shades.push_back(clause("1:3:4", shade, false));
      if (layer.style == Style::band && key_only) marks.push_back(clause("", shade, true));
      if (layer.style == Style::dashed) marks.push_back(clause("1:2", "lines lw 1.3 dt (4,3)", true));
      if (layer.style == Style::line)
        marks.push_back(clause("1:2", layer.x.size() > 400 ? "lines lw 0.6" : "lines lw 1.6", true));
    }
  }
  shades.insert(shades.end(), marks.begin(), marks.end());
  out += "set key outside right top Left reverse samplen 1.5 spacing 1.1 font ',12' noenhanced";
  if (!figure.legend_title.empty()) out += " title " + literal(figure.legend_title, 26);
  return out + fmt::format("\nplot {}\n", fmt::join(shades, ", "));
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
         "set tics out\nset rmargin at screen 0.8\nplot $cells matrix with image notitle\n";
}

}  // namespace

std::vector<std::string> draw(const std::vector<Figure>& figures) {
  std::string script = "set encoding utf8\n";
  std::vector<std::size_t> drawn;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const std::string plot = figures[i].cells.empty() ? plot_layers(figures[i]) : plot_cells(figures[i]);
    if (plot.empty()) continue;
    drawn.push_back(i);
    script += fmt::format(
        "reset\nset terminal svg size 560,350 dynamic enhanced font 'Arial,13' name 'figure{}' background '#ffffff'\n"
        "set title {} noenhanced offset 0,-0.6\nset tics scale 0.7,0.35\n{}unset output\n",
        i, literal(figures[i].title), plot);
  }
  std::vector<std::string> documents(figures.size());
  if (drawn.empty()) return documents;

  const std::string output = restore(filter({"gnuplot", "--default-settings"}, script));
  std::size_t end = 0;
  for (const std::size_t i : drawn) {
    const std::size_t begin = output.find("<svg", end);
    end = output.find("</svg>", begin);
    if (end == std::string::npos) throw Failure("gnuplot drew fewer figures than it was given");
    documents[i] = output.substr(begin, end - begin) + "</svg>\n";
  }
  return documents;
}

}  // namespace longtau::report

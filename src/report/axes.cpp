#include "report/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/lists.hpp"
#include "report/text.hpp"

namespace longtau::report {
namespace {

/// In characters: what fits under a plot, beside it, and on one tick.
constexpr std::size_t row_width = 50, column_width = 36, tick_width = 18;
constexpr std::size_t most_ticks = 13;

std::vector<Tick> named_ticks(const Scale& scale, std::vector<std::string>& notes) {
  const std::vector<std::size_t> places = spread(scale.names.size(), scale.names.size() > most_ticks ? 7 : most_ticks);
  const auto names = shortened(mapped(places, [&](std::size_t i) { return scale.names[i]; }), tick_width);
  std::vector<Tick> ticks;
  for (std::size_t i = 0; i < places.size(); ++i) {
    ticks.push_back({static_cast<double>(places[i]), names[i]});
    if (width_of(names[i]) <= tick_width) continue;
    ticks.back().label = fmt::format("[{}]", notes.size() + 1);
    notes.push_back(ticks.back().label + " " + names[i]);
  }
  return ticks;
}

std::string tick_commands(char name, const std::vector<Tick>& ticks, bool slanted) {
  const auto items =
      mapped(ticks, [](const Tick& tick) { return fmt::format("{} {:.17e}", literal(tick.label), tick.place); });
  return fmt::format("set {}tics noenhanced {} ({})\n", name, slanted ? "rotate by 35 right font ',12'" : "",
                     fmt::join(items, ","));
}

/// The shortest step of 1, 2 or 5 times a power of ten that gives at most `most` ticks.
double round_step(Extent range, double most) {
  const double least = (range.high - range.low) / most, decade = std::pow(10, std::floor(std::log10(least)));
  return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

/// gnuplot's own would have six digits, and along the bottom run into each other when they are long.
std::vector<Tick> even_ticks(char name, Extent range) {
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  for (double most = 8;; --most) {
    const double step = round_step(range, most);
    const int digits = std::max(6, static_cast<int>(std::log10(size / step)) + 2);
    std::vector<Tick> ticks;
    std::size_t width = 0;
    for (std::int64_t i = std::llround(std::ceil(range.low / step)); static_cast<double>(i) * step <= range.high; ++i) {
      ticks.push_back({static_cast<double>(i) * step, fmt::format("{:.{}g}", static_cast<double>(i) * step, digits)});
      width = std::max(width, ticks.back().label.size());
    }
    if (name != 'x' || most <= 3 || (range.high - range.low) / step * static_cast<double>(width + 2) <= row_width)
      return ticks;
  }
}

/// At 1, 2 and 5 times the powers of ten.
std::vector<Tick> decade_ticks(Extent range) {
  std::vector<Tick> ticks;
  for (int power = static_cast<int>(std::floor(std::log10(range.low))); std::pow(10, power) <= range.high; ++power) {
    for (const double factor : {1, 2, 5}) {
      const double place = factor * std::pow(10, power);
      ticks.push_back({place, fmt::format("{:g}", place)});
    }
  }
  return ticks;
}

}  // namespace

std::string literal(std::string_view text) {
  std::string out = "'";
  for (const unsigned char c : text) {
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

std::string two_lines(std::string_view text, std::size_t width) {
  const std::vector<std::string> lines = wrapped(text, width);
  if (lines.size() < 2) return literal(text);
  return literal(lines.front()) + R"(."\n".)" + literal(elided(text.substr(lines.front().size()), width + 1));
}

Extent padded(Extent extent, const Scale& scale) {
  const auto [low, high] = extent;
  if (!scale.names.empty()) return {-0.5, static_cast<double>(scale.names.size()) - 0.5};
  if (scale.logarithmic) {
    const double factor = std::max(std::pow(high / low, 0.05), high > low * (1 + 1e-9) ? 1 : 1.01);
    return {low / factor, high * factor};
  }
  const double size = std::max(std::abs(low), std::abs(high));
  const double margin = high - low > 1e-12 * size ? 0.05 * (high - low) : size > 0 ? 0.1 * size : 1;
  return {low - margin, high + margin};
}

bool is_crowded(const Scale& scale) {
  std::vector<std::string> notes;
  const std::vector<Tick> ticks = named_ticks(scale, notes);
  return std::ranges::any_of(ticks, [&](const Tick& t) { return (width_of(t.label) + 1) * ticks.size() > row_width; });
}

std::string axis_commands(char name, const Scale& scale, Extent range, std::vector<std::string>& notes) {
  std::string out = fmt::format("set {0}label {1} noenhanced\nset {0}range [{2:.17e}:{3:.17e}]\n", name,
                                two_lines(scale.label, name == 'x' ? row_width : column_width), range.low, range.high);
  if (!scale.names.empty())
    return out + tick_commands(name, named_ticks(scale, notes), name == 'x' && is_crowded(scale));
  if (scale.calendar) {
    const std::vector<Tick> ticks = scale.calendar->ticks(range.low, range.high);
    if (!ticks.empty()) return out + tick_commands(name, ticks, false);
  }
  if (scale.logarithmic) out += fmt::format("set logscale {}\n", name);
  // A logarithmic axis needs two powers of ten to be read by them alone, and a factor of six for two of 1, 2 and 5.
  if (!scale.logarithmic || range.high < 6 * range.low)
    return out + tick_commands(name, even_ticks(name, range), false);
  if (range.high < 100 * range.low) return out + tick_commands(name, decade_ticks(range), false);
  return out + fmt::format("set format {} '10^{{%T}}'\n", name);
}

}  // namespace longtau::report

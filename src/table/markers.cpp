#include "table/markers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"

namespace longtau::table {
namespace {

/// Measured extremes are seldom equal twice, and hardly ever three times.
constexpr std::size_t repeated = 3;
/// Archives may have a mark for each of a few reasons.
constexpr std::size_t most_marks = 3;

struct Level {
  double value = 0;
  std::size_t count = 0;
};

/// Odd, so that it sees both of two series that take turns.
std::size_t stride_for(const std::vector<double>& values) { return values.size() / 4096 | 1; }

/// The distinct values in a sample of the series, rising, and the two ends of its range.
std::vector<Level> sample_levels(const std::vector<double>& values, Interval range) {
  std::vector<double> sample;
  for (std::size_t i = 0; i < values.size(); i += stride_for(values)) {
    if (!std::isnan(values[i])) sample.push_back(values[i]);
  }
  std::ranges::sort(sample);
  std::vector<Level> levels{{range.from, 0}};
  for (const double x : sample) {
    if (x != levels.back().value) levels.push_back({x, 0});
    ++levels.back().count;
  }
  if (levels.back().value != range.to) levels.push_back({range.to, 0});
  return levels;
}

bool is_all(char digit, double x) {
  return fmt::format("{:.7g}", std::abs(x)).find_first_not_of(std::string{digit, '.'}) == std::string::npos;
}

/// The values at one end of the range, against the rest.
struct End {
  std::vector<Level> marks;  ///< from the outermost
  Interval rest;
  double spacing = 0;   ///< of the nearest values of the rest
  bool varied = false;  ///< the rest are more than a few levels, such as 0 and 1

  bool looks_like_marks() const {
    const double inner = marks.back().value;
    const double gap = std::max(rest.from - inner, inner - rest.to), width = rest.to - rest.from;
    const bool lone_negative = marks.size() == 1 && inner < 0 && rest.from >= 0;
    if ((marks.size() == 1 || varied) &&
        std::ranges::all_of(marks, [](Level mark) { return mark.count >= repeated; })) {
      // A limit of the instrument, such as dry days or saturation, has values right beside it.
      if ((lone_negative && varied) || (gap > 0.1 * width && gap > 5 * spacing)) return true;
    }
    if (marks.size() == 1 && marks[0].count > 1 && gap > 100 * width) return true;
    return (lone_negative || gap > width * (std::abs(inner) >= 1e20 ? 1e6 : 1)) &&
           std::ranges::all_of(marks, is_spelt_like_mark, &Level::value);
  }
};

/// `levels` run inward from one end. What the sample suggests is checked on all `values`.
std::vector<double> marks_at_end(const std::vector<double>& values, std::span<const Level> levels) {
  for (std::size_t count = 1; count <= most_marks && count + 2 <= levels.size(); ++count) {
    const std::span<const Level> rest = levels.subspan(count);
    const std::size_t near = std::min<std::size_t>(rest.size() - 1, 8);
    const auto [least, greatest] = std::minmax(rest.front().value, rest.back().value);
    End end{{levels.begin(), levels.begin() + static_cast<std::ptrdiff_t>(count)},
            {least, greatest},
            std::abs(rest[near].value - rest[0].value) / static_cast<double>(near),
            rest.size() >= 5};
    // The sample may have missed rare marks, which matter only far out.
    for (Level& mark : end.marks) {
      if (std::abs(mark.value - rest[0].value) > greatest - least) mark.count = repeated;
    }
    if (!end.looks_like_marks()) continue;

    for (Level& mark : end.marks) mark.count = 0;
    for (const double x : values) {
      const auto mark = std::ranges::find(end.marks, x, &Level::value);
      if (mark != end.marks.end()) {
        ++mark->count;
      } else {
        end.rest = {std::min(end.rest.from, x), std::max(end.rest.to, x)};
      }
    }
    if (end.looks_like_marks()) return mapped(end.marks, &Level::value);
  }
  return {};
}

/// Whether a series that moves in small steps leaps to `value` and back. No leap is longer than `reach`.
bool is_leapt_to(const std::vector<double>& values, double value, double reach) {
  double travel = 0, steps = 0;
  for (std::size_t i = 1; i < values.size(); i += stride_for(values)) {
    const double step = std::abs(values[i] - values[i - 1]);
    if (std::isnan(step) || values[i] == value || values[i - 1] == value) continue;
    travel += step;
    ++steps;
  }
  const double leap = 10 * travel / steps;
  if (!(leap > 0 && leap < reach)) return false;
  std::vector<double> leaps;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if ((values[i] == value) != (values[i - 1] == value) && !std::isnan(values[i] - values[i - 1]))
      leaps.push_back(std::abs(values[i] - values[i - 1]));
  }
  if (leaps.size() < 4) return false;
  // Most, and not half, since a process that is reset leaps one way only.
  const auto quartile = leaps.begin() + std::ssize(leaps) / 4;
  std::ranges::nth_element(leaps, quartile);
  return *quartile > leap;
}

/// A mark may also lie within the range, or close to it. It is then much more common than the values beside it.
std::vector<double> mark_within(const std::vector<double>& values, std::span<const Level> levels) {
  if (levels.size() < 5) return {};
  const auto commonest = static_cast<std::size_t>(std::ranges::max_element(levels, {}, &Level::count) - levels.begin());
  for (const std::size_t i : {commonest, std::size_t{0}, levels.size() - 1}) {
    const auto [value, count] = levels[i];
    const std::size_t beside =
        std::max(i > 0 ? levels[i - 1].count : 0, i + 1 < levels.size() ? levels[i + 1].count : 0);
    if (count < repeated || count <= 2 * beside) continue;
    const double reach = std::max(std::abs(value - levels.front().value), std::abs(value - levels.back().value));
    if ((count > 5 * beside + 5 && value < 0 && is_all('9', value)) || is_leapt_to(values, value, reach))
      return {value};
  }
  return {};
}

}  // namespace

bool is_spelt_like_mark(double x) {
  const double size = std::abs(x);
  const auto is_end = [&](double power) { return size == power || size == power - 1; };
  return (size >= 99 && is_all('9', x)) || (size >= 777 && (is_all('8', x) || is_all('7', x))) || size >= 1e20 ||
         std::ranges::any_of(std::initializer_list<double>{0x1p15, 0x1p16, 0x1p31, 0x1p32}, is_end);
}

void refuse_markers(const Series& series, Interval range, const std::vector<std::string>& missing) {
  if (!(range.from < range.to) || !std::isfinite(range.to - range.from)) return;
  std::vector<Level> levels = sample_levels(series.values, range);
  std::size_t sampled = 0;
  for (const Level level : levels) sampled += level.count;
  // Zero, where it is the usual state, is a state of rest.
  const bool rests =
      std::ranges::any_of(levels, [&](Level level) { return level.value == 0 && 2 * level.count > sampled; });

  std::vector<double> marks;
  for (const auto find : {marks_at_end, marks_at_end, mark_within}) {
    if (marks.empty()) marks = find(series.values, levels);
    if (rests && std::ranges::count(marks, 0.0) > 0) marks.clear();
    std::ranges::reverse(levels);
  }
  if (marks.empty()) return;

  Interval rest{infinity, -infinity};
  std::size_t count = 0;
  for (const double x : series.values) {
    if (std::ranges::count(marks, x) > 0) {
      ++count;
    } else {
      rest = {std::min(rest.from, x), std::max(rest.to, x)};
    }
  }
  std::vector<std::string> words = missing;
  for (const double mark : marks) words.push_back(fmt::format("{}", mark + series.origin));
  const char* const quote = words.size() > 1 ? "'" : "";
  throw InputError(
      fmt::format("{} in {} looks like a mark for missing values: it stands apart in {} row(s), and the rest lie "
                  "between {} and {}; "
                  "set missing to {}{}{} if it is one, or {} if it is not",
                  fmt::join(std::span(words).last(marks.size()), " or "), series.name, count, rest.from + series.origin,
                  rest.to + series.origin, quote, fmt::join(words, " "), quote,
                  missing.empty() ? "to none" : "add none to missing"));
}

void require_squarable(Interval extremes, std::string_view name) {
  const double largest = std::max(-extremes.from, extremes.to);
  if (largest > 1e120 || (largest > 0 && largest < 1e-120)) {
    throw InputError(fmt::format("the largest value in {} has the size {:.3g}; rescale it to between 1e-120 and 1e120",
                                 name, largest));
  }
}

}  // namespace longtau::table

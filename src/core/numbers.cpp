// Numbers and ranges as users write them.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>

#include "core/bind.hpp"
#include "formula/formula.hpp"

namespace longtau {
namespace {

struct Range {
  double from = 0;
  double to = 0;
  std::optional<double> step;
  std::optional<std::int64_t> count;
  std::string scale;

  void describe(Fields& fields) {
    fields.add("from", from, "first value").required();
    fields.add("to", to, "last value").required();
    fields.add("step", step, "distance between values");
    fields.add("count", count, "number of values").within(closed(1, max_range_size));
    fields.add("scale", scale, "spacing of the values").one_of({"linear", "log"});
  }
};

/// Rounds away the last bits of from + i step, so that 0.35 + 7 * 0.05 is the number that "0.7" reads as.
double as_typed(double value, double magnitude) {
  if (magnitude == 0) return 0;
  const int decimals = 13 - static_cast<int>(std::floor(std::log10(magnitude)));
  if (decimals < 0) return value;
  const std::string text = fmt::format("{:.{}f}", value, decimals);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value + 0.0;  // never -0
}

std::vector<double> stepped(const Range& range, double step, const Value& written, const std::string& name) {
  const double steps = (range.to - range.from) / step;
  if (!std::isfinite(steps) || steps < 0) {
    throw InputError(written.where,
                     fmt::format("{} never gets from {} to {} in steps of {}", name, range.from, range.to, step));
  }
  if (steps >= max_range_size) {
    throw InputError(written.where,
                     fmt::format("{} has {:.3g} values; the limit is {}", name, steps + 1, max_range_size));
  }
  std::vector<double> values(static_cast<std::size_t>(steps + 1e-7) + 1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    // The rounding must not depend on `to`, or extending a range would move its values.
    const double offset = static_cast<double>(i) * step;
    values[i] = i == 0 ? range.from : as_typed(range.from + offset, std::max(std::abs(range.from), std::abs(offset)));
  }
  return values;
}

std::vector<double> spread(const Range& range, std::size_t count, bool logarithmic) {
  std::vector<double> values(count, range.from);
  for (std::size_t i = 1; i < count; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    const double value = logarithmic ? std::exp(std::lerp(std::log(range.from), std::log(range.to), share))
                                     : std::lerp(range.from, range.to, share);
    const double magnitude = logarithmic ? value : std::max(std::abs(range.from), std::abs(range.to));
    values[i] = i + 1 == count ? range.to : as_typed(value, magnitude);
  }
  return values;
}

/// 2003-01-31, 31/01/2003 and 2003-01 are no sums or quotients.
bool looks_like_date(const std::string& text) {
  if (text.size() > 10 || text.find_first_not_of("0123456789-/") != std::string::npos) return false;
  static const std::regex date(R"(\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}|\d{4}-0\d)");
  return std::regex_match(text, date);
}

}  // namespace

std::optional<double> to_number(const Value& value) {
  if (value.type != Value::Type::scalar) return std::nullopt;
  double number = 0;
  const char* end = value.text.data() + value.text.size();
  const auto [stop, error] = std::from_chars(value.text.data(), end, number);
  if (error != std::errc() || stop != end) {
    if (looks_like_date(value.text)) return std::nullopt;
    try {
      number = Formula(value.text)();
    } catch (const FormulaError&) {
      return std::nullopt;
    }
  }
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::vector<double> expand_range(const Value& written, const std::string& name, bool logarithmic) {
  Range range;
  std::vector<Problem> problems;
  bind_fields(fields_of(range), written, name, "a range", problems);
  if (!problems.empty()) throw InputError(std::move(problems));

  if (range.step && !range.count && range.scale != "log") return stepped(range, *range.step, written, name);
  if (logarithmic && !range.step && !range.count && range.from > 0 && range.to > 0) {
    range.count = 1 + std::lround(10 * std::abs(std::log10(range.to) - std::log10(range.from)));  // ten to a decade
  }
  if (range.step || !range.count) {
    throw InputError(written.where, name + " needs either a step, or a count (which may have scale: log)");
  }
  if (!range.scale.empty()) logarithmic = range.scale == "log";
  if (logarithmic && (range.from <= 0 || range.to <= 0)) {
    throw InputError(written.where, name + " is logarithmic, so from and to must be above 0");
  }
  return spread(range, static_cast<std::size_t>(*range.count), logarithmic);
}

}  // namespace longtau

#include "formats/conventions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/text.hpp"
#include "longtau/fields.hpp"
#include "table/cells.hpp"

namespace longtau::formats {
namespace {

/// A fill that is also an ordinary value marks a gap only in runs of this length. Unwritten stretches are long, and a
/// series that varies enough to be analysed seldom rests so long on that one value.
constexpr std::ptrdiff_t unwritten_run = 8;

/// Some writers give numbers as text.
std::vector<double> numbers_of(const Variable& variable, std::string_view key) {
  const Attribute& attribute = variable.attribute(key);
  if (const auto number = table::read_number(table::trimmed(attribute.text), table::Decimal::point)) return {*number};
  return attribute.numbers;
}

double number_of(const Variable& variable, std::string_view key, double otherwise) {
  const std::vector<double> numbers = numbers_of(variable, key);
  return numbers.empty() ? otherwise : numbers.front();
}

/// How a variable's numbers are stored.
class Storage {
 public:
  explicit Storage(const Variable& variable)
      : single_(variable.type == Type::real && variable.bytes == sizeof(float)),
        range_(std::ldexp(1, 8 * static_cast<int>(std::min<std::size_t>(variable.bytes, 16)))) {
    const std::string word = lowercase(variable.attribute("_Unsigned").text);
    to_unsigned_ = variable.type == Type::signed_integer && word == "true";
    to_signed_ = variable.type == Type::unsigned_integer && word == "false";
  }

  bool changes_sign() const { return to_unsigned_ || to_signed_; }

  /// A value or an attribute as it is meant. An attribute may be more precise than the values that it describes.
  double operator()(double x) const {
    if (to_unsigned_ && x < 0 && x >= -range_ / 2) return x + range_;
    if (to_signed_ && x >= range_ / 2 && x < range_) return x - range_;
    return single_ && std::abs(x) <= std::numeric_limits<float>::max() ? static_cast<float>(x) : x;
  }

 private:
  bool single_;
  double range_;
  bool to_unsigned_ = false;
  bool to_signed_ = false;
};

void mark_runs(std::vector<double>& values, double fill) {
  for (auto run = values.begin(); (run = std::search_n(run, values.end(), unwritten_run, fill)) != values.end();) {
    for (; run != values.end() && *run == fill; ++run) *run = not_a_number;
  }
}

void mark_fills(const Variable& variable, const Storage& stored, std::vector<double>& values) {
  for (const char* key : {"_FillValue", "missing_value"}) {
    for (const double mark : numbers_of(variable, key)) {
      if (!std::isnan(mark)) std::ranges::replace(values, stored(mark), not_a_number);
    }
  }
  if (!variable.fill || std::isnan(*variable.fill)) return;
  // Bytes have no value to spare, and a change of sign moves the default fill to the middle of the range.
  if (variable.default_fill && (variable.bytes == 1 || stored.changes_sign())) {
    mark_runs(values, stored(*variable.fill));
  } else {
    std::ranges::replace(values, stored(*variable.fill), not_a_number);
  }
}

/// Of the stored values.
Interval valid_range(const Variable& variable, const Storage& stored, double scale, double offset) {
  Interval range{number_of(variable, "valid_min", -infinity), number_of(variable, "valid_max", infinity)};
  if (const auto both = numbers_of(variable, "valid_range"); both.size() == 2) range = {both[0], both[1]};
  const auto is_real = [&](const char* key) { return variable.attribute(key).type == Type::real; };
  // Limits in floating point on packed integers are in unpacked units, as in the NCEP reanalysis.
  if (variable.type != Type::real && is_packed(variable) &&
      (is_real("valid_range") || is_real("valid_min") || is_real("valid_max"))) {
    const double from = (range.from - offset) / scale, to = (range.to - offset) / scale;
    return {std::min(from, to) - 0.5, std::max(from, to) + 0.5};
  }
  return {stored(range.from), stored(range.to)};
}

}  // namespace

bool is_packed(const Variable& variable) {
  return variable.attributes.contains("scale_factor") || variable.attributes.contains("add_offset");
}

std::vector<double> read_values(ArrayFile& file, const Variable& variable, const Slab& slab,
                                std::vector<std::string>& notes) {
  std::vector<double> values(slab.size());
  if (values.empty()) return values;
  file.read(variable, slab, values);
  const Storage stored(variable);
  if (stored.changes_sign()) std::ranges::transform(values, values.begin(), stored);
  mark_fills(variable, stored, values);

  const double scale = number_of(variable, "scale_factor", 1), offset = number_of(variable, "add_offset", 0);
  const Interval valid = valid_range(variable, stored, scale, offset);
  if (!is_packed(variable) && valid.from == -infinity && valid.to == infinity) {
    // Turns -0 into 0 as unpacking does, since the samples' bits are in the keys of stored sums.
    for (double& value : values) value += 0.0;
    return values;
  }
  std::size_t invalid = 0;
  for (double& value : values) {
    const bool outside = value < valid.from || value > valid.to;
    invalid += outside ? 1 : 0;
    value = outside ? not_a_number : value * scale + offset;
  }
  if (invalid > 0)
    notes.push_back(
        fmt::format("{} value(s) of {} lie outside its valid range, and are gaps.", invalid, variable.title()));
  return values;
}

}  // namespace longtau::formats

#include "formats/coordinates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/lists.hpp"
#include "formats/conventions.hpp"
#include "longtau/error.hpp"
#include "table/cells.hpp"

namespace longtau::formats {
namespace {

/// Coordinates are often kept or computed in single precision, and shown to seven digits.
constexpr double coordinate_tolerance = 1e-6;
constexpr std::size_t most_shown = 8;

std::optional<double> number_in(std::string_view text) { return table::read_number(text, table::Decimal::point); }

/// The values of a variable that lies along a dimension: numbers or text.
class List {
 public:
  List(ArrayFile& file, const Variable& variable) : single_(variable.type == Type::real && variable.bytes == 4) {
    std::vector<std::string> notes;
    if (variable.type != Type::text) numbers_ = read_values(file, variable, Slab::whole(variable), notes);
    if (variable.type == Type::text) texts_ = file.read_text(variable);
    for (std::string& text : texts_) text = std::string(table::trimmed(text));
  }

  std::size_t size() const { return numbers_.size() + texts_.size(); }
  bool has_numbers() const {
    return !numbers_.empty() ||
           std::ranges::any_of(texts_, [](const auto& text) { return number_in(text).has_value(); });
  }

  std::string text(std::size_t i) const {
    if (numbers_.empty()) return texts_[i];
    return single_ ? fmt::format("{}", static_cast<float>(numbers_[i])) : fmt::format("{}", numbers_[i]);
  }
  std::string yaml(std::size_t i) const { return numbers_.empty() ? fmt::format("{:?}", texts_[i]) : text(i); }

  std::vector<std::size_t> find(const std::string& value) const {
    const std::optional<double> number = number_in(value);
    if (numbers_.empty() || !number)
      return indices_where(texts_.size(), [&](std::size_t i) { return texts_[i] == value; });
    const double near = numbers_[nearest(*number)];
    // Whole numbers are names, and the next one is another station however large they are.
    const bool whole = near == std::round(near) && *number == std::round(*number);
    if (!(std::abs(near - *number) <= (whole ? 0 : coordinate_tolerance * std::max(1.0, std::abs(near))))) return {};
    return indices_where(numbers_.size(), [&](std::size_t i) { return numbers_[i] == near; });
  }

  /// For one who asked for `value` in vain.
  std::string offer(const std::string& value) const {
    std::vector<std::string> some;
    for (std::size_t i = 0; i < size() && some.size() <= most_shown; ++i) {
      if (std::ranges::count(some, yaml(i)) == 0) some.push_back(yaml(i));
    }
    const bool more = some.size() > most_shown;
    if (more) some.back() = "...";
    const std::optional<double> number = number_in(value);
    const std::string near = more && number && !numbers_.empty() ? "; the nearest is " + text(nearest(*number)) : "";
    return fmt::format("{}{}", fmt::join(some, ", "), near);
  }

 private:
  std::size_t nearest(double number) const {
    const auto distance = [&](double x) { return std::isnan(x) ? HUGE_VAL : std::abs(x - number); };
    return static_cast<std::size_t>(std::ranges::min_element(numbers_, {}, distance) - numbers_.begin());
  }

  bool single_;
  std::vector<double> numbers_;
  std::vector<std::string> texts_;
};

}  // namespace

bool same(const Dimension& a, const Dimension& b) {
  return a.size == b.size && (a.name == b.name || a.name.empty() || b.name.empty());
}

std::vector<const Variable*> neighbours(const ArrayFile& file, const Variable& variable) {
  std::vector<const Variable*> found;
  for (const Variable& other : file.variables()) {
    if (&other != &variable && group_name(variable.name).starts_with(group_name(other.name))) found.push_back(&other);
  }
  const auto depth = [](const Variable* other) { return group_name(other->name).size(); };
  if (!group_name(variable.name).empty()) std::ranges::stable_sort(found, std::greater(), depth);
  return found;
}

bool lies_along(const Variable& variable, const Dimension& dimension) {
  const auto is_it = [&](const Dimension& own) { return same(own, dimension); };
  const auto is_long = [](const Dimension& own) { return own.size > 1; };
  return std::ranges::any_of(variable.dimensions, is_it) &&
         std::ranges::count_if(variable.dimensions, is_long) == (dimension.size > 1 ? 1 : 0);
}

bool is_coordinate(const Variable& variable) {
  return variable.dimensions.size() == 1 && !variable.name.empty() &&
         base_name(variable.dimensions.front().name) == base_name(variable.name);
}

std::string axis_name(const Variable& variable, std::size_t dimension) {
  if (const std::string& name = variable.dimensions[dimension].name; !name.empty()) return std::string(base_name(name));
  if (variable.dimensions.size() == 2) return dimension == 0 ? "row" : "column";
  return fmt::format("dim{}", dimension + 1);
}

Axis::Axis(ArrayFile& file, const Variable& variable, Dimension dimension, std::string name)
    : file_(&file), dimension_(std::move(dimension)), name_(std::move(name)), lists_(neighbours(file, variable)) {
  std::erase_if(lists_, [&](const Variable* other) { return !lies_along(*other, dimension_); });
}

const Variable* Axis::coordinate() const { return dimension_.name.empty() ? nullptr : list_called(name_); }

const Variable* Axis::list_called(const std::string& key) const {
  const auto found = std::ranges::find_if(
      lists_, [&](const Variable* list) { return list->name == key || base_name(list->name) == key; });
  return found == lists_.end() ? nullptr : *found;
}

std::vector<const Variable*> Axis::labels() const {
  std::vector<const Variable*> found;
  if (coordinate() != nullptr) found.push_back(coordinate());
  for (const Variable* list : lists_) {
    if (list != coordinate() && (list->type == Type::text || list->attributes.contains("cf_role")))
      found.push_back(list);
  }
  return found;
}

std::vector<std::size_t> Axis::find(const std::string& key, const std::string& value) const {
  std::vector<std::string> offers;
  // A number that could be a label is never taken for a position.
  bool counted = is_called(key);
  for (const Variable* variable : is_called(key) ? labels() : std::vector{list_called(key)}) {
    const List list(*file_, *variable);
    if (auto found = list.find(value); !found.empty()) return found;
    counted = counted && !list.has_numbers();
    offers.push_back(fmt::format("{} holds {}", table::shown(variable->name), list.offer(value)));
  }
  if (counted) {
    const double place = number_in(value).value_or(0);
    if (place >= 1 && place <= static_cast<double>(size()) && place == std::round(place))
      return {static_cast<std::size_t>(place) - 1};
    offers.push_back(fmt::format("its places are counted from 1 to {}", size()));
  }
  throw InputError(fmt::format("where: there is no {} {}; {}", key, table::shown(value), fmt::join(offers, "; ")));
}

std::string Axis::label(std::size_t index) const {
  for (const Variable* variable : labels()) {
    const List list(*file_, *variable);
    if (list.find(list.text(index)).size() == 1) return list.yaml(index);
  }
  return std::to_string(index + 1);
}

std::vector<std::string> Axis::names(const std::string& key) const {
  for (const Variable* variable : is_called(key) ? labels() : std::vector{list_called(key)}) {
    const List list(*file_, *variable);
    auto names = mapped(indices_below(list.size()), [&](std::size_t i) { return list.text(i); });
    if (!is_called(key) || std::set(names.begin(), names.end()).size() == size()) return names;
  }
  return mapped(indices_below(size()), [](std::size_t i) { return std::to_string(i + 1); });
}

}  // namespace longtau::formats

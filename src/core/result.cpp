#include "longtau/result.hpp"

#include <algorithm>
#include <cmath>

#include "core/durations.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "longtau/error.hpp"
#include "longtau/fields.hpp"

namespace longtau {
namespace {

const std::string& text_at(const std::map<std::string, std::string>& attributes, const std::string& key) {
  static const std::string none;
  const auto found = attributes.find(key);
  return found == attributes.end() ? none : found->second;
}

}  // namespace

std::size_t Variable::size() const {
  return std::visit([](const auto& values) { return values.size(); }, data);
}

double Variable::number(std::size_t index) const {
  if (const auto* numbers = std::get_if<std::vector<double>>(&data)) return numbers->at(index);
  if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&data))
    return static_cast<double>(integers->at(index));
  return not_a_number;
}

std::string Variable::text(std::size_t index) const {
  if (is_text()) return std::get<std::vector<std::string>>(data).at(index);
  const std::string& units = attribute("units");
  if (units.empty() || std::isnan(number(index))) return number_text(number(index));
  return date_text(number(index), units);
}

const std::string& Variable::attribute(const std::string& key) const { return text_at(attributes, key); }

const Variable* Result::find(std::string_view name) const {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  return found == variables.end() ? nullptr : &*found;
}

const Variable& Result::operator[](std::string_view name) const {
  if (const Variable* found = find(name)) return *found;
  throw InputError("the result has no '" + std::string(name) + "'" +
                   suggestion(name, mapped(variables, &Variable::name)));
}

const std::string& Result::attribute(const std::string& key) const { return text_at(attributes, key); }

std::size_t Result::size() const {
  std::size_t points = 1;
  for (const std::string& axis : axes) points *= (*this)[axis].size();
  return points;
}

std::vector<std::size_t> Result::position(std::size_t point) const {
  std::vector<std::size_t> indices(axes.size());
  for (std::size_t i = axes.size(); i-- > 0;) {
    const std::size_t length = (*this)[axes[i]].size();
    indices[i] = point % length;
    point /= length;
  }
  return indices;
}

std::string Result::label(std::size_t point) const {
  const std::vector<std::size_t> indices = position(point);
  std::string text;
  for (std::size_t i = 0; i < axes.size(); ++i)
    text += (i > 0 ? ", " : "") + axes[i] + "=" + (*this)[axes[i]].text(indices[i]);
  return text;
}

}  // namespace longtau

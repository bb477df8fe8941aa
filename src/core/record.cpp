#include "longtau/record.hpp"

#include <algorithm>
#include <stdexcept>

#include "longtau/fields.hpp"

namespace longtau {

Quantity& Quantity::log() {
  logarithmic = true;
  return *this;
}

Quantity& Quantity::detail() {
  role = Role::detail;
  exact = true;
  return *this;
}

Quantity& Quantity::drawn_with(std::string curve) {
  panel = std::move(curve);
  return *this;
}

Quantity& Quantity::reference_for(std::string curve) {
  role = Role::reference;
  exact = true;
  return drawn_with(std::move(curve));
}

Quantity& Quantity::with_errors(std::vector<double> standard_errors) {
  errors = std::move(standard_errors);
  return *this;
}

Quantity& Record::curve(std::string name, std::string label, std::vector<std::string> dims,
                        std::vector<double> values) {
  return quantities.emplace_back(Quantity{std::move(name), std::move(label), std::move(dims), std::move(values)});
}

Quantity& Record::scalar(std::string name, std::string label, double value) {
  return curve(std::move(name), std::move(label), {}, {value});
}

Quantity& Record::word(std::string name, std::string label, std::string text) {
  Quantity& quantity = curve(std::move(name), std::move(label), {}, {});
  quantity.text = std::move(text);
  quantity.exact = true;
  return quantity;
}

Quantity& Record::abscissa(std::string name, std::string label, std::vector<double> values) {
  std::vector<std::string> dims{name};
  Quantity& quantity = curve(std::move(name), std::move(label), std::move(dims), std::move(values));
  quantity.exact = true;
  return quantity;
}

const Quantity* Record::find(std::string_view name) const {
  const auto found = std::ranges::find(quantities, name, &Quantity::name);
  return found == quantities.end() ? nullptr : &*found;
}

const Quantity& Record::operator[](std::string_view name) const {
  if (const Quantity* found = find(name)) return *found;
  throw std::out_of_range("no quantity '" + std::string(name) + "'");
}

double Record::value(std::string_view name) const { return (*this)[name].values.at(0); }

double Record::error(std::string_view name) const {
  const std::vector<double>& errors = (*this)[name].errors;
  return errors.empty() ? not_a_number : errors.front();
}

}  // namespace longtau

#include "core/identity.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/bind.hpp"
#include "core/text.hpp"
#include "formula/formula.hpp"

namespace longtau {
namespace {

std::string rounded(double x) {
  return x == std::floor(x) && std::abs(x) <= 0x1p53 ? fmt::format("{:.0f}", x + 0.0) : fmt::format("{:.13g}", x);
}

std::string operations_of(const std::string& formula) {
  const std::vector<std::string> names = names_in(formula);
  const Formula parsed(formula, names);
  std::string text;
  for (const Operation& operation : parsed.operations()) {
    if (operation.code == Operation::Code::constant) {
      text += rounded(operation.value);
    } else if (operation.code == Operation::Code::variable) {
      text += names[operation.index];
    } else {
      text += fmt::format("#{}{}", static_cast<int>(operation.code), operation.name);
    }
    text += ' ';
  }
  return text;
}

struct Meaning {
  const Field& field;

  std::string operator()(double* number) const { return rounded(*number); }
  std::string operator()(Interval* interval) const { return rounded(interval->from) + ' ' + rounded(interval->to); }
  std::string operator()(Numbers* list) const {
    std::string text;
    for (const double x : *list) text += rounded(x) + ',';
    return text;
  }
  std::string operator()(Table* table) const {
    return table->list.empty() ? (*this)(&table->formula) : (*this)(&table->list);
  }
  std::string operator()(std::string* text) const {
    const bool is_number = field.takes_number && to_number(*text);
    return !text->empty() && (field.is_formula || is_number) ? operations_of(*text) : *text;
  }
  template <class T>
  std::string operator()(std::optional<T>* maybe) const {
    return *maybe ? (*this)(&**maybe) : "";
  }
  template <class Other>
  std::string operator()(const Other& /*target*/) const {
    return value_of(field);
  }
};

const FieldGroup* group_of(const Field& field) {
  const auto* group = std::get_if<std::shared_ptr<FieldGroup>>(&field.target);
  return group != nullptr ? group->get() : nullptr;
}

void add_field(const Field& field, const Field& fallback, const std::string& prefix, Identity& identity) {
  if (field.is_summary_only || field.is_source) return;
  const std::string key = prefix + (prefix.empty() || field.name.empty() ? "" : ".") + field.name;
  if (const FieldGroup* group = group_of(field)) {
    const Fields blank = group->blank();
    for (const auto& [name, fields] : group->items()) {
      const std::string path = fmt::format("{}.{}", key, name);
      identity.meaning += path + '\n';
      auto defaults = blank.begin();
      for (const Field& item : fields)
        add_field(item_field(field, item), item_field(field, *defaults++), path, identity);
    }
    return;
  }
  const std::string value = value_of(field);
  if (!value.empty()) identity.text += key + '=' + value + '\n';
  if (value == value_of(fallback)) return;
  const std::string meaning = std::visit(Meaning{field}, field.target);
  if (meaning != std::visit(Meaning{fallback}, fallback.target)) identity.meaning += key + '=' + meaning + '\n';
}

std::optional<double> constant_in(const std::string& formula) {
  return !formula.empty() && names_in(formula).empty() ? to_number(formula) : std::nullopt;
}

std::optional<double> number_of(const Field& field) {
  return std::visit(
      [&]<class T>(const T& target) -> std::optional<double> {
        if constexpr (std::is_same_v<T, Table*>) {
          return constant_in(target->formula);
        } else if constexpr (std::is_same_v<T, std::string*>) {
          if (field.is_formula || field.takes_number) return constant_in(*target);
        } else if constexpr (!std::is_same_v<T, bool*> &&
                             std::is_constructible_v<std::optional<double>, decltype(*target)>) {
          return *target;
        }
        return std::nullopt;
      },
      field.target);
}

void add_number(const Field& field, const std::string& prefix, std::map<std::string, double>& numbers) {
  const std::string own = field.name.substr(field.name.rfind('.') + 1);
  if (const FieldGroup* group = group_of(field)) {
    for (const auto& [name, fields] : group->items()) {
      const std::string path = group->named && prefix.empty() ? name : joined({prefix, own, name}, "_");
      for (const Field& item : fields) add_number(item_field(field, item), path, numbers);
    }
  } else if (const auto number = number_of(field)) {
    numbers.emplace(joined({prefix, own}, "_"), *number);
  }
}

}  // namespace

Identity identity_of(const Fields& fields, const Fields& defaults) {
  // In the order of their names, so that moving a field in its schema changes no key.
  std::map<std::string, std::string> meanings;
  Identity identity;
  auto fallback = defaults.begin();
  for (const Field& field : fields) {
    add_field(field, *fallback++, "", identity);
    if (!identity.meaning.empty()) meanings[field.name] = std::exchange(identity.meaning, {});
  }
  for (const auto& [name, meaning] : meanings) identity.meaning += meaning;
  return identity;
}

void add_numbers(const Fields& fields, std::map<std::string, double>& numbers) {
  for (const Field& field : fields) {
    if (!field.is_source) add_number(field, "", numbers);
  }
}

}  // namespace longtau

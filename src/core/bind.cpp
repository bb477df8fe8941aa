#include "core/bind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/text.hpp"
#include "formula/formula.hpp"

namespace longtau {
namespace {

bool contains(const Bounds& b, double x) {
  return (x > b.low || (b.low_included && x == b.low)) && (x < b.high || (b.high_included && x == b.high));
}

std::string shortened(const Value& value) {
  constexpr std::size_t longest = 80;
  const std::string text = to_string(value);
  if (text.empty()) return "empty";
  return text.size() <= longest ? text : fmt::format("{:.{}}...", text, longest);
}

/// Reads one value into one member, or throws InputError.
struct Reader {
  const Field& field;
  const Value& value;
  const std::string& prefix;
  const Parameters& parameters;

  std::string name() const { return joined({prefix, field.name}, "."); }
  std::optional<double> number(const Value& item) const { return to_number(with_parameters(item, parameters)); }

  [[noreturn]] void refuse() const {
    const Value resolved = with_parameters(value, parameters);
    const std::optional<double> result = resolved.text == value.text ? std::nullopt : to_number(resolved);
    throw InputError(value.where,
                     fmt::format("{} is {}{}; expected {}", name(), shortened(value),
                                 result ? ", which is " + number_text(*result) : "", expectation_of(field)));
  }

  double checked(std::optional<double> given) const {
    if (!given || !contains(field.bounds, *given)) refuse();
    return *given;
  }

  const std::string& text() const {
    if (value.type != Value::Type::scalar || value.text.empty()) refuse();
    return value.text;
  }

  void operator()(double* target) const { *target = checked(number(value)); }

  void operator()(std::int64_t* target) const {
    // A quotient such as 0.3/0.1 misses its whole number by a rounding error.
    const double given = number(value).value_or(not_a_number);
    const double whole = checked(std::round(given));
    if (std::abs(given - whole) > std::min(1e-12 * std::abs(whole), 1e-3) || std::abs(whole) > 0x1p53) refuse();
    *target = static_cast<std::int64_t>(whole);
  }

  void operator()(bool* target) const {
    const std::string word = lowercase(text());
    *target = word == "true" || word == "yes" || word == "on";
    if (!*target && word != "false" && word != "no" && word != "off") refuse();
  }

  void operator()(Interval* target) const {
    if (value.type != Value::Type::list || value.items.size() != 2) refuse();
    *target = {end_of_interval(value.items[0]), end_of_interval(value.items[1])};
    if (target->from >= target->to) refuse();
  }

  /// An end may be infinite where the bounds include infinity, as for a single wall.
  double end_of_interval(const Value& end) const {
    const std::string word = lowercase(end.text);
    if (word == "inf" || word == ".inf" || word == "+.inf") return checked(infinity);
    if (word == "-inf" || word == "-.inf") return checked(-infinity);
    return checked(number(end));
  }

  void operator()(Numbers* target) const {
    target->clear();
    if (value.type == Value::Type::map) {
      for (const double x : expand_range(with_parameters(value, parameters), name(), field.is_logarithmic))
        target->push_back(checked(x));
    } else if (value.type == Value::Type::scalar) {
      target->push_back(checked(number(value)));
    } else {
      for (const Value& item : value.items) target->push_back(checked(number(item)));
    }
    if (target->empty()) refuse();
  }

  void operator()(Array* target) const {
    std::vector<double> listed;
    for (const Value& item : value.items) {
      const std::string word = lowercase(item.text);
      const bool missing = item.type == Value::Type::null || word == "nan" || word == ".nan";
      listed.push_back(missing ? not_a_number : checked(number(item)));
    }
    *target = value.type == Value::Type::list ? Array::owning(std::move(listed)) : value.array;
    if (target->numbers.empty()) refuse();
  }

  void operator()(const std::shared_ptr<FieldGroup>& group) const {
    if (value.type != Value::Type::map && (group->named || value.type != Value::Type::list)) refuse();
    std::vector<Problem> problems;
    const bool lone = !group->named && value.type == Value::Type::map;  // stands for a list of one
    const std::span items = lone ? std::span(&value, 1) : std::span(value.items);
    for (const Value& item : items) {
      const std::string key = group->named ? item.key : std::to_string(&item - items.data());
      const std::string path = name() + "." + key;
      if (!field.is_source && parameters.contains(key))
        problems.push_back({item.where, fmt::format("{} has the name of a parameter; rename one of them", path)});
      const Fields fields = group->add(key);
      if (fields.begin()->name.empty()) {
        const Field plain = item_field(field, *fields.begin());
        std::visit(Reader{plain, item, path, parameters}, plain.target);
      } else {
        bind_fields(fields, item, path, path, problems, {}, parameters);
      }
    }
    if (!problems.empty()) throw InputError(std::move(problems));
  }

  void operator()(Table* target) const {
    *target = {};
    if (value.type == Value::Type::list) return (*this)(&target->list);
    (*this)(&target->formula);
  }

  void operator()(std::string* target) const {
    *target = text();
    if (!field.choices.empty()) {
      const auto found = std::ranges::find(field.choices, lowercase(*target), lowercase);
      if (found == field.choices.end()) {
        throw InputError(value.where, fmt::format("{} is {}{}", name(), shortened(value), choices()));
      }
      *target = *found;
    } else if (field.takes_number && number(value)) {
      *target = number_text(checked(number(value)));
    } else if (field.is_formula) {
      try {
        for (const std::string& used : names_in(*target)) {
          if (parameters.contains(used) && std::ranges::count(field.variables, used) > 0)
            throw FormulaError(fmt::format("{} is both a variable here and a parameter; rename the parameter", used));
        }
        *target = with_parameters(value, parameters).text;
        const Formula formula(*target, field.takes_any_variable ? names_in(*target) : field.variables);
      } catch (const FormulaError& error) {
        throw InputError(value.where, fmt::format("{} is {}; expected {}: {}", name(), shortened(value),
                                                  expectation_of(field), error.what()));
      }
    } else if (field.is_path && *target != "-") {
      *target = (std::filesystem::path(value.where.file).parent_path() / *target).string();
    }
  }

  std::string choices() const {
    const std::string hint = suggestion(value.text, field.choices);
    return hint.ends_with('?') ? "; expected " + expectation_of(field) + hint : hint;
  }

  template <class T>
  void operator()(std::optional<T>* target) const {
    if (lowercase(value.text) != "auto") (*this)(&target->emplace());
  }
};

struct Binder {
  const Fields& fields;
  const std::string& prefix;
  const std::string& owner;
  std::vector<Problem>& problems;
  const std::vector<std::string>& ignored;
  const Parameters& parameters;
  std::vector<const Field*> given;

  /// `group` is empty or a nested key with its dot, such as "persistence.".
  void read_map(const Value& map, const std::string& group) {
    if (map.type == Value::Type::null || (!group.empty() && lowercase(map.text) == "none")) return;
    if (map.type != Value::Type::map) {
      const std::string name = joined({prefix, group.substr(0, group.size() - 1)}, ".");
      problems.push_back({map.where, fmt::format("{} is {}; expected a map with the keys {}", name, shortened(map),
                                                 fmt::join(keys_in(group), ", "))});
      return;
    }
    for (const Value& item : map.items) read_item(item, group);
  }

  void read_item(const Value& item, const std::string& group) {
    const std::string name = group + item.key;
    if (std::ranges::count(ignored, name) > 0) return;
    if (const auto field = std::ranges::find(fields, name, &Field::name); field != fields.end()) {
      read_field(*field, item);
    } else if (!keys_in(name + ".").empty()) {
      read_map(item, name + ".");
    } else {
      problems.push_back({item.where,
                          fmt::format("unknown key '{}' for {}{}", name, owner, suggestion(item.key, keys_in(group))),
                          true});
    }
  }

  void read_field(const Field& field, const Value& item) {
    if (item.type == Value::Type::null) return;
    const Reader reader{field, item, prefix, parameters};
    if (std::ranges::count(given, &field) > 0) problems.push_back({item.where, reader.name() + " is given twice"});
    given.push_back(&field);
    try {
      std::visit(reader, field.target);
    } catch (const InputError& error) {
      problems.insert(problems.end(), error.problems().begin(), error.problems().end());
    }
  }

  std::vector<std::string> keys_in(const std::string& group) const {
    std::vector<std::string> keys = group.empty() ? ignored : std::vector<std::string>();
    for (const Field& field : fields) {
      if (!field.name.starts_with(group)) continue;
      std::string key = field.name.substr(group.size(), field.name.find('.', group.size()) - group.size());
      if (std::ranges::count(keys, key) == 0) keys.push_back(std::move(key));
    }
    return keys;
  }
};

}  // namespace

Value scalar_at(const std::string& text, const Location& where) {
  Value value(text);
  value.where = where;
  return value;
}

void bind_fields(const Fields& fields, const Value& settings, const std::string& prefix, const std::string& owner,
                 std::vector<Problem>& problems, const std::vector<std::string>& ignored,
                 const Parameters& parameters) {
  Binder binder{fields, prefix, owner, problems, ignored, parameters};
  binder.read_map(settings, "");
  for (const Field& field : fields) {
    if (!field.is_required || std::ranges::count(binder.given, &field) > 0) continue;
    const std::string key = joined({prefix, field.name}, ".");
    problems.push_back(
        {settings.where, fmt::format("{} is missing; expected {}", key, expectation_of(field)), false, key});
  }
}

}  // namespace longtau

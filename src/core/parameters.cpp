// The `parameters` of an experiment.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/bind.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "formula/formula.hpp"

namespace longtau {
namespace {

class Resolver {
 public:
  Resolver(const Value& section, std::vector<Problem>& problems) : section_(section), problems_(problems) {}

  Parameters resolve_all() {
    for (const Value& item : section_.items) resolve(item);
    return std::move(numbers_);
  }

 private:
  void resolve(const Value& item) {
    if (numbers_.contains(item.key)) return;
    pending_.push_back(item.key);
    double number = 1;  // stands in for a wrong one, so that its uses are not reported too
    try {
      number = evaluate(item);
    } catch (const FormulaError& error) {
      problems_.push_back(
          {item.where, fmt::format("parameters.{} is {:.80}: {}", item.key, to_string(item), error.what())});
    }
    pending_.pop_back();
    numbers_[item.key] = number;
  }

  double evaluate(const Value& item) {
    if (names_in(item.key) != std::vector{item.key} || item.key.find('.') != std::string::npos)
      throw FormulaError("a formula cannot use that name; expected letters, digits and '_', other than pi");
    if (item.type != Value::Type::scalar) throw FormulaError("expected a number or a formula; lists belong in sweep");
    for (const std::string& name : names_in(item.text)) {
      if (const auto first = std::ranges::find(pending_, name); first != pending_.end())
        throw FormulaError(
            fmt::format("it is part of the cycle {} -> {}", fmt::join(first, pending_.end(), " -> "), name));
      const Value* used = section_.find(name);
      if (used == nullptr)
        throw FormulaError(
            fmt::format("unknown name '{}'{}", name, suggestion(name, mapped(section_.items, &Value::key))));
      resolve(*used);
    }
    const double number = Formula(with_parameters(item, numbers_).text)();
    if (!std::isfinite(number)) throw FormulaError(fmt::format("it comes to {}", number));
    return number;
  }

  const Value& section_;
  std::vector<Problem>& problems_;
  Parameters numbers_;
  std::vector<std::string> pending_;
};

}  // namespace

Parameters resolve_parameters(const Value& section, std::vector<Problem>& problems) {
  if (section.type == Value::Type::map) return Resolver(section, problems).resolve_all();
  if (section.type != Value::Type::null) {
    problems.push_back({section.where, fmt::format("parameters is {:.80}; expected a map such as {{a: 1, b: 2*a}}",
                                                   to_string(section))});
  }
  return {};
}

Value with_parameters(Value value, const Parameters& parameters) {
  if (parameters.empty()) return value;
  value.text = replace_names(value.text, [&](const std::string& name) {
    const auto found = parameters.find(name);
    return found == parameters.end() ? name : "(" + number_text(found->second) + ")";
  });
  for (Value& item : value.items) item = with_parameters(std::move(item), parameters);
  return value;
}

}  // namespace longtau

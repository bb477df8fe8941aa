// Compares a result with its expectations.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "experiment/expectations.hpp"
#include "experiment/tables.hpp"

namespace longtau {
namespace {

/// Gives formulas the values of their names.
class Scope {
 public:
  Scope(const Grid& grid, const Result& result) : grid_(grid) {
    for (const Variable* variable : per_point(result)) scalars_[variable->name] = variable;
  }

  const Variable* scalar(const std::string& name) const {
    auto found = scalars_.find(name);
    if (found == scalars_.end()) found = scalars_.find("parameter_" + name);
    return found == scalars_.end() ? nullptr : found->second;
  }

  bool is_known(const std::string& name) const { return scalar(name) != nullptr || grid_.find_axis(name); }

  std::vector<std::string> scalar_names() const {
    return mapped(scalars_, [](const auto& entry) { return entry.first; });
  }

  double number(const std::string& name, std::size_t point) const {
    if (const auto axis = grid_.find_axis(name); axis && !grid_.axes()[*axis].numbers.empty()) {
      return grid_.axes()[*axis].numbers[grid_.position(point, *axis)];
    }
    const Variable* variable = scalar(name);
    return variable == nullptr ? not_a_number : variable->number(point);
  }

  template <class LookUp>
  static double evaluate(const Term& term, LookUp look_up) {
    std::vector<double> arguments = mapped(term.names, look_up);
    return term.formula ? (*term.formula)(arguments) : arguments.front();
  }

  double measured(const Term& of, std::size_t point) const {
    return evaluate(of, [&](const std::string& name) { return number(name, point); });
  }
  double error(const Term& of, std::size_t point) const {
    return of.formula ? not_a_number : number(of.names.front() + "_err", point);
  }

 private:
  const Grid& grid_;
  std::map<std::string, const Variable*> scalars_;
};

/// The datasets of one expectation.
class Judgement {
 public:
  Judgement(const Expectation& expectation, const Grid& grid, const Scope& scope)
      : expectation_(expectation), grid_(grid), scope_(scope), verdicts_(grid.size()) {
    const bool words = std::ranges::all_of(expectation.rules, &Rule::of_words);
    if (words) expected_words_ = measured_words_ = verdicts_;
    if (!words) expected_ = low_ = high_ = measured_ = errors_ = std::vector(grid.size(), not_a_number);
    for (std::size_t point = 0; point < grid.size(); ++point) {
      const auto& rules = expectation.rules;
      const auto rule =
          std::find_if(rules.rbegin(), rules.rend(), [&](const Rule& r) { return applies(r, grid, point); });
      if (rule == rules.rend()) continue;
      const std::size_t other = other_point(*rule, grid, point).value_or(point);
      const bool met = words ? judge_word(*rule, point) : !rule->of_words() && judge_number(*rule, point, other);
      const auto pending = [&](std::size_t at) {
        return scope.number("status", at) == static_cast<int>(Status::pending);
      };
      const char* verdict = expectation.checked ? (met ? "met" : "missed") : (met ? "agrees" : "differs");
      verdicts_[point] = pending(point) || pending(other) ? "pending" : verdict;
    }
  }

  void add_to(const Variable& status, std::vector<Variable>& variables) {
    const std::string name = "expect_" + expectation_.name;
    const auto add = [&](const char* suffix, const char* role, auto& values) -> Variable& {
      return variables.emplace_back(Variable{name + suffix,
                                             status.dims,
                                             status.shape,
                                             std::move(values),
                                             {{"role", role}, {"expectation", expectation_.name}}});
    };
    const bool words = !expected_words_.empty();
    Variable& expected = words ? add("", "expected", expected_words_) : add("", "expected", expected_);
    expected.attributes.insert({{"of", expectation_.of.written.text},
                                {"long_name", expectation_.label},
                                {"rule", expectation_.text},
                                {"source", source()}});
    for (const std::string& used : expectation_.of.names) {
      if (scope_.is_known(used) || std::ranges::count(verdicts_, "missed") == 0) continue;
      expected.attributes["problem"] = fmt::format("no point has '{}'{}", used, near_miss(used, scope_.scalar_names()));
    }
    if (words) {
      add("_measured", "measured", measured_words_);
    } else {
      add("_low", "limit", low_);
      add("_high", "limit", high_);
      add("_measured", "measured", measured_);
      add("_measured_err", "error", errors_).attributes["of"] = name + "_measured";
    }
    add("_verdict", "verdict", verdicts_);
  }

 private:
  std::string source() const {
    const auto& rules = expectation_.rules;
    if (std::ranges::none_of(rules, [](const Rule& rule) { return rule.value.given; })) return "limits";
    const auto uses_other = [](const auto& entry) { return std::ranges::count(entry.second.names, "other") > 0; };
    if (std::ranges::any_of(rules, [&](const Rule& rule) { return std::ranges::any_of(rule.value.terms, uses_other); }))
      return "other";
    const auto is_first_formula = [&](const Rule& rule) {
      const auto& terms = rule.value.terms;
      return rule.value.along.empty() && !terms.empty() &&
             terms.at(0).written.text == rules.front().value.terms.at(0).written.text;
    };
    return std::ranges::all_of(rules, is_first_formula) ? "formula" : "values";
  }

  bool judge_word(const Rule& rule, std::size_t point) {
    const Term* value = rule.value.at(grid_, point);
    const std::vector<std::string> allowed = value != nullptr ? std::vector{value->written.text} : rule.one_of;
    const Variable* variable = scope_.scalar(expectation_.of.written.text);
    expected_words_[point] = fmt::format("{}", fmt::join(allowed, " or "));
    if (variable != nullptr && variable->is_text()) measured_words_[point] = variable->text(point);
    return std::ranges::count(allowed, lowercase(measured_words_[point]), lowercase) > 0;
  }

  bool judge_number(const Rule& rule, std::size_t point, std::size_t other) {
    const Term& of = expectation_.of;
    const auto look_up = [&](const std::string& name) {
      if (name == "other") return scope_.measured(of, other);
      if (name == "error" || name == "other_error") return scope_.error(of, name == "error" ? point : other);
      return scope_.number(name, point);
    };
    const auto value_of = [&](const TermTable& table, double absent) {
      return table.given ? Scope::evaluate(*table.at(grid_, point), look_up) : absent;
    };
    const double measured = measured_[point] = scope_.measured(of, point);
    const double expected = expected_[point] = value_of(rule.value, not_a_number);
    const double within = value_of(rule.within, 0);
    const double least = rule.within.given ? expected - within : -infinity;
    const double most = rule.within.given ? expected + within : infinity;
    const double above = value_of(rule.above, -infinity);
    const double below = value_of(rule.below, infinity);
    errors_[point] = scope_.error(of, point);
    low_[point] = std::isnan(least) || least > above ? least : above;
    high_[point] = std::isnan(most) || most < below ? most : below;
    return measured >= least && measured <= most && measured > above && measured < below;
  }

  const Expectation& expectation_;
  const Grid& grid_;
  const Scope& scope_;
  std::vector<std::string> verdicts_, expected_words_, measured_words_;
  std::vector<double> expected_, low_, high_, measured_, errors_;
};

}  // namespace

void Expectations::judge(Result& result) const {
  const Scope scope(grid_, result);
  std::vector<Variable> added;
  for (const Expectation& expectation : list_) Judgement(expectation, grid_, scope).add_to(result["status"], added);
  std::ranges::move(added, std::back_inserter(result.variables));
}

}  // namespace longtau

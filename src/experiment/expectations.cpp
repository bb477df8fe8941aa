// Reads the `expect:` section.
#include "experiment/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/bind.hpp"
#include "core/text.hpp"

namespace longtau {
namespace {

constexpr std::size_t max_expectations = 1000;

/// Reads one expectation.
class Reader {
 public:
  Reader(const Grid& grid, const std::string& name, Problems& problems)
      : grid_(grid), name_("expect." + name), problems_(problems) {}

  Expectation read(const Value& entry) {
    Value common = entry;
    if (!is_map(entry)) common = Value::map({{is_list(entry) ? "cases" : "value", entry}});
    common.where = entry.where;
    std::vector<std::string> keys = rule_keys();
    keys.insert(keys.end(), {"of", "label", "cases", "check"});
    check_keys(common, keys, name_, problems_);

    const Value* label = common.find("label");
    const Value* of = common.find("of");
    Expectation result{.name = entry.key, .label = label != nullptr ? to_string(*label) : entry.key};
    result.of = measurement(of != nullptr ? *of : scalar_at(entry.key, entry.where));
    if (const Value* check = common.find("check")) {
      const std::string word = lowercase(to_string(*check));
      result.checked = word != "false";
      if (word != "true" && word != "false")
        problems_.push_back(
            {check->where, fmt::format("{}.check is {:.80}; expected true or false", name_, to_string(*check))});
    }
    const Value* cases = common.find("cases");
    for (const Value& special : cases != nullptr ? as_list(*cases) : std::vector{Value::map()}) {
      if (!check_map(special, "a case of " + name_, problems_)) continue;
      check_keys(special, rule_keys(), "a case of " + name_, problems_);
      result.rules.push_back(rule(common, special));
    }
    std::erase_if(common.items, [](const Value& item) { return item.key == "of" || item.key == "label"; });
    result.text = to_string(common);
    return result;
  }

 private:
  static std::vector<std::string> rule_keys() {
    return {"value", "within", "above", "below", "one_of", "along", "when", "other"};
  }

  Term formula(const Value& written, const std::string& key) {
    Term term{written};
    try {
      term.names = names_in(written.text);
      // The parser then reports these as unknown.
      std::erase_if(term.names, [](const auto& name) { return name[0] == '_' || name.find('.') != std::string::npos; });
      term.formula.emplace(written.text, term.names);
    } catch (const FormulaError& error) {
      problems_.push_back({written.where, fmt::format("{}.{} is {:.80}; expected a number or a formula: {}", name_, key,
                                                      to_string(written), error.what())});
      term.names.clear();
    }
    return term;
  }

  /// The name of a dataset need not be one that a formula could use, so a lone name is not parsed.
  Term measurement(const Value& written) {
    const bool lone = !written.text.empty() && written.text.find_first_of(" +*/^()<>?") == std::string::npos;
    return lone ? Term{written, {written.text}} : formula(written, "of");
  }

  Rule rule(const Value& common, const Value& special) {
    const auto entry = [&](const char* key) -> const Value* {
      const Value* found = special.find(key) != nullptr ? special.find(key) : common.find(key);
      return found != nullptr && !is_null(*found) ? found : nullptr;
    };
    Rule result;
    for (const Value* when : {common.find("when"), special.find("when")}) {
      if (when == nullptr) continue;
      Condition more = grid_.condition(*when, problems_);
      std::ranges::move(more.axes, std::back_inserter(result.when.axes));
      std::ranges::move(more.keys, std::back_inserter(result.when.keys));
    }
    result.within = table(entry("within"), entry("along"), false);
    result.above = table(entry("above"), entry("along"), false);
    result.below = table(entry("below"), entry("along"), false);
    result.value = table(entry("value"), entry("along"), result.of_words());
    if (const Value* words = entry("one_of")) {
      for (const Value& word : as_list(*words)) result.one_of.push_back(to_string(word));
    }
    if (const Value* other = entry("other"); other != nullptr && check_map(*other, name_ + ".other", problems_)) {
      for (const Value& item : other->items) result.other.push_back(move(item));
    }
    check_form(result, special.items.empty() ? common.where : special.where);
    return result;
  }

  void check_form(const Rule& rule, const Location& where) {
    const auto numeric = [](const auto& entry) { return to_number(entry.second.written).has_value(); };
    const char* fault = nullptr;
    if (rule.within.given && !rule.value.given) {
      fault = "has 'within' but no 'value'";
    } else if (!rule.one_of.empty() && (rule.value.given || !rule.of_words())) {
      fault = "has 'one_of', which goes with no value or limit";
    } else if (rule.of_words() && std::ranges::any_of(rule.value.terms, numeric)) {
      fault = "needs a tolerance, as in {value: 0.5, within: 0.01}";
    } else if (rule.of_words() && !rule.value.given && rule.one_of.empty()) {
      fault = "needs 'value' with 'within', or 'above', 'below' or 'one_of'";
    }
    // A misspelt key has been reported already, and would explain this too.
    if (fault != nullptr && problems_.size() == earlier_) problems_.push_back({where, name_ + " " + fault});
    for (const auto& [index, term] : rule.within.terms) {
      if (to_number(term.written).value_or(0) >= 0) continue;
      problems_.push_back(
          {term.written.where, fmt::format("{}.within is {}; expected at least 0", name_, term.written.text)});
    }
  }

  Move move(const Value& item) {
    const auto axis = grid_.need_axis(scalar_at(item.key, item.where), name_ + ".other", problems_);
    if (!axis) return {};
    const bool is_value = grid_.declared(*axis).find(item).has_value();
    if (!is_value && item.text == "previous") return {*axis, -1};
    if (!is_value && item.text == "next") return {*axis, 1};
    return {*axis, 0, grid_.find_value(*axis, item, problems_)};
  }

  TermTable table(const Value* written, const Value* along, bool words) {
    TermTable result{.given = written != nullptr};
    if (written == nullptr) return result;
    if (!is_scalar(*written) && along == nullptr && grid_.axes().size() != 1) {
      problems_.push_back({written->where, fmt::format("{}.{} has several values, so 'along' must name their axis",
                                                       name_, written->key)});
      return result;
    }
    if (!is_scalar(*written)) {
      for (const Value& name : along != nullptr ? as_list(*along) : std::vector<Value>{grid_.axes().front().key}) {
        const auto axis = grid_.need_axis(name, name_ + ".along", problems_);
        if (!axis) return result;
        result.along.push_back(*axis);
      }
    }
    fill(result, *written, written->key, 0, 0, words);
    return result;
  }

  /// `index` is row-major over the first `depth` axes of the table.
  void fill(TermTable& table, const Value& written, const std::string& key, std::size_t depth, std::size_t index,
            bool words) {
    if (is_null(written)) return;
    if (is_scalar(written) != (depth == table.along.size())) {
      return problems_.push_back(
          {written.where, fmt::format("{}.{} must nest one list or map for each axis in 'along'", name_, key)});
    }
    if (is_scalar(written)) {
      table.terms[index] = words ? Term{written} : formula(written, key);
      return;
    }
    const std::size_t axis = table.along[depth];
    const SweepAxis& declared = grid_.declared(axis);
    if (is_list(written) && written.items.size() != declared.size()) {
      return problems_.push_back({written.where, fmt::format("{}.{} has {} values, but {} has {}", name_, key,
                                                             written.items.size(), declared.key, declared.size())});
    }
    for (std::size_t i = 0; i < written.items.size(); ++i) {
      const Value& item = written.items[i];
      const auto at =
          grid_.find_value(axis, scalar_at(is_list(written) ? declared.labels[i] : item.key, item.where), problems_);
      if (at) fill(table, item, key, depth + 1, index * grid_.axes()[axis].size() + *at, words);
    }
  }

  const Grid& grid_;
  std::string name_;
  Problems& problems_;
  std::size_t earlier_ = problems_.size();
};

}  // namespace

const Term* TermTable::at(const Grid& grid, std::size_t point) const {
  std::size_t index = 0;
  for (const std::size_t axis : along) index = index * grid.axes()[axis].size() + grid.position(point, axis);
  const auto found = terms.find(index);
  return found == terms.end() ? nullptr : &found->second;
}

std::optional<std::size_t> other_point(const Rule& rule, const Grid& grid, std::size_t point) {
  std::size_t other = point;
  for (const Move& move : rule.other) {
    if (move.offset == 0 && !move.index) return std::nullopt;
    const std::size_t here = grid.position(other, move.axis);
    const std::size_t there = move.index.value_or(here + move.offset);
    if (there >= grid.axes()[move.axis].size()) return std::nullopt;
    other += (there - here) * grid.stride(move.axis);
  }
  return other != point || rule.other.empty() ? std::optional(other) : std::nullopt;
}

bool applies(const Rule& rule, const Grid& grid, std::size_t point) {
  const auto has_term = [&](const TermTable* table) { return !table->given || table->at(grid, point) != nullptr; };
  return grid.holds(rule.when, point) && other_point(rule, grid, point) &&
         std::ranges::all_of(std::array{&rule.value, &rule.within, &rule.above, &rule.below}, has_term);
}

Expectations::Expectations(const Value* section, const Grid& grid, Problems& problems) : grid_(grid) {
  if (section == nullptr || !check_map(*section, "expect", problems)) return;
  if (section->items.size() > max_expectations) {
    throw InputError(section->where, fmt::format("there are {} expectations; the limit is {}", section->items.size(),
                                                 max_expectations));
  }
  for (const Value& entry : section->items) {
    const std::size_t earlier = problems.size();
    check_name(entry.key, "an expectation", entry.where, problems);
    Expectation read = Reader(grid, entry.key, problems).read(entry);
    if (problems.size() == earlier) list_.push_back(std::move(read));
  }
}

}  // namespace longtau

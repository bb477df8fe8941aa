// Finds the misspelt names in expectations before hours are spent on the run.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "experiment/expectations.hpp"

namespace longtau {
namespace {

/// The names that have a value at one point.
class Scope {
 public:
  Scope(const Experiment& experiment, std::size_t point, const Catalogue& catalogue, Prober& prober)
      : spec_(experiment.point(point)), prober_(prober), groups_(experiment.analysis_names()) {
    PointSpec model = spec_;
    model.analyses = {};
    for (const auto& [name, value] : bind_point(model, catalogue).numbers) numbers_.push_back(name);
    for (const Axis& axis : experiment.axes()) {
      if (!axis.numbers.empty()) numbers_.push_back(axis.name);
    }
    numbers_.insert(numbers_.end(), {"steps", "model_replicas"});
    groups_.emplace_back("model");
  }

  /// What is wrong with using `name` as a word or as a number; empty if nothing is known to be.
  std::string fault(const std::string& name, bool as_word) {
    if (std::ranges::count(numbers_, name) > 0)
      return as_word ? "is a number, so it needs 'within', 'above' or 'below'" : "";
    std::vector<std::string> known;
    bool complete = true;
    bool has_owner = false;
    for (const std::string& group : groups_) {
      if (!name.starts_with(group + "_")) continue;
      has_owner = true;
      if (group != "model" && spec_.analyses.find(group) == nullptr) return "";  // it is made at other points only
      const auto& finding = prober_.probe(spec_, group);
      if (!finding) return "";
      complete = complete && finding->complete;
      for (const Quantity& quantity : finding->record.quantities) {
        const std::string full = group + "_" + quantity.name;
        if (name == full || (name == full + "_err" && !quantity.is_text())) return misuse(quantity, as_word);
        if (quantity.dims.empty()) known.push_back(full);
      }
    }
    if (has_owner && !complete && near_miss(name, known).empty()) return "";
    if (has_owner) return "is not among the results" + suggestion(name, known);
    const std::size_t cut = std::min(name.rfind('_'), name.size());
    known = cut < name.size() ? std::vector<std::string>() : numbers_;
    const std::string ending = cut < name.size() ? name.substr(cut) : "_" + name;
    for (const std::string& group : groups_) known.push_back(group + ending);
    const std::string hint = near_miss(name, known);
    return fmt::format("is neither a number of the model, a numeric axis, nor a result such as {}_QUANTITY{}",
                       groups_.front(), hint);
  }

 private:
  static std::string misuse(const Quantity& quantity, bool as_word) {
    if (!quantity.dims.empty()) return "is a curve; only scalars can be compared";
    if (quantity.is_text() == as_word) return "";
    return as_word ? "is a number, so it needs 'within', 'above' or 'below'"
                   : "is a word, so it takes 'value' alone or 'one_of'";
  }

  PointSpec spec_;
  Prober& prober_;
  std::vector<std::string> groups_;
  std::vector<std::string> numbers_;
};

std::string fault_in_limit(const std::string& name, const Expectation& expectation, const Rule& rule, Scope& scope) {
  const bool of_other = name == "other" || name == "other_error";
  if (of_other && rule.other.empty()) return "has no value without 'other', which names the point to compare with";
  if (name.ends_with("error") && (of_other || name == "error")) {
    return expectation.of.formula ? "has no value where 'of' is a formula; use the _err of each result" : "";
  }
  return of_other ? "" : scope.fault(name, false);
}

}  // namespace

void Expectations::check_names(const Experiment& experiment, const Catalogue& catalogue, Prober& prober,
                               Problems& problems) const {
  for (const Expectation& expectation : list_) {
    const auto report = [&](const Term& term, const std::string& name, const std::string& fault) {
      if (!fault.empty())
        problems.push_back({term.written.where, fmt::format("'{}' in expect.{} {}", name, expectation.name, fault)});
    };
    for (const Rule& rule : expectation.rules) {
      std::size_t point = 0;
      while (point < grid_.size() && !applies(rule, grid_, point)) ++point;
      if (point == grid_.size()) continue;
      try {
        Scope scope(experiment, point, catalogue, prober);
        for (const std::string& name : expectation.of.names)
          report(expectation.of, name, scope.fault(name, rule.of_words()));
        for (const TermTable* table : {&rule.value, &rule.within, &rule.above, &rule.below}) {
          for (const auto& [index, term] : table->terms) {
            for (const std::string& name : term.names)
              report(term, name, fault_in_limit(name, expectation, rule, scope));
          }
        }
      } catch (const InputError&) {
        continue;  // the point itself is wrong, which has been reported
      }
    }
  }
}

}  // namespace longtau

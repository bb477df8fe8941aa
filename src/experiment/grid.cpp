#include "experiment/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/bind.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "models/data_split.hpp"

namespace longtau {
namespace {

void append(Problems& problems, const InputError& error) {
  problems.insert(problems.end(), error.problems().begin(), error.problems().end());
}

/// `{from, to}`, with either end left open.
bool lies_within(const Value& range, double number) {
  const auto end = [&](const char* key, double open_end) {
    return range.find(key) != nullptr ? to_number(*range.find(key)).value_or(not_a_number) : open_end;
  };
  return number >= end("from", -infinity) && number <= end("to", infinity);
}

bool is_wanted(const Value* value, const Value& wanted) {
  const Value present = value != nullptr ? *value : Value();
  if (is_range(wanted)) return lies_within(wanted, to_number(present).value_or(not_a_number));
  const auto same = [text = comparable(present)](const Value& other) { return comparable(other) == text; };
  return same(wanted) || (is_list(wanted) && std::ranges::any_of(wanted.items, same));
}

void check_range(const Value& range, Problems& problems) {
  check_keys(range, {"from", "to"}, "a range in a condition", problems);
  for (const Value& end : range.items) {
    if (!to_number(end))
      problems.push_back({end.where, fmt::format("{} is {}; expected a number", end.key, to_string(end))});
  }
}

}  // namespace

Grid::Grid(Value& tree, const std::vector<Value>& sets, Problems& problems, const Cache& cache) {
  base_.where = tree.where;
  std::ranges::copy_if(tree.items, std::back_inserter(base_.items), is_setting, &Value::key);
  base_ = nested(base_, problems);
  if (const Value* sweep = tree.find("sweep"); sweep != nullptr && check_map(*sweep, "sweep", problems)) {
    for (const Value& entry : sweep->items) add_axis(entry, problems);
  }
  Problems provisional;
  name_axes(axes_, provisional);  // --set may call an axis by its name
  // The values of a split are known only once all else is, so a choice among them comes last.
  std::vector<Value> parts;
  for (const Value& set : sets) {
    const Value* split = base_.find("model.split");
    if (split != nullptr && set.key == SweepAxis::name_for_column(split->text) && !is_setting(set.key)) {
      parts.push_back(set);
    } else {
      apply_set(set, tree, problems);
    }
  }
  name_axes(axes_, provisional);
  lay_out();
  const Value* overrides = tree.find("overrides");
  const std::vector<Value> entries = overrides != nullptr ? as_list(*overrides) : std::vector<Value>();
  // Overrides may choose the file, and may also name the axis that the split has yet to add.
  for (const Value& entry : entries) read_override(entry, provisional);
  add_split_axis(cache, problems);
  overrides_.clear();
  for (const Value& set : parts) apply_set(set, tree, problems);
  name_axes(axes_, problems);
  check_overlap(problems);
  lay_out();
  for (const Value& entry : entries) read_override(entry, problems);
}

void Grid::lay_out() {
  strides_.resize(axes_.size());
  size_ = 1;
  for (std::size_t i = axes_.size(); i-- > 0;) {
    strides_[i] = size_;
    size_ *= axes_[i].size();
  }
}

/// Over the values in all files of the sweep. A point whose file lacks its value fails alone.
void Grid::add_split_axis(const Cache& cache, Problems& problems) {
  const auto sets_split = [](const SweepAxis& axis) { return std::ranges::count(axis.keys(), "model.split") > 0; };
  if (settings(0).find("model.split") == nullptr && std::ranges::none_of(axes_, sets_split)) return;
  std::vector<std::size_t> points{0};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const auto of_model = [](const std::string& key) { return lies_under(key, "model"); };
    const std::size_t count = std::ranges::any_of(axes_[i].keys(), of_model) ? points.size() : 0;
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t j = 1; j < axes_[i].size(); ++j) points.push_back(points[k] + j * strides_[i]);
    }
  }
  std::optional<Value> column;
  std::vector<std::string> values;
  std::unordered_set<std::string> seen;
  for (const std::size_t point : points) {
    const Value tree = settings(point);
    const Value* split = tree.find("model.split");
    if (split == nullptr || (column && column->text != split->text)) {
      problems.push_back({(column ? *column : tree).where, "model.split must be the same at every point"});
      return;
    }
    column = *split;
    if (tree.find(SweepAxis::part_key) != nullptr) continue;
    for (std::string& value : split_values(*tree.find("model"), cache)) {
      if (seen.insert(value).second) values.push_back(std::move(value));
    }
  }
  if (const auto swept = find_axis(SweepAxis::part_key)) {
    axes_[*swept].fixed_name = SweepAxis::name_for_column(column->text);
  } else if (!values.empty()) {
    if (axes_.size() >= max_axes) throw InputError(column->where, fmt::format("a sweep has at most {} axes", max_axes));
    axes_.emplace_back(*column, values);
    declared_.emplace_back();
    check_size();
  }
}

void Grid::add_axis(const Value& entry, Problems& problems) {
  if (axes_.size() + broken_.size() >= max_axes)
    throw InputError(entry.where, fmt::format("a sweep has at most {} axes", max_axes));
  try {
    axes_.emplace_back(entry);
    declared_.emplace_back();
  } catch (const InputError& error) {
    append(problems, error);
    broken_.push_back(entry.key);
  }
  check_size();
}

void Grid::check_size() const {
  double points = 1;
  for (const SweepAxis& axis : axes_) {
    points *= static_cast<double>(axis.size());
    if (points <= Experiment::max_points) continue;
    throw InputError(axis.where(),
                     fmt::format("the sweep is too large: up to {} it has {:.0f} points, and the limit is {}", axis.key,
                                 points, Experiment::max_points));
  }
}

void Grid::apply_set(const Value& set, Value& tree, Problems& problems) {
  check_depth(set);
  const bool in_sweep = set.key.starts_with("sweep.");
  Value entry = set;
  if (in_sweep) entry.key = set.key.substr(set.key.find('.') + 1);
  if (const auto axis = find_axis(entry.key); axis && in_sweep && is_null(set)) {
    axes_.erase(axes_.begin() + static_cast<std::ptrdiff_t>(*axis));
    declared_.erase(declared_.begin() + static_cast<std::ptrdiff_t>(*axis));
  } else if (axis) {
    change_axis(*axis, entry, problems);
  } else if (in_sweep) {
    add_axis(entry, problems);
  } else if (set.key == "sweep") {
    axes_.clear();
    declared_.clear();
    if (!check_map(set, "sweep", problems)) return;
    for (const Value& item : set.items) add_axis(item, problems);
  } else if (is_setting(set.key)) {
    entry = nested(set, problems);
    assign(base_, entry);
    // A map around a swept key is the ground that the sweep builds on.
    if (std::ranges::none_of(axes_, [&](const Axis& a) { return lies_under(a.key, set.key); }))
      forced_.push_back(entry);
  } else if (lies_under(set.key.substr(0, set.key.rfind('.')), "overrides") && set.key != "overrides") {
    problems.push_back({set.where, "overrides can only be set as a whole"});
  } else if (!is_broken(set.key)) {
    assign(tree, set);
  }
}

void Grid::change_axis(std::size_t axis, const Value& set, Problems& problems) {
  try {
    SweepAxis changed = declared(axis).changed_to(set);
    if (!declared_[axis]) declared_[axis] = std::move(axes_[axis]);
    axes_[axis] = std::move(changed);
  } catch (const InputError& error) {
    append(problems, error);
  }
  check_size();
}

/// Of two axes that set one key, only one would have the effect that its labels claim.
void Grid::check_overlap(Problems& problems) const {
  std::map<std::string, const SweepAxis*> setters;
  for (const SweepAxis& axis : axes_) {
    for (const std::string& key : axis.keys()) {
      const auto [first, fresh] = setters.emplace(key, &axis);
      if (fresh) continue;
      problems.push_back(
          {axis.where(), fmt::format("{} is set by two axes, {} and {}", key, first->second->key, axis.key)});
    }
  }
}

/// The axis whose value `assignment` would change, if any.
const SweepAxis* Grid::axis_replaced_by(const Value& assignment) const {
  for (const SweepAxis& axis : axes_) {
    if (!lies_under(axis.key, assignment.key)) continue;
    if (axis.key == assignment.key || !is_map(assignment) || assignment.find("type") != nullptr) return &axis;
    if (assignment.find(axis.key.substr(assignment.key.size() + 1)) != nullptr) return &axis;
  }
  return nullptr;
}

void Grid::read_override(const Value& entry, Problems& problems) {
  if (!check_map(entry, "an override", problems)) return;
  const std::size_t earlier = problems.size();
  check_keys(entry, {"when", "set"}, "an override", problems);
  const Value* when = entry.find("when");
  const Value* set = entry.find("set");
  if (when == nullptr || set == nullptr) {
    if (problems.size() == earlier) problems.push_back({entry.where, "an override needs both 'when' and 'set'"});
    return;
  }
  Override read{condition(*when, problems), assignments_of(*set, "an override", problems)};
  for (const Value& assignment : read.assignments) {
    if (const SweepAxis* axis = axis_replaced_by(assignment)) {
      problems.push_back({assignment.where, fmt::format("an override cannot change {}, which is swept", axis->key)});
    }
  }
  if (problems.size() == earlier) overrides_.push_back(std::move(read));
}

Value Grid::swept_settings(std::size_t point) const {
  std::vector<Value> assignments;
  assignments.reserve(axes_.size());
  for (std::size_t i = 0; i < axes_.size(); ++i) axes_[i].add_assignments(position(point, i), assignments);
  // What may replace a whole map goes first, so that it does not wipe out what another axis has put inside.
  const auto rank = [](const Value& value) {
    return std::pair(std::ranges::count(value.key, '.'), value.find("type") == nullptr);
  };
  std::ranges::stable_sort(assignments, {}, rank);
  Value tree = base_;
  for (const Value& assignment : assignments) assign(tree, assignment);
  for (const Value& assignment : forced_) assign(tree, assignment);
  return tree;
}

Value Grid::settings(std::size_t point) const {
  Value tree = swept_settings(point);
  std::vector<const Override*> chosen;
  for (const Override& entry : overrides_) {
    if (holds(entry.when, point, tree)) chosen.push_back(&entry);
  }
  for (const Override* entry : chosen) {
    for (const Value& assignment : entry->assignments) assign(tree, assignment);
    for (const Value& assignment : forced_) assign(tree, assignment);
  }
  return tree;
}

std::string Grid::label(std::size_t point) const {
  std::string text;
  for (std::size_t i = 0; i < axes_.size(); ++i)
    text += (i > 0 ? ", " : "") + axes_[i].name + "=" + axes_[i].labels[position(point, i)];
  return text;
}

Location Grid::place_of_key(std::size_t point, const Location& where) const {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (axes_[i].has_cases()) continue;
    std::vector<Value> value;
    axes_[i].add_assignments(position(point, i), value);
    if (value.front().where.line == where.line && value.front().where.column == where.column) return axes_[i].where();
  }
  return where;
}

std::optional<std::size_t> Grid::find_axis(const std::string& name) const {
  const auto found =
      std::ranges::find_if(axes_, [&](const Axis& axis) { return axis.key == name || axis.name == name; });
  return found == axes_.end() ? std::nullopt : std::optional(found - axes_.begin());
}

bool Grid::is_broken(const std::string& name) const {
  return std::ranges::any_of(broken_, [&](const std::string& key) {
    return ("." + name).ends_with("." + key) || ("." + key).ends_with("." + name);
  });
}

std::optional<std::size_t> Grid::need_axis(const Value& name, const std::string& owner, Problems& problems) const {
  const std::string text = to_string(name);
  const auto axis = find_axis(text);
  if (axis || is_broken(text)) return axis;
  const auto known = mapped(axes_, text.find('.') == std::string::npos ? &Axis::name : &Axis::key);
  problems.push_back(
      {name.where, fmt::format("'{}' in {} is no axis of the sweep{}", text, owner, suggestion(text, known))});
  return std::nullopt;
}

std::optional<std::size_t> Grid::find_value(std::size_t axis, const Value& wanted, Problems& problems) const {
  const auto index = axes_[axis].find(wanted);
  const SweepAxis& written = declared(axis);
  if (index || written.find(wanted)) return index;
  const auto number = to_number(wanted);
  if (number && !written.numbers.empty()) {
    const auto [least, greatest] = std::ranges::minmax(written.numbers);
    if (*number < least || *number > greatest) return std::nullopt;
  }
  const std::string text = to_string(wanted);
  const std::vector some(written.labels.begin(),
                         written.labels.begin() + std::min<std::ptrdiff_t>(std::ssize(written.labels), 1000));
  problems.push_back(
      {wanted.where, fmt::format("{} never has the value {}{}", written.key, text, suggestion(text, some))});
  return std::nullopt;
}

Condition Grid::condition(const Value& when, Problems& problems) const {
  Condition result;
  if (!check_map(when, "when", problems)) return result;
  for (const Value& term : when.items) {
    if (is_range(term)) check_range(term, problems);
    const auto sets_it = [&](const SweepAxis& axis) {
      return std::ranges::any_of(axis.keys(), [&](const std::string& key) { return lies_under(term.key, key); });
    };
    if (!find_axis(term.key) && (base_.find(term.key) != nullptr || std::ranges::any_of(axes_, sets_it))) {
      result.keys.push_back({term.key, term});
      continue;
    }
    const auto axis = need_axis(scalar_at(term.key, term.where), "when", problems);
    if (!axis) continue;
    const SweepAxis& swept = axes_[*axis];
    std::vector<bool> chosen(swept.size());
    if (is_range(term)) {
      if (swept.numbers.empty())
        problems.push_back({term.where, swept.key + " is not numeric, so a range cannot choose from it"});
      for (std::size_t i = 0; i < swept.numbers.size(); ++i) chosen[i] = lies_within(term, swept.numbers[i]);
    } else {
      for (const Value& wanted : is_list(term) && !declared(*axis).find(term) ? term.items : std::vector{term}) {
        if (const auto index = find_value(*axis, wanted, problems)) chosen[*index] = true;
      }
    }
    result.axes.push_back({*axis, std::move(chosen)});
  }
  return result;
}

bool Grid::holds(const Condition& condition, std::size_t point, const Value& swept) const {
  return std::ranges::all_of(condition.axes,
                             [&](const auto& term) -> bool { return term.chosen[position(point, term.axis)]; }) &&
         std::ranges::all_of(condition.keys,
                             [&](const auto& term) { return is_wanted(swept.find(term.key), term.wanted); });
}

bool Grid::holds(const Condition& condition, std::size_t point) const {
  return holds(condition, point, condition.keys.empty() ? Value() : swept_settings(point));
}

}  // namespace longtau

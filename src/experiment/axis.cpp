#include "experiment/axis.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "core/bind.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"

namespace longtau {
namespace {

const std::set<std::string> reserved_names{"state", "status", "steps"};

/// Files that match `pattern` in `folder`, relative to it and in the order of their bytes.
std::vector<std::string> matching_files(const std::filesystem::path& folder, const std::string& pattern) {
  const std::string prefix = folder.empty() || pattern.starts_with('/') ? "" : (folder / "").string();
  std::string escaped;
  for (const char c : prefix) escaped += c == '/' ? "/" : std::string{'\\', c};
  glob_t found{};
  std::vector<std::string> files;
  if (glob((escaped + pattern).c_str(), GLOB_MARK | GLOB_NOSORT, nullptr, &found) == 0) {
    for (const std::string_view path : std::span(found.gl_pathv, found.gl_pathc)) {
      if (!path.ends_with('/')) files.emplace_back(path.substr(prefix.size()));
    }
  }
  globfree(&found);
  std::ranges::sort(files);
  return files;
}

bool is_pattern(const Value& entry) {
  return is_scalar(entry) && entry.key.ends_with(".file") && entry.text.find_first_of("*?[") != std::string::npos;
}

void add_leaves(const Value& value, const std::string& path, std::set<std::string>& leaves) {
  if (!is_map(value) || is_range(value)) {
    leaves.insert(path);
    return;
  }
  for (const Value& item : value.items) add_leaves(item, path + "." + item.key, leaves);
}

/// The last `parts` parts of a dotted key, joined by underscores.
std::string tail_of(std::string key, std::size_t parts) {
  std::size_t start = key.size();
  for (; parts > 0 && start != std::string::npos && start > 0; --parts) start = key.rfind('.', start - 1);
  key.erase(0, start + 1);
  std::ranges::replace(key, '.', '_');
  return key;
}

}  // namespace

std::string comparable(const Value& value) {
  if (const auto number = to_number(value)) return number_text(*number + 0.0);
  if (!is_list(value)) return lowercase(to_string(value));
  return fmt::format("[{}]", fmt::join(mapped(value.items, comparable), ", "));
}

SweepAxis::SweepAxis(const Value& entry) : Axis{.name = entry.key, .key = entry.key}, where_(entry.where) {
  Problems problems;
  check_depth(entry);
  if (has_cases() && (!is_map(entry) || is_range(entry) || key.find('.') != std::string::npos)) {
    throw InputError(where_, fmt::format("cannot sweep '{}'; expected seed, replicas, a full key such as model.{}, "
                                         "or named cases",
                                         key, key.substr(key.rfind('.') + 1)));
  }
  if (is_range(entry)) {
    numbers = expand_range(entry, "sweep." + key);
    labels = mapped(numbers, number_text);
    if (std::ranges::adjacent_find(numbers) != numbers.end()) {
      problems.push_back({where_, fmt::format("sweep.{} repeats a value; its ends are too close together", key)});
    }
  } else {
    read_values(entry, problems);
    index_labels(problems);
  }
  if (labels.empty()) problems.push_back({where_, fmt::format("sweep.{} has no values", key)});
  if (!problems.empty()) throw InputError(std::move(problems));
}

SweepAxis::SweepAxis(const Value& split, const std::vector<std::string>& values)
    : Axis{.key = part_key}, fixed_name(name_for_column(split.text)), where_(split.where) {
  name = fixed_name;
  // Values are no formulas, and 007 is a name. They are numbers only if no two of them become one.
  std::map<double, std::string> ordered;
  for (const std::string& value : values) {
    double number = 0;
    const auto [end, error] =
        std::from_chars(value.data(), value.data() + value.size(), number, std::chars_format::fixed);
    const bool padded = value.size() > 1 && value[0] == '0' && value[1] != '.';
    if (error == std::errc() && end == value.data() + value.size() && !padded && std::abs(number) < 0x1p53)
      ordered.emplace(number + 0.0, value);
  }
  const auto add = [&](std::string label, const std::string& value) {
    indices_.emplace(label, labels.size());
    labels.push_back(std::move(label));
    values_.emplace_back(scalar_at(value, where_)).key = key;
  };
  if (ordered.size() < values.size()) {
    for (const std::string& value : values) add(value, value);
    return;
  }
  for (const auto& [number, value] : ordered) {
    numbers.push_back(number);
    add(number_text(number), value);
  }
}

std::string SweepAxis::name_for_column(const std::string& column) {
  constexpr std::size_t longest = 80;
  std::string name = column.substr(0, longest);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; }, '_');
  name.erase(name.find_last_not_of('_') + 1);
  const bool plain = !name.empty() && name[0] != '_' && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
  return plain && !reserved_names.contains(name) ? name : "column_" + name;
}

void SweepAxis::read_values(const Value& entry, Problems& problems) {
  if (is_pattern(entry)) return read_files(entry);
  named_ = is_map(entry);
  if (named_ && !has_cases() && (entry.find("step") != nullptr || entry.find("count") != nullptr)) {
    expand_range(entry, "sweep." + key);  // its ends are misspelt, which this reports
  }
  if (is_scalar(entry) && entry.text.find(',') != std::string::npos && entry.text.find('(') == std::string::npos) {
    problems.push_back({where_, fmt::format("sweep.{0} is {1}; write a list as [{1}]", key, entry.text)});
  }
  for (const Value& item : named_ ? entry.items : as_list(entry)) {
    labels.push_back(named_ ? item.key : to_string(item));
    values_.push_back(has_cases() ? Value::list(assignments_of(item, "sweep." + key + "." + item.key, problems))
                                  : nested(item, problems));
    values_.back().key = key;
  }
  for (const std::string& label : labels) {
    const std::optional<double> number = key.ends_with(".file") || key == part_key ? std::nullopt : to_number(label);
    if (!number) return numbers.clear();
    numbers.push_back(*number + 0.0);
  }
  std::ranges::transform(numbers, labels.begin(), number_text);
}

void SweepAxis::read_files(const Value& pattern) {
  labels = matching_files(std::filesystem::path(where_.file).parent_path(), pattern.text);
  if (labels.empty()) throw InputError(where_, fmt::format("no file matches '{}' for sweep.{}", pattern.text, key));
}

void SweepAxis::index_labels(Problems& problems) {
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (indices_.emplace(labels[i], i).second) continue;
    problems.push_back({values_[i].where, fmt::format("sweep.{} has the value {} twice", key, labels[i])});
  }
  if (!numbers.empty() || key.ends_with(".file")) return;
  for (std::size_t i = 0; i < labels.size(); ++i) indices_.emplace(comparable(named_ ? labels[i] : values_[i]), i);
}

std::vector<std::string> SweepAxis::keys() const {
  std::set<std::string> found;
  if (values_.empty()) found.insert(key);
  for (const Value& value : values_) {
    for (const Value& assignment : has_cases() ? std::span(value.items) : std::span(&value, 1)) {
      add_leaves(assignment, assignment.key, found);
    }
  }
  return {found.begin(), found.end()};
}

void SweepAxis::add_assignments(std::size_t index, std::vector<Value>& assignments) const {
  if (values_.empty()) {
    assignments.emplace_back(scalar_at(labels[index], where_)).key = key;
  } else if (has_cases()) {
    assignments.insert(assignments.end(), values_[index].items.begin(), values_[index].items.end());
  } else {
    assignments.push_back(values_[index]);
  }
}

std::optional<std::size_t> SweepAxis::find(const Value& wanted) const {
  if (indices_.empty()) {  // a range, which is sorted one way or the other
    const double number = to_number(wanted).value_or(not_a_number);
    const auto found = numbers.front() <= numbers.back() ? std::ranges::lower_bound(numbers, number)
                                                         : std::ranges::lower_bound(numbers, number, std::greater<>());
    return found != numbers.end() && *found == number ? std::optional(found - numbers.begin()) : std::nullopt;
  }
  auto found = indices_.find(to_string(wanted));
  if (found == indices_.end()) found = indices_.find(comparable(wanted));
  return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

SweepAxis SweepAxis::changed_to(const Value& given) const {
  Value entry = given;
  if (named_ && !is_map(given)) {
    entry = Value::map();
    for (const Value& wanted : as_list(given)) {
      const auto index = find(wanted);
      if (!index)
        throw InputError(given.where, fmt::format("sweep.{} has no case '{}'{}", key, to_string(wanted),
                                                  suggestion(wanted.text, labels)));
      Value& kept = entry.items.emplace_back(values_[*index]);
      kept.key = labels[*index];
      if (has_cases()) kept.type = Value::Type::map;
    }
  } else if (is_null(given) || (is_map(given) && !named_ && !is_range(given)) ||
             (is_list(given) && std::ranges::any_of(values_, is_list) && std::ranges::none_of(given.items, is_list))) {
    entry = Value::list({given});  // one value, though it looks like several
  }
  entry.key = key;
  entry.where = given.where;
  SweepAxis changed(entry);
  changed.name = name;
  changed.fixed_name = fixed_name;
  return changed;
}

void name_axes(std::vector<SweepAxis>& axes, Problems& problems) {
  std::vector<std::size_t> parts(axes.size(), 1);
  const auto clashes = [&](const SweepAxis& axis) {
    return reserved_names.contains(axis.name) || std::ranges::count(axes, axis.name, &Axis::name) > 1;
  };
  for (bool growing = true; growing;) {
    growing = false;
    for (std::size_t i = 0; i < axes.size(); ++i)
      axes[i].name = axes[i].fixed_name.empty() ? tail_of(axes[i].key, parts[i]) : axes[i].fixed_name;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (!clashes(axes[i]) || !axes[i].fixed_name.empty() || axes[i].name.size() == axes[i].key.size()) continue;
      ++parts[i];
      growing = true;
    }
  }
  for (const SweepAxis& axis : axes) {
    if (!check_name(axis.name, "an axis", axis.where(), problems) || !clashes(axis)) continue;
    problems.push_back({axis.where(), fmt::format("the name '{}' is taken in the result; rename the axis", axis.name)});
  }
}

}  // namespace longtau

#include "experiment/report_section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "formula/formula.hpp"
#include "yaml/yaml.hpp"

namespace longtau {
namespace {

constexpr std::size_t max_figures = 200;
const std::vector<std::string> axis_keys{"x", "lines", "panels"};

/// What `map` has at `key`, as a list, or as the entries of a map.
std::vector<Value> list_at(const Value& map, std::string_view key) {
  return map.find(key) != nullptr ? as_list(*map.find(key)) : std::vector<Value>();
}
std::vector<Value> entries_at(const Value& map, std::string_view key) {
  return map.find(key) != nullptr && is_map(*map.find(key)) ? map.find(key)->items : std::vector<Value>();
}

std::vector<std::string> texts_of(const std::vector<Value>& values) { return mapped(values, &Value::text); }

Value parsed(const std::string& attribute) {
  Problems ignored;
  return attribute.empty() ? Value::map() : parse_yaml(attribute, "the result's report section", ignored);
}

/// Checks the section or one of its figures, and calls axes and their values as the result does.
class Resolver {
 public:
  Resolver(const Grid& grid, std::string name, Problems& problems)
      : grid_(grid), name_(std::move(name)), problems_(problems) {}

  void resolve(Value& map) {
    for (Value& item : map.items) {
      if (std::ranges::count(axis_keys, item.key) > 0) resolve_axes(item);
      if (item.key == "when") resolve_when(item);
      if (item.key == "note" || item.key == "caption") need_text(item, item.key);
      if (item.key == "of" || item.key == "expect") {
        for (const Value& name : as_list(item)) need_text(name, item.key);
      }
      if ((item.key != "labels" && item.key != "draw") || !check_map(item, name_ + "." + item.key, problems_)) continue;
      for (Value& entry : item.items) {
        if (!need_text(entry, item.key + "." + entry.key)) continue;
        if (item.key == "draw") need_formula(entry);
        if (const auto axis = grid_.find_axis(entry.key); axis && item.key == "labels")
          entry.key = grid_.axes()[*axis].name;
      }
    }
  }

 private:
  bool need_text(const Value& value, const std::string& key) {
    if (is_scalar(value)) return true;
    problems_.push_back({value.where, fmt::format("{}.{} is {:.80}; expected text, in quotes if it holds , or :", name_,
                                                  key, to_string(value))});
    return false;
  }

  void need_formula(const Value& entry) {
    try {
      static_cast<void>(Formula(entry.text, {"x"}));
    } catch (const FormulaError& error) {
      problems_.push_back({entry.where, fmt::format("{}.draw.{} is {:.80}; expected a formula in x: {}", name_,
                                                    entry.key, entry.text, error.what())});
    }
  }

  void resolve_axes(Value& item) {
    std::vector<Value> names;
    for (const Value& name : as_list(item)) {
      const auto axis = grid_.need_axis(name, name_ + "." + item.key, problems_);
      if (!axis) continue;
      if (!used_.insert(*axis).second)
        problems_.push_back({name.where, fmt::format("{} uses the axis {} twice", name_, name.text)});
      names.emplace_back(grid_.axes()[*axis].name);
    }
    item.type = Value::Type::list;
    item.items = std::move(names);
  }

  void resolve_when(Value& item) {
    const Condition condition = grid_.condition(item, problems_);
    for (const Condition::OnKey& other : condition.keys) {
      problems_.push_back({other.wanted.where, fmt::format("{}.when has {}, which is not swept", name_, other.key)});
    }
    item.items.clear();
    for (const auto& [axis, chosen] : condition.axes) {
      Value& indices = item.items.emplace_back(Value::list({}));
      indices.key = grid_.axes()[axis].name;
      for (std::size_t i = 0; i < chosen.size(); ++i) {
        if (chosen[i]) indices.items.emplace_back(std::to_string(i));
      }
    }
  }

  const Grid& grid_;
  std::string name_;
  Problems& problems_;
  std::set<std::size_t> used_;
};

void resolve_figures(Value& figures, const Grid& grid, Problems& problems) {
  if (!check_map(figures, "report.figures", problems)) return;
  if (figures.items.size() > max_figures) {
    throw InputError(figures.where,
                     fmt::format("there are {} figures; the limit is {}", figures.items.size(), max_figures));
  }
  for (Value& figure : figures.items) {
    const std::string name = "report.figures." + figure.key;
    if (!is_null(figure) && !check_map(figure, name, problems)) continue;
    check_keys(figure, {"of", "caption", "when", "x", "lines", "panels", "labels", "draw", "expect"}, name, problems);
    if (list_at(figure, "of").empty())
      problems.push_back({figure.where, name + " needs 'of', the curves or scalars that it shows"});
    Resolver(grid, name, problems).resolve(figure);
  }
}

NamedFigure figure_of(const Value& stored, NamedFigure figure) {
  figure.name = stored.key;
  if (const Value* caption = stored.find("caption")) figure.caption = caption->text;
  for (const Value& dataset : list_at(stored, "of")) figure.of.push_back({dataset.text});
  if (std::ranges::any_of(axis_keys, [&](const std::string& key) { return stored.find(key) != nullptr; })) {
    figure.axes = {texts_of(list_at(stored, "x")), texts_of(list_at(stored, "lines")),
                   texts_of(list_at(stored, "panels"))};
  }
  for (const Value& axis : entries_at(stored, "when")) {
    figure.when[axis.key] = mapped(axis.items, [](const Value& index) { return std::stoul(index.text); });
  }
  for (const Value& label : entries_at(stored, "labels")) figure.labels[label.key] = label.text;
  for (const Value& guide : entries_at(stored, "draw")) figure.draw.emplace_back(guide.key, guide.text);
  if (stored.find("expect") != nullptr) figure.expect = texts_of(list_at(stored, "expect"));
  return figure;
}

}  // namespace

std::map<std::string, std::string> read_report(const Value* section, const Grid& grid, Problems& problems) {
  std::map<std::string, std::string> attributes;
  if (section == nullptr || !check_map(*section, "report", problems)) return attributes;
  check_keys(*section, {"panels", "lines", "x", "labels", "note", "figures"}, "report", problems);
  Value resolved = *section;
  Resolver(grid, "report", problems).resolve(resolved);
  for (Value& item : resolved.items) {
    if (item.key == "figures") resolve_figures(item, grid, problems);
    attributes[item.key] = is_map(item) ? to_yaml(item) : is_list(item) ? joined(texts_of(item.items), " ") : item.text;
  }
  return attributes;
}

ReportSection report_section_of(const Result& result) {
  ReportSection section{.note = result.attribute("report_note")};
  section.others.axes = {words_of(result.attribute("report_x")), words_of(result.attribute("report_lines")),
                         words_of(result.attribute("report_panels"))};
  for (const Value& label : parsed(result.attribute("report_labels")).items)
    section.others.labels[label.key] = label.text;
  for (const Value& figure : parsed(result.attribute("report_figures")).items)
    section.figures.push_back(figure_of(figure, section.others));
  return section;
}

}  // namespace longtau

/// Makes catalogue entries from users' settings.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/bind.hpp"
#include "core/identity.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "engine/point.hpp"

namespace longtau {

/// An entry with the user's settings read into its form.
template <class Item>
struct Filled {
  const Item* entry = nullptr;
  typename Item::Form form;
  Identity identity;
};

/// Gathers every problem of one point.
struct Binder {
  const Catalogue& catalogue;
  Parameters parameters;
  std::vector<Problem> problems;
  std::size_t complaints = 0;  ///< how many of them came from constructors
  std::vector<std::string> files;

  /// `what` is "model", "step" or "analysis". Null, with a problem, if there is none of this name.
  template <class Item>
  const Item* look_up(const std::vector<Item>& entries, const Value& name, const std::string& what) {
    const std::string text = name.type == Value::Type::null ? "" : to_string(name);
    const auto found =
        std::ranges::find(entries, lowercase(text), [](const Item& item) { return lowercase(item.name); });
    if (found != entries.end()) return &*found;
    const std::string missing = text.empty() ? what + ".type" : "";
    const std::string fault = text.empty() ? missing + " is missing" : fmt::format("unknown {} '{}'", what, text);
    problems.push_back({name.where, fault + suggestion(text, mapped(entries, &Item::name)), false, missing});
    return nullptr;
  }

  /// Nothing, with problems, if the settings are wrong. `common` adds fields that are not the entry's own.
  template <class Item>
  std::optional<Filled<Item>> fill(const Item& entry, const Value& settings, const std::string& prefix,
                                   const std::string& what, CommonAnalysisParams* common = nullptr) {
    Filled<Item> filled{&entry, entry.blank()};
    std::vector<std::string> ignored{"type"};
    Fields all;
    if (common != nullptr) {
      all = filled.form.fields;
      common->describe(all);
      ignored.emplace_back("prepare");
    }
    const std::size_t earlier = problems.size();
    bind_fields(common != nullptr ? all : filled.form.fields, settings, prefix,
                fmt::format("{} '{}'", what, entry.name), problems, ignored, parameters);
    if (problems.size() > earlier || (filled.form.resolve && !attempt(settings, prefix, filled.form.resolve)))
      return {};
    for (const Field& field : filled.form.fields) {
      if (field.is_path && !value_of(field).empty()) files.push_back(value_of(field));
    }
    filled.identity = identity_of(filled.form.fields, entry.blank().fields);
    filled.identity.text.insert(0, "type=" + entry.name + '\n');
    filled.identity.meaning.insert(0, entry.name + '\n');
    return filled;
  }

  /// Runs a constructor, and files its complaints under the place where the user can correct them. False if it had any.
  bool attempt(const Value& settings, const std::string& prefix, const std::function<void()>& action);
};

}  // namespace longtau

// What a result says that it was run with.
#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "experiment/tree.hpp"
#include "report/datasets.hpp"
#include "yaml/yaml.hpp"

namespace longtau::report {
namespace {

const char* const swept = "(swept)";

/// Rewrites those of `settings` that the keys of `changes` replace. `path` is where the changes apply.
void mark(Value& settings, const Value& changes, const std::string& path, Value (*marked)(const Value&)) {
  for (const Value& change : changes.items) {
    const Value* old = settings.find(path + change.key);
    if (old == nullptr) continue;
    if (is_map(change) && is_map(*old)) {
      mark(settings, change, path + change.key + ".", marked);
    } else {
      Value replacement = marked(*old);
      replacement.key = path + change.key;
      assign(settings, replacement);
    }
  }
}

Value as_swept(const Value& /*old*/) { return swept; }

Value as_overridden(const Value& old) {
  const std::string suffix = " (or overridden)";
  const std::string text = is_scalar(old) ? old.text : to_string(old);
  return text.ends_with(suffix) ? text : text + suffix;
}

std::vector<Value> items_of(const Value& map, const std::string& key) {
  const auto found = std::ranges::find(map.items, key, &Value::key);
  return found != map.items.end() ? found->items : std::vector<Value>();
}

}  // namespace

Value settings_in(const Result& result) {
  // One that was built in memory may be longer than a file can be.
  if (result.attribute("experiment").size() > max_yaml_bytes) return {};
  Problems ignored;
  const Value written = parse_yaml(result.attribute("experiment"), "experiment", ignored);
  Value settings = Value::map();
  std::ranges::copy_if(written.items, std::back_inserter(settings.items), is_setting, &Value::key);
  settings = nested(settings, ignored);

  for (const Value& entry : items_of(written, "overrides")) {
    if (const Value* changes = entry.find("set")) mark(settings, *changes, "", as_overridden);
  }
  const Value sweep = written.find("sweep") != nullptr ? *written.find("sweep") : Value();
  Value keys = Value::map();
  for (const std::string& axis : result.axes) {
    const std::string& key = result[axis].attribute("key");
    keys.items.emplace_back(swept).key = key;
    for (const Value& named_case : is_setting(key) ? std::vector<Value>() : items_of(sweep, key))
      mark(settings, named_case, "", as_swept);
  }
  for (const Value& set : parse_sets(lines_of(result.attribute("sets")), ignored)) {
    if (is_setting(set.key)) assign(settings, nested(set, ignored));
  }
  mark(settings, keys, "", as_swept);
  // A step is found by its name only when it is assigned.
  for (const Value& key : keys.items) {
    if (key.key.starts_with("prepare.")) assign(settings, key);
  }
  return settings;
}

}  // namespace longtau::report

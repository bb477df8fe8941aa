/// Looking at and editing the tree of an experiment file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "longtau/value.hpp"

namespace longtau {

using Problems = std::vector<Problem>;

inline bool is_null(const Value& value) { return value.type == Value::Type::null; }
inline bool is_scalar(const Value& value) { return value.type == Value::Type::scalar; }
inline bool is_list(const Value& value) { return value.type == Value::Type::list; }
inline bool is_map(const Value& value) { return value.type == Value::Type::map; }
/// A map with a `from` or a `to`.
bool is_range(const Value& value);

/// Whether `path` is `ancestor`, or a dotted path below it.
bool lies_under(std::string_view path, std::string_view ancestor);
/// Whether a dotted key belongs to a point: the seed, the replicas, the parameters, the model, the steps or the
/// analyses.
bool is_setting(std::string_view key);
/// Whether `name` can name a dataset or an axis. If not, says so in `problems`, calling it `what`.
bool check_name(const std::string& name, const std::string& what, const Location& where, Problems& problems);

/// Whether `value` is a map. If it is neither that nor null, says so in `problems`.
bool check_map(const Value& value, const std::string& name, Problems& problems);
/// Reports each key of `map` that is not `known`.
void check_keys(const Value& map, const std::vector<std::string>& known, const std::string& owner, Problems& problems);
/// Throws InputError for a dotted key with more parts than a file may nest.
void check_depth(const Value& entry);
/// "; did you mean 'sigma'?", or nothing.
std::string near_miss(std::string_view word, const std::vector<std::string>& known);
/// The items of a list; nothing for null; else the value itself.
std::vector<Value> as_list(const Value& value);

/// `value` with the dotted keys of its maps turned into nested ones.
Value nested(const Value& value, Problems& problems);
/// The entries of `map` as assignments: values that each keep a dotted `key`, which must be a setting.
std::vector<Value> assignments_of(const Value& map, const std::string& name, Problems& problems);
/// Each KEY=VALUE of `--set` as a value with that dotted key.
/// Only what looks like a list, a map or a quotation is read as YAML, so that a formula needs no second quoting.
std::vector<Value> parse_sets(const std::vector<std::string>& sets, Problems& problems);

/// Puts `assignment` at its dotted key. A map is merged into a map that is there, unless it names another `type`.
/// Null takes the key out, so that its default holds again.
void assign(Value& tree, const Value& assignment);

}  // namespace longtau

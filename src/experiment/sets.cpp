// The `--set` options of an experiment.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "experiment/tree.hpp"
#include "yaml/yaml.hpp"

namespace longtau {
namespace {

void relocate(Value& value, const Location& where) {
  value.where = where;
  for (Value& item : value.items) relocate(item, where);
}

}  // namespace

std::vector<Value> parse_sets(const std::vector<std::string>& sets, Problems& problems) {
  std::vector<Value> parsed;
  for (const std::string& set : sets) {
    const Location where{"--set", 0, static_cast<int>(&set - sets.data()) + 1};
    const std::size_t equals = set.find('=');
    if (equals == 0 || equals == std::string::npos) {
      problems.push_back({where, fmt::format("'{}' is not KEY=VALUE", set)});
      continue;
    }
    const std::string text = set.substr(std::min(set.find_first_not_of(' ', equals + 1), set.size()));
    try {
      Value value = text.empty() || text == "null" || text.find_first_of("[{\"'~") == 0
                        ? parse_yaml(text, where.file, problems)
                        : Value(text);
      relocate(value, where);
      value.key = set.substr(0, set.find_last_not_of(' ', equals - 1) + 1);
      parsed.push_back(std::move(value));
    } catch (const InputError& error) {
      problems.push_back({where, fmt::format("{}: {}", set, error.problems().front().message)});
    }
  }
  return parsed;
}

}  // namespace longtau

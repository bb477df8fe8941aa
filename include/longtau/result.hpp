/// A result file in memory. docs/file-format.md gives the names and attributes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace longtau {

/// One dataset. A variable whose only dimension has its own name is that dimension's coordinate.
struct Variable {
  std::string name;
  std::vector<std::string> dims;
  std::vector<std::size_t> shape;
  std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::string>> data;  ///< row-major
  std::map<std::string, std::string> attributes;
};

struct Result {
  std::map<std::string, std::string> attributes;
  /// The sweep's dimensions, in the order of the experiment file.
  std::vector<std::string> axes;
  /// The datasets at the root of the file, coordinates included.
  std::vector<Variable> variables;

  /// Null when there is no such variable.
  const Variable* find(std::string_view name) const;
};

}  // namespace longtau

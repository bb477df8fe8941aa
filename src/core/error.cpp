#include "longtau/error.hpp"

#include <fmt/format.h>

#include "core/lists.hpp"
#include "core/text.hpp"

namespace longtau {

std::string to_string(const Problem& problem) {
  std::string place = problem.where.file;
  if (problem.where.line > 0) place += fmt::format(":{}", problem.where.line);
  if (problem.where.line > 0 && problem.where.column > 0) place += fmt::format(":{}", problem.where.column);
  return place.empty() ? problem.message : place + ": " + problem.message;
}

InputError::InputError(std::vector<Problem> problems)
    : std::runtime_error(joined(mapped(problems, to_string), "\n")), problems_(std::move(problems)) {}

InputError::InputError(const std::string& message) : InputError(Location{}, message) {}

InputError::InputError(const Location& where, const std::string& message)
    : InputError(std::vector<Problem>{{where, message}}) {}

}  // namespace longtau

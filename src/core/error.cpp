#include "longtau/error.hpp"

#include <fmt/format.h>

namespace longtau {
namespace {

std::string lines_of(const std::vector<Problem>& problems) {
  std::string text;
  for (const Problem& problem : problems) text += (text.empty() ? "" : "\n") + to_string(problem);
  return text;
}

}  // namespace

std::string to_string(const Problem& problem) {
  std::string place = problem.where.file;
  if (problem.where.line > 0) place += fmt::format(":{}", problem.where.line);
  if (problem.where.line > 0 && problem.where.column > 0) place += fmt::format(":{}", problem.where.column);
  return place.empty() ? problem.message : place + ": " + problem.message;
}

InputError::InputError(std::vector<Problem> problems)
    : std::runtime_error(lines_of(problems)), problems_(std::move(problems)) {}

InputError::InputError(const std::string& message) : InputError(Location{}, message) {}

InputError::InputError(const Location& where, const std::string& message)
    : InputError(std::vector<Problem>{{where, message}}) {}

}  // namespace longtau

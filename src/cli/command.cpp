#include "cli/command.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/bind.hpp"

namespace longtau::cli {

std::string Option::takes() const { return choices.empty() ? value : fmt::to_string(fmt::join(choices, "|")); }

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? all(name).back() : fallback;
}

/// Options are checked by the same code, and with the same messages, as the keys of an experiment.
std::optional<std::int64_t> Arguments::integer(const std::string& name, Bounds bounds) const {
  std::optional<std::int64_t> result;
  if (!has(name)) return result;
  const std::string option = "--" + name;
  Fields fields;
  fields.add(option, result, "").within(bounds);
  std::vector<Problem> problems;
  bind_fields(fields, Value::map({{option, text(name)}}), "", "", problems);
  if (!problems.empty()) throw InputError(std::move(problems));
  return result;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Failure(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

}  // namespace longtau::cli

/// A subcommand as plain data. Parsing, --help, the man page and shell completion all walk these descriptions.
///
/// A subcommand is one file, src/cli/NAME.cpp, that defines `Command NAME_command()`, and its name in CMakeLists.txt.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "longtau/catalogue.hpp"
#include "longtau/error.hpp"

namespace longtau::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;     ///< a job or a write failed; any exception but InputError gives it
inline constexpr int exit_bad_input = 2;  ///< bad usage or input; InputError gives it
inline constexpr int exit_missed = 3;     ///< an expectation was missed
inline constexpr int exit_stopped = 75;   ///< stopped early, and the same command carries on
inline constexpr const char* exit_statuses =
    "Exit status: 0 done; 1 a job or a write failed; 2 bad usage or input; 3 an expectation was missed;\n"
    "75 stopped early, and the same command carries on.";

inline constexpr const char* purpose = "simulate, sweep and analyse time series with memory";

struct Option {
  std::string name;   ///< "--output", or a word without dashes for a positional argument
  std::string value;  ///< what it takes, such as "OUT.h5"; empty for a flag
  std::string help;
  char letter = 0;  ///< of the short form
  bool required = false;
  bool repeated = false;
  std::vector<std::string> choices;  ///< the values allowed, in any letter case

  /// The choices if there are any, or else `value`.
  std::string takes() const;
};

/// What the user gave, by the options' names without their dashes.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::vector<std::string>> values, std::string command_line)
      : values_(std::move(values)), command_line_(std::move(command_line)) {}

  bool has(const std::string& name) const { return !all(name).empty(); }
  const std::vector<std::string>& all(const std::string& name) const { return values_.at(name); }
  std::string text(const std::string& name, const std::string& fallback = {}) const;
  /// Takes constant formulas such as 2^20, and throws InputError for anything else or for a value out of bounds.
  std::optional<std::int64_t> integer(const std::string& name, Bounds bounds = {}) const;
  /// The whole command, quoted for a shell.
  const std::string& command_line() const { return command_line_; }

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::string command_line_;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  /// Returns the exit status. Exceptions are logged and turned into a status by the caller.
  std::function<int(const Arguments&, const Catalogue&)> run;
};

/// Every subcommand, in the order of --help.
std::vector<Command> commands();

/// Writes to standard output. Throws Failure if that cannot be done.
void print(std::string_view text);

}  // namespace longtau::cli

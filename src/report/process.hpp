/// Running another program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace longtau::report {

/// Runs `command`, found on the PATH and with no shell between, on `input`, and returns what it prints. Throws Failure,
/// with the end of its error messages, if it cannot be started or does not succeed.
std::string filter(std::vector<std::string> command, std::string_view input);

}  // namespace longtau::report

/// What the commands that only look at a result have in common.
#pragma once

#include <cstdio>

#include "cli/log.hpp"
#include "longtau/error.hpp"
#include "sweep/sweep.hpp"

namespace longtau::cli {

/// As current_result(). An unfinished sweep of standard input is shown as it was last published, since what would be
/// read from there now is not its data.
inline Result result_to_view(const std::string& output, const Catalogue& catalogue) {
  if (std::freopen("/dev/null", "r", stdin) == nullptr) throw Failure("cannot close standard input");
  return current_result(output, catalogue, log_warning);
}

}  // namespace longtau::cli

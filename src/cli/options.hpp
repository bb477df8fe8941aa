/// Options that several commands share.
#pragma once

#include "cli/command.hpp"

namespace longtau::cli {

inline Option experiment_option() {
  return {.name = "experiment", .value = "EXPERIMENT.yaml", .help = "The experiment file", .required = true};
}

inline Option set_option() {
  return {.name = "--set",
          .value = "KEY=VALUE",
          .help = "Change a key of the experiment, as in model.hurst=0.7",
          .repeated = true};
}

inline Option result_option() {
  return {.name = "result", .value = "OUT.h5", .help = "A result file", .required = true};
}

}  // namespace longtau::cli

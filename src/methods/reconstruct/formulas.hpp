/// Reconstructed curves as formulas that the `langevin` model takes.
#pragma once

#include <span>
#include <string>

#include "methods/reconstruct/reconstruct.hpp"

namespace longtau::reconstruction {

struct Formulas {
  std::string drift;
  std::string diffusion;
  bool constant = false;  ///< neither depends on y
};

/// Each is the polynomial of least degree that agrees with `table` within its errors and stays tame out to
/// `extremes`, or else a broken line. `table` has no NaN and at least eight entries.
Formulas to_formulas(std::span<const Coefficients> table, Interval extremes);

}  // namespace longtau::reconstruction

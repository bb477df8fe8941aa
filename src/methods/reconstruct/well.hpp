/// Whether a series sits at the bottom of its well, or is held away from it by persistence.
#pragma once

#include "methods/reconstruct/fit.hpp"
#include "methods/reconstruct/posterior.hpp"
#include "methods/reconstruct/reconstruct.hpp"

namespace longtau::reconstruction {

/// `standard` is the drift of the standard procedure. Of several wells this takes the one that is seen most clearly.
Well find_well(const Fit& fit, const Posterior& posterior, const Curve& standard, double dt);

}  // namespace longtau::reconstruction

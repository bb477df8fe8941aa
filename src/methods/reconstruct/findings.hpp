/// A reconstruction as the curves, numbers and sentences that a user sees.
#pragma once

#include "longtau/model.hpp"
#include "longtau/record.hpp"
#include "methods/reconstruct/reconstruct.hpp"

namespace longtau::reconstruction {

/// One series in ten thousand that follows the model loses its curves.
inline constexpr double default_level = 1e-4;

/// If the test of fit has a p-value below `level`, all that rests on the model is NaN.
Record findings(Reconstruction result, double level, const Truth& truth);

}  // namespace longtau::reconstruction

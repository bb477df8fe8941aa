/// The exponent where a wandering series moves freely.
#pragma once

#include <span>

#include "methods/memory/octave.hpp"

namespace longtau::memory {

/// The octave of a series smoothed to `scale`, taken only at levels where it moves little compared with its distance
/// from its extremes, and with each level weighted by the inverse of its typical curvature. There every Markov
/// diffusion looks like Brownian motion, whatever its drift and its diffusion coefficient. `whole` says that the
/// samples were whole numbers; levels where their rounding would show are then left out as well.
Octave interior_octave(std::span<const double> smoothed, double scale, bool whole);

}  // namespace longtau::memory

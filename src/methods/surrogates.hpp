/// Random series that keep some properties of a measured one. NaN marks a gap, and gaps stay where they are.
#pragma once

#include <span>

#include "longtau/rng.hpp"

namespace longtau {

/// Keeps the values and nothing else.
void shuffle_known(std::span<double> series, Rng& rng);

/// Keeps the values and, nearly, the periodogram: the iterated amplitude-adjusted Fourier transform of Schreiber and
/// Schmitz (1996). The periodogram is that of the series with straight lines across its gaps.
void iaaft(std::span<double> series, Rng& rng);

}  // namespace longtau

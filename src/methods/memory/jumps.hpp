/// Whether the slow part of a series moves in jumps, as level shifts do.
#pragma once

#include <span>

namespace longtau::memory {

/// It does if a few places hold the energy of some far octave, and not because the series moves more at high levels
/// than at low ones, or the other way round. NaN marks a missing sample.
bool moves_in_jumps(std::span<const double> series);

}  // namespace longtau::memory

/// The change of variable under which a walk moves equally at every level (Lamperti's).
#pragma once

#include <span>
#include <vector>

namespace longtau::memory {

/// The walk in that variable, which has the same driving noise. It is empty if the size of the steps hardly depends on
/// the level. NaN marks a missing sample.
std::vector<double> with_even_steps(std::span<const double> walk);

}  // namespace longtau::memory

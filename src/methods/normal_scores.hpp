/// Undoing a monotone distortion, and with it heavy tails.
#pragma once

#include <span>
#include <vector>

namespace longtau {

/// If the values are clearly not Gaussian, and show their distribution, replaces each by the normal deviate of the same
/// rank, and returns true. Equal values stay equal, and NaN stays NaN.
bool take_normal_scores(std::span<double> series);

/// Those scores, or else nothing, unless they are nearer to a linear process than the values: how well a sample
/// predicts the next then depends less on its size. A linear filter of skewed or heavy-tailed noise is left as
/// it is.
std::vector<double> undistorted(std::span<const double> series);

}  // namespace longtau

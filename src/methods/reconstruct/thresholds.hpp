/// The thresholds by which `reconstruct` chooses an account of a series.
#pragma once

#include <cstddef>

namespace longtau::reconstruction::threshold {

/// An account fits at this p-value or more, so one clean series in a hundred is searched further for nothing.
inline constexpr double fits = 0.01;
/// Below this it does not fit: one series in ten thousand that follows the model loses its curves.
inline constexpr double rejected = 1e-4;

/// Sizes that fail by this much are not searched for a higher order.
inline constexpr double hopeless = 1e-8;

/// Persistence or asymmetry is spoken of below this p-value.
inline constexpr double significant = 0.01;

/// Twice the log-likelihood that noise, another law of the kicks or any persistence must gain. Chance gives as much
/// about once in a thousand series.
inline constexpr double new_effect = 12;
/// The same for each further coefficient of a curve or a table. Akaike's 2 would overfit one time in six.
inline constexpr double new_coefficient = 4;

/// Sampling is slow if the series relaxes by this share between samples, which is also the bias of the diffusion.
inline constexpr double slow_relaxation = 0.03;
/// Beyond this share, successive samples are all but independent and hold no rate.
inline constexpr double full_relaxation = 0.9;
/// Slow sampling imitates weak persistence, but hardly to this p-value in a series that passes the test of fit.
inline constexpr double clear_persistence = 1e-6;

/// With a smaller share of ties, any rounding is below a four-hundredth of a step.
inline constexpr double ties = 1e-3;
/// A series that spans fewer units is discrete rather than rounded.
inline constexpr double rounded_levels = 10;
/// Rounding that adds this share to the variance of the steps is modelled even if the test of fit misses it.
inline constexpr double rounding_bias = 0.005;

/// Under noise each order doubles the work. These are the highest that is searched and the highest that may be given.
inline constexpr int searched_order = 4;
inline constexpr int given_order = 7;
/// Accounts of a longer series are first tried on this many steps, and only those that pass see more.
inline constexpr std::size_t screened_steps = 25'000;

/// The drift must be this many standard errors from zero on both sides of a well or a barrier.
inline constexpr double clear_drift = 2;
/// A diffusion with a larger relative error may as well be zero, and gives no potential.
inline constexpr double vague_diffusion = 0.5;

}  // namespace longtau::reconstruction::threshold

/// Every threshold behind a verdict, with its reason. docs/methods/memory-rates.md has the rates that they give.
#pragma once

namespace longtau::memory::threshold {

// What the verdicts claim.

/// `none` and `spurious` exclude every H at least this far from 1/2.
inline constexpr double excluded_departure = 0.15;
/// That is from this H up, since H = 0 under noise is a moving average.
inline constexpr double roughest_excluded = 0.05;
/// They do so by this much deviance, or two standard errors: a one-sided error of 2.3%.
inline constexpr double excluding_deviance = 4;
inline constexpr double excluding_errors = 2;
/// Where the series scales, strong memory is the likelier account beforehand, so it takes more: an error of 0.4%.
inline constexpr double excluding_deviance_of_scaling = 7;
/// And where a spectrum with memory fits, the rival must gain this much more on it for each further parameter.
inline constexpr double cost_of_factor = 3;
/// An H below this is that of differenced white noise, as far as a fit can tell, and so no memory.
inline constexpr double roughest_memory = 0.02;
/// Memory of no strength cannot be excluded. In a white series, and on a walk, that is under noise of more than this
/// many times its power at a period of 2 pi samples.
inline constexpr double loudest_noise = 4;
/// `true` rejects each rival at this level, which leaves room below 5% for the choice among spectra with memory.
inline constexpr double rival_rejected = 0.04;
/// And H is this many standard errors from 1/2,
inline constexpr double significant_errors = 3;
/// A fifth of the steps missing lowers the H of the interior by 0.05. A spectrum further off tells of something else.
inline constexpr double lowered_by_missing_steps = 0.1;
/// after an allowance for what sampling, rounding and the approximations of a family can do to an exponent.
inline constexpr double method_bias = 0.02;
/// With short memory or noise on top, fractional noise and ARFIMA are hard to tell apart, and their H differs by this.
inline constexpr double family_error = 0.01;
/// With fewer known samples, hardly any series could support a claim.
inline constexpr double fewest_samples = 256;
/// With fewer, not even H is given.
inline constexpr double fewest_for_hurst = 64;

// Spectra.

/// A spectrum whose test of fit is below this does not describe the series, and supports no claim.
inline constexpr double misfit = 0.002;
/// Where none fits, the two highest octaves are given up, as long as so many samples' worth remain.
inline constexpr double fewest_in_band = 200;
/// The spectrum with memory may be this much worse in deviance than two relaxations, which have more parameters.
inline constexpr double allowed_deficit = 2;
/// Memory is not long if an end to it gains this much deviance, as it does by chance in one or two series of 100.
inline constexpr double ending_deviance = 4;
/// Leaving plain fractional noise costs this much deviance besides ln(samples) a parameter, as in `likelihood`.
inline constexpr double cost_of_family = 6;
/// Families within this much of the best, a twentieth as likely, widen the error of H.
inline constexpr double plausible_deviance = 6;
/// One relaxation, with two parameters, gains this much on white noise once in 150 white series.
inline constexpr double coloured_deviance = 10;
/// A rival scales if its spectrum rises by this factor from periods of a fiftieth of the length to the longest. For one
/// relaxation that takes a time of about a two-hundredth of the length, which is also the least time of level shifts.
inline constexpr double scaling_rise = 4;
inline constexpr double scaling_periods = 50;
inline constexpr double most_level_shifts = 200;
/// A time of up to so many samples is short: it leaves the periods beyond `far_scale` alone.
inline constexpr double longest_short_time = 5;
/// The values scale if their exponent is above 1/2 within the first factor of the longest scale, or may scale if they
/// are uneven within the second.
inline constexpr double longest_scales = 8;
inline constexpr double long_scales = 32;

// The distribution of the values.

/// With this share of equal neighbours, rounding adds about 2% to the variance of a noise.
inline constexpr double coarse_ties = 0.15;
/// The mean square of the local energy over its squared mean is 1.7 for a Gaussian series. Above this, jumps or bursts
/// make the scaling, which a process without memory also can: a renewal process with heavy tails has 2 or more.
inline constexpr double gaussian_unevenness = 1.95;
/// This much is allowed for a variance that changes with the seasons or, in the interior, within a level.
inline constexpr double moderate_unevenness = 2.4;
/// With so many places, no octave of a Gaussian series comes near that.
inline constexpr double fewest_places = 100;
/// Jumps pass through the middle levels: their mean rank is within this of 1/2. That of the exponential of a Gaussian
/// process is near 0.9.
inline constexpr double middle_ranks = 0.3;
/// A lone jump can have any rank, but makes its octave this uneven.
inline constexpr double lone_jump_unevenness = 30;
/// The steps of a walk depend on its level if their mean size differs by this factor between levels.
inline constexpr double uneven_steps = 1.5;

// Exponents in the interior.

/// A level is in the interior if it is this many times its typical range of movement from both extremes,
inline constexpr double room_to_move = 2;
/// and, for counts, if its energy is this many times that of rounding, which biases the exponent by 0.03 at most.
inline constexpr double signal_to_rounding = 25;
/// An octave with a larger error says nothing.
inline constexpr double usable_error = 0.2;
/// Where finer scales may disturb it, a Brownian plateau needs two octaves with less: half of what it excludes.
inline constexpr double telling_error = excluded_departure / 2;
/// The octaves of a plateau agree at this p-value, each being allowed this share of the departure from 1/2, since
/// strong memory need not be a perfect power law.
inline constexpr double plateau_agrees = 0.003;
inline constexpr double plateau_slack = 0.15;
/// Between these exponents a series moves like fractional Brownian motion. At H = 0.95 the bend of 1/tau lifts that of
/// counts past 2; a smooth curve has 2.5 or more.
inline constexpr double roughest_motion = 1.05;
inline constexpr double smoothest_motion = 2.1;
/// Memory must last beyond this scale, and beyond this many times the first of its plateau: persistence of order 7 and
/// the ties of counts do not.
inline constexpr double far_scale = 32;
inline constexpr double far_factor = 4;
/// There it must show by 1.5 errors, rising to 3 as the error passes from 0.04 to much more.
inline constexpr double far_errors = 1.5;
inline constexpr double far_allowance = 0.06;
/// A plateau must beat every crossover between two exponents by this much in chi-squared.
inline constexpr double crossover_margin = 4;
/// A Markov diffusion is accepted within so many errors of the exponent 3/2.
inline constexpr double brownian_errors = 1.5;
/// The exponent of counts bends with the level, which adds this share of the departure to the error of H.
inline constexpr double bend_error = 0.05;

}  // namespace longtau::memory::threshold

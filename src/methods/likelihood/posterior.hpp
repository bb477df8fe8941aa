/// The posterior of H and of the observation noise, for likelihoods that are too wide or too skew for a Gaussian.
#pragma once

#include <functional>
#include <vector>

#include "methods/likelihood/spectral_fit.hpp"

namespace longtau::likelihood {

struct Posterior {
  double hurst = not_a_number;  ///< the median
  double hurst_error = not_a_number;
  double noise = not_a_number;  ///< a standard deviation, in the units of the series
  double noise_error = not_a_number;
  Parameters mode;  ///< where the deviance is least
  double deviance = infinity;
  double log_evidence = 0;     ///< the likelihood, averaged over the prior
  Interval range;              ///< of H, outside which there is next to nothing
  std::vector<double> masses;  ///< in equal cells of that range; they add up to 1

  /// The probability that H is less than this.
  double below(double value) const;
};

/// `evaluate` takes the parameters of fgn_in_noise(), or those of fgn() unless `noisy`. The prior of H is flat.
Posterior posterior(const std::function<Evaluation(const Parameters&)>& evaluate, bool noisy);

/// What is known of H if it is not known whether there is noise.
struct Mixture {
  /// `prior` is the probability of `noisy`.
  Mixture(const Posterior& clean, const Posterior& noisy, double prior);

  double probability;  ///< of noise
  double hurst;        ///< the median
  double hurst_error;  ///< 1.96 of them about the median hold 95%
};

}  // namespace longtau::likelihood

/// The maximum of a hidden model's likelihood, and the choice of its form.
#pragma once

#include <span>
#include <vector>

#include "methods/reconstruct/checks.hpp"
#include "methods/reconstruct/hidden/model.hpp"

namespace longtau::reconstruction {

struct Optimum {
  Form form;
  Parameters parameters;
  double log_likelihood = 0;
  std::vector<double> directions;
  std::vector<double> factor;  ///< the lower Cholesky factor of the information along the directions

  /// The standard error of the sum of the parameters times `weights`.
  double error(std::span<const double> weights) const;
  /// Wald's test that several such sums, with one row of weights each, are all zero.
  double pvalue(std::span<const double> rows) const;
  /// Twice the log-likelihood, less what the form must gain to be preferred.
  double merit() const;
};

/// `start` must lie in the subspace of `form`.
Optimum maximise(const Likelihood& likelihood, const Space& space, const Form& form, Parameters start);

/// A form, and about where its maximum lies.
struct Proposal {
  Form form;
  Parameters parameters;
  double persistence_pvalue = not_a_number;  ///< of the score test, if there is none so far and some is allowed
};

/// The pieces, and the order between `lowest` and `highest`, that a quadratic expansion about `optimum` prefers.
Proposal propose(const Likelihood& likelihood, const Space& space, const Optimum& optimum, int lowest, int highest);

/// What takes the place of Optimum::factor where the kicks do not have the sizes that the likelihood assumes: the
/// sandwich of Huber and White, over stretches that are long enough to hold a spell of large kicks.
std::vector<double> sandwich_factor(const Likelihood& likelihood, const Optimum& optimum);

FitTest check_fit(const Likelihood& likelihood, const Optimum& optimum);

}  // namespace longtau::reconstruction

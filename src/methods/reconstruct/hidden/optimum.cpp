#include "methods/reconstruct/hidden/optimum.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <iterator>
#include <utility>

#include "longtau/error.hpp"
#include "methods/reconstruct/hidden/residuals.hpp"
#include "methods/reconstruct/thresholds.hpp"
#include "numerics/distributions.hpp"
#include "numerics/linear.hpp"

namespace longtau::reconstruction {
namespace {

/// Added to the information. Parameters are logarithms or in units of a step, so this holds back only those that the
/// series leaves open, such as the logarithm of a noise that is absent.
constexpr double damping = 0.5;
/// Of the squared distance from the maximum, in standard errors.
constexpr double tolerance = 0.03;
constexpr int most_evaluations = 30;

std::vector<double> difference(std::vector<double> a, std::span<const double> b) {
  std::ranges::transform(a, b, a.begin(), std::minus());
  return a;
}

std::vector<double> solve(std::span<const double> factor, std::vector<double> b) {
  return solve_upper(factor, solve_lower(factor, std::move(b)));
}

/// The gradient, and the information by the outer product of the scores (Berndt, Hall, Hall and Hausman).
struct Quadratic {
  Quadratic(std::vector<double> scores, std::size_t free) : gradient(free) {
    const std::size_t blocks = scores.size() / free;
    for (std::size_t i = 0; i < scores.size(); ++i) gradient[i % free] += scores[i];
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i] -= gradient[i % free] / static_cast<double>(blocks);
    information = multiply(transpose(scores, free), scores, blocks);
    for (std::size_t i = 0; i < free; ++i) information[i * free + i] += damping + 1e-10 * information[i * free + i];
  }

  /// The update of Broyden, Fletcher, Goldfarb and Shanno, for a move over which the gradient fell by `fall`.
  void correct(std::span<const double> move, std::span<const double> fall) {
    const std::vector<double> expected = multiply(information, move, move.size());
    const double curvature = dot(move, fall);
    const double assumed = dot(move, expected);
    if (!(curvature > 0.05 * assumed)) return;
    for (std::size_t i = 0; i < information.size(); ++i) {
      const std::size_t row = i / move.size();
      const std::size_t column = i % move.size();
      information[i] += fall[row] * fall[column] / curvature - expected[row] * expected[column] / assumed;
    }
  }

  std::vector<double> gradient;
  std::vector<double> information;
};

/// Noise can hide kicks altogether, and the logarithm of the diffusion would then plunge without end at one level and
/// make the spline ring at the next. So neighbouring coefficients are expected to differ by about 2.
Evaluation evaluate_steadied(const Likelihood& likelihood, const Space& space, const Parameters& parameters,
                             const Optimum& within) {
  Evaluation evaluation = likelihood.evaluate(parameters, within.form, within.directions, nullptr);
  constexpr double precision = 0.25;
  Parameters pull(space.size());
  for (std::size_t j = space.log_variance(1); j < space.log_variance(space.basis.size()); ++j) {
    const double rise = parameters[j] - parameters[j - 1];
    evaluation.log_likelihood -= precision * rise * rise / 2;
    pull[j] -= precision * rise;
    pull[j - 1] += precision * rise;
  }
  const std::vector<double> along = multiply(within.directions, pull, space.size());
  const double share = static_cast<double>(along.size()) / static_cast<double>(evaluation.scores.size());
  for (std::size_t i = 0; i < evaluation.scores.size(); ++i) evaluation.scores[i] += share * along[i % along.size()];
  return evaluation;
}

double penalty(const Form& form) {
  const std::size_t coefficients = form.drift_pieces + (form.variance_pieces > 0 ? form.variance_pieces + 3 : 1) +
                                   (form.order > 0 ? (std::size_t{1} << form.order) - 2 : 0);
  const int effects = (form.order > 0 ? 1 : 0) + (form.noise ? 1 : 0) + (form.student ? 1 : 0);
  return threshold::new_coefficient * static_cast<double>(coefficients) + threshold::new_effect * effects;
}

/// The quadratic expansion of the likelihood in a rich form, which has its maximum in any poorer form in closed form.
class Expansion {
 public:
  Expansion(const Likelihood& likelihood, const Space& space, const Parameters& parameters, const Form& rich)
      : space_(space), centre_(parameters) {
    // The directions of a rich form are disjoint sets of ones, so a vector's coordinates are its means over them.
    std::vector<double> rows = space.directions(rich);
    free_ = rows.size() / space.size();
    const Quadratic quadratic(likelihood.evaluate(parameters, rich, rows, nullptr).scores, free_);
    for (std::size_t p = 0; p < free_; ++p) {
      const std::span row = std::span(rows).subspan(p * space.size(), space.size());
      const double ones = dot(row, row);
      for (double& x : row) x /= ones;
    }
    to_coordinates_ = transpose(rows, space.size());
    information_ = quadratic.information;
    gradient_at_zero_ = multiply(information_, multiply(rows, parameters, space.size()), free_);
    std::ranges::transform(gradient_at_zero_, quadratic.gradient, gradient_at_zero_.begin(), std::plus());
  }

  struct Maximum {
    Proposal proposal;
    double gain = 0;  ///< twice the log-likelihood, up to a constant
    double merit() const { return gain - penalty(proposal.form); }
  };

  Maximum maximum(const Form& form) const {
    const std::vector<double> directions = space_.directions(form);
    const std::size_t free = directions.size() / space_.size();
    const std::vector<double> rows = multiply(directions, to_coordinates_, space_.size());
    const std::vector<double> information =
        multiply(multiply(rows, information_, free_), transpose(rows, free_), free_);
    const std::vector<double> gradient = multiply(rows, gradient_at_zero_, free_);
    const std::vector<double> best = solve(cholesky(information, free), gradient);
    Parameters parameters = multiply(best, directions, free);
    if (!form.noise) parameters[space_.log_noise()] = centre_[space_.log_noise()];
    return {{form, parameters}, dot(best, gradient)};
  }

 private:
  const Space& space_;
  const Parameters& centre_;
  std::size_t free_ = 0;
  std::vector<double> to_coordinates_;
  std::vector<double> information_;
  std::vector<double> gradient_at_zero_;
};

}  // namespace

double Optimum::error(std::span<const double> weights) const {
  const std::vector<double> whitened = solve_lower(factor, multiply(directions, weights, weights.size()));
  return std::sqrt(dot(whitened, whitened));
}

double Optimum::pvalue(std::span<const double> rows) const {
  const std::size_t size = parameters.size();
  const std::size_t count = rows.size() / size;
  std::vector<double> whitened;
  for (std::size_t i = 0; i < count; ++i) {
    const std::vector<double> row = solve_lower(factor, multiply(directions, rows.subspan(i * size, size), size));
    whitened.insert(whitened.end(), row.begin(), row.end());
  }
  const std::size_t free = whitened.size() / count;
  const std::vector<double> covariance = multiply(whitened, transpose(whitened, free), free);
  const std::vector<double> z = solve_lower(cholesky(covariance, count), multiply(rows, parameters, size));
  return chi_squared_tail(dot(z, z), static_cast<double>(count));
}

double Optimum::merit() const { return 2 * log_likelihood - penalty(form); }

Optimum maximise(const Likelihood& likelihood, const Space& space, const Form& form, Parameters start) {
  Optimum best{form, std::move(start), 0, space.directions(form)};
  const std::size_t free = best.directions.size() / space.size();
  Evaluation evaluation = evaluate_steadied(likelihood, space, best.parameters, best);
  best.log_likelihood = evaluation.log_likelihood;
  Quadratic here(std::move(evaluation.scores), free);
  if (!std::isfinite(best.log_likelihood + dot(here.gradient, here.gradient))) {
    throw Failure("the series is too far from the model for an instrument to be fitted");
  }

  // The outer product is the curvature only where the model is right, so the last few moves correct it.
  std::deque<std::pair<std::vector<double>, std::vector<double>>> history;
  double length = 1;
  for (int i = 0; i < most_evaluations && length > 0.005; ++i) {
    Quadratic corrected = here;
    for (const auto& [move, fall] : history) corrected.correct(move, fall);
    std::vector<double> move = solve(cholesky(corrected.information, free), here.gradient);
    if (dot(move, here.gradient) < tolerance) break;
    const double longest = std::abs(std::ranges::max(move, {}, [](double x) { return std::abs(x); }));
    for (double& x : move) x *= length / std::max(longest / 1.5, 1.0);
    Parameters trial = multiply(move, best.directions, free);
    std::ranges::transform(trial, best.parameters, trial.begin(), std::plus());
    evaluation = evaluate_steadied(likelihood, space, trial, best);
    Quadratic there(std::move(evaluation.scores), free);
    if (!(evaluation.log_likelihood > best.log_likelihood) || !std::isfinite(dot(there.gradient, there.gradient))) {
      length *= 0.3;
      continue;
    }
    history.emplace_back(std::move(move), difference(here.gradient, there.gradient));
    if (history.size() > 3) history.pop_front();
    const double gain = evaluation.log_likelihood - std::exchange(best.log_likelihood, evaluation.log_likelihood);
    best.parameters = std::move(trial);
    here = std::move(there);
    length = 1;
    if (gain < tolerance / 4) break;
  }
  best.factor = cholesky(here.information, free);
  return best;
}

Proposal propose(const Likelihood& likelihood, const Space& space, const Optimum& optimum, int lowest, int highest) {
  Form rich = optimum.form;
  rich.drift_pieces = rich.variance_pieces = space.basis.pieces();
  rich.order = highest;
  const Expansion expansion(likelihood, space, optimum.parameters, rich);
  Expansion::Maximum best = expansion.maximum(optimum.form);
  const auto consider = [&](auto Form::*member, auto value) {
    Form form = best.proposal.form;
    form.*member = value;
    best = std::ranges::max(best, expansion.maximum(form), {}, &Expansion::Maximum::merit);
  };
  for (std::size_t pieces = 0; pieces <= rich.drift_pieces; pieces = std::max<std::size_t>(2 * pieces, 1)) {
    consider(&Form::variance_pieces, pieces);
  }
  for (std::size_t pieces = 1; pieces <= rich.drift_pieces; pieces *= 2) consider(&Form::drift_pieces, pieces);
  for (int order = lowest; order <= highest; ++order) consider(&Form::order, order);
  if (best.proposal.form.order == 0 && highest > 0) {
    Form persistent = best.proposal.form;
    persistent.order = 1;
    best.proposal.persistence_pvalue = chi_squared_tail(expansion.maximum(persistent).gain - best.gain, 2);
  }
  return best.proposal;
}

std::vector<double> sandwich_factor(const Likelihood& likelihood, const Optimum& optimum) {
  const std::size_t size = optimum.parameters.size();
  const std::size_t free = optimum.directions.size() / size;
  const auto expand_at = [&](const Parameters& parameters) {
    const std::vector<double> scores =
        likelihood.evaluate(parameters, optimum.form, optimum.directions, nullptr).scores;
    const std::size_t blocks = scores.size() / free;
    const std::size_t stretches = std::min(blocks, std::max<std::size_t>(100, 6 * free));
    std::vector<double> merged(stretches * free);
    for (std::size_t i = 0; i < scores.size(); ++i)
      merged[i / free * stretches / blocks * free + i % free] += scores[i];
    return Quadratic(std::move(merged), free);
  };
  const Quadratic centre = expand_at(optimum.parameters);
  const std::vector<double> scatter = cholesky(centre.information, free);
  std::vector<double> whitened;  // the rows of the curvature, by finite differences
  for (std::size_t p = 0; p < free; ++p) {
    constexpr double step = 1e-4;
    Parameters moved = optimum.parameters;
    for (std::size_t i = 0; i < size; ++i) moved[i] += step * optimum.directions[p * size + i];
    std::vector<double> row = difference(centre.gradient, expand_at(moved).gradient);
    for (double& x : row) x /= step;
    std::ranges::copy(solve_lower(scatter, std::move(row)), std::back_inserter(whitened));
  }
  std::vector<double> information = multiply(whitened, transpose(whitened, free), free);
  for (std::size_t p = 0; p < free; ++p) information[p * free + p] += damping + 1e-10 * information[p * free + p];
  return cholesky(information, free);
}

FitTest check_fit(const Likelihood& likelihood, const Optimum& optimum) {
  ResidualChecks checks;
  const Evaluation evaluation = likelihood.evaluate(optimum.parameters, optimum.form, optimum.directions, &checks);
  return checks.summarise(evaluation.scores, optimum.directions.size() / optimum.parameters.size()).test();
}

}  // namespace longtau::reconstruction

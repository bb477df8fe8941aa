// Errors and the p-value come from treating simulated replicas as data. Each is weighted by a covariance that it had no
// part in, as the data are, so neither normal statistics nor an exact covariance is assumed.
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "fitting/weights.hpp"
#include "numerics/distributions.hpp"

namespace longtau::fitting {
namespace {

/// Statistics that follow from others leave a direction without scatter, which must not take all the weight.
constexpr double ridge = 2e-3;
constexpr Eigen::Index folds = 16;
/// Searches agree if they lie within this squared distance, in standard errors, for each parameter.
constexpr double agreement = 6;
/// One that does not agree but whose misfit is less than this above the best is a second answer.
constexpr double rival_misfit = 4;
/// An error of this share of the range is half that of knowing the bounds alone.
constexpr double undetermined_error = 0.145;

struct Pooled {
  Vector point, mean;
  Matrix slopes, deviations;
  /// Draws of the simulation noise in `slopes`, whose squares add up to its variance: how each search departs from
  /// them.
  std::vector<Matrix> slope_noise;
};

Matrix slopes_of(const Linearisation& search) {
  return Eigen::Map<const Matrix>(search.slopes.data(), std::ssize(search.replicas.front()), std::ssize(search.point));
}

Pooled pool(const std::vector<const Linearisation*>& searches) {
  const Linearisation& first = *searches.front();
  const auto share = 1 / static_cast<double>(searches.size());
  const Eigen::Index rows = std::ssize(first.replicas.front());
  const Eigen::Index each = std::ssize(first.replicas);
  Pooled pooled{Vector::Zero(std::ssize(first.point)), Vector::Zero(rows), Matrix::Zero(rows, std::ssize(first.point)),
                Matrix(rows, each * std::ssize(searches))};
  for (Eigen::Index i = 0; i < std::ssize(searches); ++i) {
    pooled.point += share * vector_of(searches[i]->point);
    pooled.mean += share * mean_of(searches[i]->replicas);
    pooled.slopes += share * slopes_of(*searches[i]);
    pooled.deviations.middleCols(i * each, each) = deviations_of(searches[i]->replicas);
  }
  if (searches.size() == 1) return pooled;
  for (const Linearisation* search : searches)
    pooled.slope_noise.emplace_back((slopes_of(*search) - pooled.slopes) * share / std::sqrt(1 - share));
  return pooled;
}

/// The inverse of the information and the prior together. Noise in the slopes would pass for information, and is taken
/// out.
Matrix true_covariance(const Matrix& slopes, const Pooled& pooled, const Weights& weights) {
  Matrix information = slopes.transpose() * slopes;
  for (const Matrix& noise : pooled.slope_noise) {
    const Matrix white = weights.whiten(noise);
    information -= white.transpose() * white;
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> axes(information);
  const Vector variances = (axes.eigenvalues().array().max(0) + prior_precision).inverse();
  return axes.eigenvectors() * variances.asDiagonal() * axes.eigenvectors().transpose();
}

/// What the fit would make of each replica.
struct Trials {
  Matrix score_covariance;
  std::vector<double> misfits;
};

Trials fit_replicas(const Pooled& pooled, const Target& target) {
  const Eigen::Index count = pooled.deviations.cols();
  const Eigen::Index size = count / folds;
  Trials trials{Matrix::Zero(pooled.point.size(), pooled.point.size())};
  for (Eigen::Index first = 0; first + size <= count; first += size) {
    Matrix others(pooled.deviations.rows(), count - size);
    others << pooled.deviations.leftCols(first), pooled.deviations.rightCols(count - first - size);
    const Weights weights(others, target, ridge);
    const Matrix slopes = weights.whiten(pooled.slopes);
    const Matrix replicas = weights.whiten(pooled.deviations.middleCols(first, size));
    const Matrix covariance = true_covariance(slopes, pooled, weights);
    const Matrix scores = slopes.transpose() * replicas;
    const Matrix moves = covariance * scores;
    trials.score_covariance +=
        (moves * moves.transpose() + static_cast<double>(size) * prior_precision * covariance * covariance) /
        static_cast<double>(count);
    const Matrix misfits = (replicas - slopes * Matrix(covariance_of(slopes) * scores)).colwise().squaredNorm();
    trials.misfits.insert(trials.misfits.end(), misfits.data(), misfits.data() + size);
  }
  return trials;
}

/// By rank; beyond the last replica, by the scaled chi-squared law that has their mean and variance.
double pvalue_of(double misfit, const std::vector<double>& misfits) {
  const auto count = static_cast<double>(misfits.size());
  const auto above = static_cast<double>(std::ranges::count_if(misfits, [&](double other) { return other >= misfit; }));
  const double ranked = (above + 1) / (count + 1);
  const double mean = vector_of(misfits).mean();
  const double scale = (vector_of(misfits).array() - mean).square().mean() / (2 * mean);
  return above > 0 || !(scale > 0) ? ranked : std::min(ranked, chi_squared_tail(misfit / scale, mean / scale));
}

void add_band(Inference& inference, const Vector& mean, const Matrix& deviations) {
  inference.mean = list_of(mean);
  for (Eigen::Index i = 0; i < mean.size(); ++i) {
    std::vector<double> row = list_of(deviations.row(i));
    std::ranges::sort(row);
    inference.low.push_back(mean[i] + sample_quantile(row, 0.025));
    inference.high.push_back(mean[i] + sample_quantile(row, 0.975));
  }
}

}  // namespace

Inference infer(const Target& target, std::span<const Linearisation> searches) {
  const Vector observed = vector_of(target.observed);
  std::vector<const Linearisation*> sound;
  for (const Linearisation& search : searches) {
    if (!search.replicas.empty()) sound.push_back(&search);
  }
  // All are judged by the same weights.
  const Weights common(pool(sound).deviations, target, 10 * ridge);
  const auto misfit_of = [&](const Linearisation* search) {
    return common.whiten(observed - mean_of(search->replicas)).squaredNorm();
  };
  const Linearisation* best = *std::ranges::min_element(sound, {}, misfit_of);
  const Matrix metric = common.whiten(slopes_of(*best));
  std::vector<const Linearisation*> agreeing, rivals;
  for (const Linearisation* search : sound) {
    const Vector apart = vector_of(search->point) - vector_of(best->point);
    const double distance = (metric * apart).squaredNorm() + prior_precision * apart.squaredNorm();
    if (distance < agreement * static_cast<double>(target.parameters)) {
      agreeing.push_back(search);
    } else if (misfit_of(search) < misfit_of(best) + rival_misfit) {
      rivals.push_back(search);
    }
  }

  const Pooled pooled = pool(agreeing);
  const Weights weights(pooled.deviations, target, ridge);
  const Matrix slopes = weights.whiten(pooled.slopes);
  const Vector step = bounded_step(pooled.point, slopes, weights.whiten(observed - pooled.mean));
  const Vector point = pooled.point + step;
  const Vector mean = pooled.mean + pooled.slopes * step;
  const double misfit = weights.whiten(observed - mean).squaredNorm();
  const Trials trials = fit_replicas(pooled, target);

  Inference inference{
      .point = list_of(point), .pvalue = pvalue_of(misfit, trials.misfits), .searches_agreeing = agreeing.size()};
  inference.aic = misfit + weights.log_determinant() + 2 * static_cast<double>(target.parameters);
  const Vector errors = trials.score_covariance.diagonal().cwiseSqrt();
  inference.correlations = list_of(trials.score_covariance.cwiseQuotient(errors * errors.transpose()));
  for (Eigen::Index j = 0; j < point.size(); ++j) {
    double error = errors[j];
    for (const Linearisation* rival : rivals) error = std::max(error, std::abs(rival->point[j] - point[j]) / 1.5);
    using State = Inference::State;
    inference.errors.push_back(error);
    inference.states.push_back(error > undetermined_error                ? State::undetermined
                               : std::min(point[j], 1 - point[j]) < 1e-9 ? State::at_bound
                                                                         : State::determined);
  }
  add_band(inference, mean, pooled.deviations);
  return inference;
}

}  // namespace longtau::fitting

/// The model as it is being fitted, and the first estimate of it, which needs no guess.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "longtau/rng.hpp"
#include "methods/reconstruct/kick_law.hpp"
#include "methods/reconstruct/kicks.hpp"
#include "methods/reconstruct/steps.hpp"

namespace longtau::reconstruction {

/// The levels at which steps are reflected; NaN where there is none.
struct Walls {
  double low = std::numeric_limits<double>::quiet_NaN();
  double high = std::numeric_limits<double>::quiet_NaN();

  bool any() const { return !std::isnan(low) || !std::isnan(high); }
};

struct Estimate {
  double value = not_a_number;
  double error = not_a_number;
};

/// A step is drift(y) + kick / precision(y), where the size of the kick follows law().
class Fit {
 public:
  /// Starts from the standard reconstruction. Throws Failure where the steps have no noise.
  Fit(Steps all_steps, Walls known_walls);

  /// 1 / sqrt(b dt). It is linear in each cell, which keeps it positive and cheap.
  double precision(CellPoint at) const {
    return precision_[at.cell] + at.t * (precision_[at.cell + 1] - precision_[at.cell]);
  }
  double kick(const Step& step) const { return (step.change - drift(step.place())) * precision(step.place()); }
  Kicks kicks() const;
  KickSizes sizes() const;
  const KickLaw& law() const { return law_.law; }
  double shape_error() const { return law_.shape_error; }
  /// The standard error of the logarithm of the diffusion.
  double diffusion_error(CellPoint at) const {
    return std::hypot(log_variance_->gram.error(log_variance_->basis, at), law_.log_variance_error);
  }
  /// The slope of the diffusion against y, over the diffusion.
  Estimate diffusion_growth(CellPoint at) const;
  /// The variance of a sum of `of(kick)` over many successive steps, for each step.
  double long_run_variance(const std::function<double(double)>& of) const;
  /// The weights of a least-squares fit to the drift.
  std::vector<Observation> drift_weights() const;

  /// Brings the drift to within about a standard error of least squares, whatever the asymmetry.
  void approach(Rng& rng);
  /// Fits the diffusion to the kicks under the present drift.
  void refit_diffusion();
  /// Takes a law that was fitted to sizes(), and fits the diffusion under it.
  void set_law(const LawFit& law);
  /// Draws for each step that ends near a wall whether it was reflected, and if so restores where it was heading.
  void unfold(Rng& rng);
  /// The extremes of the series are walls if the model expects many steps beyond them.
  Walls find_walls(const Levels& levels) const;

  Steps steps;
  Walls walls;
  Curve drift;             ///< a(y) dt
  std::size_t pieces = 2;  ///< of the drift

 private:
  /// One round of approach(); returns how far the drift moved, in units of the kick.
  double improve();
  void set_variance(const std::vector<Observation>& logarithms);
  void update_variance(const std::vector<double>& mean_squares);

  LawFit law_;
  std::optional<Smooth> log_variance_;
  std::vector<double> precision_;  ///< at the edges of the cells
};

}  // namespace longtau::reconstruction

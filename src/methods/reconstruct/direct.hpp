/// The account of a series that was recorded exactly and at every step, so that its kicks can be read off.
#pragma once

#include <span>

#include "methods/reconstruct/reconstruct.hpp"

namespace longtau::reconstruction {

class Direct {
 public:
  /// All three must outlive this. Throws TooFewLevels, or Failure for a series that is too short for the order.
  Direct(std::span<const double> series, const Levels& levels, const Options& options);

  /// Under the present law of the kicks, which is normal at first.
  Reconstruction account();
  /// Changes the law if another is much likelier, and says whether it did.
  bool adapt_law();

  const Fit& fit() const { return start_.fit; }
  /// The drift of the standard procedure.
  const Curve& standard() const { return start_.standard; }

 private:
  /// A first estimate, and the drift of the standard procedure on the same grid.
  struct Start {
    Start(Steps steps, Walls walls, Rng& rng) : fit(std::move(steps), walls), standard(fit.drift) { fit.approach(rng); }
    Fit fit;
    Curve standard;
  };
  /// Narrows `shares_` if it finds a wall.
  Start start();

  std::span<const double> series_;
  const Levels& levels_;
  const Options& options_;
  int highest_;
  Interval shares_;  ///< of the steps, between which the fit is made
  Rng rng_;
  Start start_;
};

/// The standard procedure alone, for a series to which no model can be fitted.
Reconstruction standard_account(std::span<const double> series, const Levels& levels, const Options& options,
                                Misfit cause);

}  // namespace longtau::reconstruction

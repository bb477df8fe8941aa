/// The test of fit: the kicks must follow their law in size, and their sides must depend on the pattern alone.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "methods/reconstruct/fit.hpp"

namespace longtau::reconstruction {

/// The ways in which a series can leave the model.
enum class Misfit {
  jump,
  skew,
  level_skew,
  history,
  level,
  memory,
  shape,
  outlier,
  volatility,
  pattern_size,
  order,
  repeats
};

/// A clause that says what was seen and what commonly causes it.
std::string_view describe(Misfit misfit);
/// A sentence that says what the data would need.
std::string_view remedy(Misfit misfit);

struct FitTest {
  double pvalue = 1;  ///< of the worst check, corrected for their number
  Misfit worst = Misfit::jump;
  double drift_pvalue = 1;  ///< the same for the checks that the drift and the persistence rest on
  Misfit drift_worst = Misfit::jump;
  double size_pvalue = 1;  ///< and for the others, which concern the sizes of the kicks
};

/// The chance that the least of `tries` independent p-values is below `p` (Sidak).
double least_of(double tries, double p);

/// Gathers the p-values of checks; NaN is no check.
class WorstCheck {
 public:
  void add(Misfit misfit, double pvalue);
  FitTest result() const;

 private:
  struct Group {
    double checks = 0;
    double least = 1;
    Misfit worst = Misfit::jump;
  };
  Group drift_;
  Group size_;
};

/// `fit.drift` must be a draw from the posterior and not its mean: under a draw the kicks have the law of the true
/// ones, so that no check needs a correction for the fitting. `order` is that of the fit, and `order_pvalue` is the
/// result of one more check, or NaN. `one_sided` says that the kicks clearly lean one way after a rise and a fall
/// alike. `histogram` receives the kicks.
FitTest check_fit(const Fit& fit, int order, double order_pvalue, bool one_sided, KickSizes& histogram);

}  // namespace longtau::reconstruction

#include "methods/reconstruct/checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "numerics/distributions.hpp"

namespace longtau::reconstruction {
namespace {

constexpr double mean_size = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;  // of a half-normal

/// Tests whether a response is correlated with each of N covariates, within strata.
template <std::size_t N>
class Correlations {
 public:
  explicit Correlations(std::size_t strata) : strata_(strata) {}

  void add(std::size_t stratum, double response, const std::array<double, N>& covariates) {
    Sums& s = strata_[stratum];
    s.count += 1;
    s.r += response;
    s.rr += response * response;
    for (std::size_t i = 0; i < N; ++i) {
      s.x[i] += covariates[i];
      s.xx[i] += covariates[i] * covariates[i];
      s.rx[i] += response * covariates[i];
    }
  }

  /// The variance is that under permutations of the responses in each stratum. NaN if nothing varies.
  double pvalue(std::size_t i) const {
    double score = 0;
    double variance = 0;
    for (const Sums& s : strata_) {
      if (s.count < 2) continue;
      score += s.rx[i] - s.r * s.x[i] / s.count;
      variance += (s.rr - s.r * s.r / s.count) * (s.xx[i] - s.x[i] * s.x[i] / s.count) / (s.count - 1);
    }
    return variance > 1e-6 ? 2 * normal_tail(std::abs(score) / std::sqrt(variance)) : not_a_number;
  }

 private:
  struct Sums {
    double count = 0;
    double r = 0;
    double rr = 0;
    std::array<double, N> x{};
    std::array<double, N> xx{};
    std::array<double, N> rx{};
  };
  std::vector<Sums> strata_;
};

bool concerns_sizes(Misfit misfit) {
  return misfit == Misfit::shape || misfit == Misfit::outlier || misfit == Misfit::volatility ||
         misfit == Misfit::pattern_size;
}

}  // namespace

double least_of(double tries, double p) { return -std::expm1(tries * std::log1p(-p)); }

void WorstCheck::add(Misfit misfit, double pvalue) {
  if (std::isnan(pvalue)) return;
  Group& group = concerns_sizes(misfit) ? size_ : drift_;
  group.checks += 1;
  if (pvalue < group.least) group = {group.checks, pvalue, misfit};
}

FitTest WorstCheck::result() const {
  const Group& worse = size_.least < drift_.least ? size_ : drift_;
  return {least_of(drift_.checks + size_.checks, worse.least), worse.worst, least_of(drift_.checks, drift_.least),
          drift_.worst, least_of(size_.checks, size_.least)};
}

std::string_view describe(Misfit misfit) {
  switch (misfit) {
    case Misfit::jump:
      return "the density of the steps has no sharp jump at the drift, as with observation noise, rounding, skipped "
             "samples or Gaussian noise with memory";
    case Misfit::skew:
      return "upward and downward kicks differ in size, as with skewed noise or skipped samples";
    case Misfit::level_skew:
      return "the skew of the steps changes with the level, as with slow sampling or sudden switches between states";
    case Misfit::history:
      return "the side of a kick depends on the size of the one before, as with fractional noise, inertia, or "
             "observation noise that is not white or not steady";
    case Misfit::level:
      return "the persistence changes with the level";
    case Misfit::memory:
      return "the side of a kick depends on more than the latest signs, as with long memory, a trend or a cycle";
    case Misfit::shape:
      return "the sizes of the kicks follow none of the laws that are tried";
    case Misfit::outlier:
      return "at least one step is far too large, as with an outlier or heavy tails";
    case Misfit::volatility:
      return "the size of a kick depends on the sizes before it";
    case Misfit::pattern_size:
      return "the size of a kick depends on the pattern of signs";
    case Misfit::order:
      return "the side of a kick depends on more signs than the order that was given";
    case Misfit::repeats:
      return "the series repeats the same values too often, as one does that is discrete, coarsely rounded, clipped or "
             "stuck";
  }
  return {};
}

std::string_view remedy(Misfit misfit) {
  switch (misfit) {
    case Misfit::jump:
    case Misfit::skew:
    case Misfit::level_skew:
      return "It would take a record that is sampled faster, or less noisy";
    case Misfit::history:
      return "If the instrument smooths or the system has inertia, try 'thin'; for fractional noise, try 'memory'";
    case Misfit::level:
    case Misfit::pattern_size:
      return "A change of variable with 'formula', or a narrower 'range', may help";
    case Misfit::memory:
      return "Take out any trend or cycle with 'detrend' or 'deseason'; for long memory, try 'memory'";
    case Misfit::shape:
    case Misfit::volatility:
      return "It would take a 'range' in which the size of the steps is steady, or a change of variable with 'formula'";
    case Misfit::outlier:
      return "Take out faulty samples with 'outliers'";
    case Misfit::order:
      return "Raise 'order', or leave it out";
    case Misfit::repeats:
      return "It would take a level that varies continuously: try 'average' for counts, or a 'range' without the stuck "
             "samples";
  }
  return {};
}

FitTest check_fit(const Fit& fit, int order, double order_pvalue, bool one_sided, KickSizes& histogram) {
  const Steps& steps = fit.steps;
  const auto count = static_cast<double>(steps.all.size());
  const Kicks kicks = fit.kicks().shortened(order);
  std::vector<double> mean_sides(context_count(steps.depth));  // the mean side after each context
  for (std::size_t i = 1; i < mean_sides.size(); ++i) mean_sides[i] = 2 * kicks.after[shorten(i, order)].chance() - 1;

  // The strata are the longest patterns, so that an order which was chosen too low does not look like a misfit.
  constexpr std::array side_misfits{Misfit::jump,    Misfit::jump,  Misfit::jump,  Misfit::skew,  Misfit::skew,
                                    Misfit::history, Misfit::level, Misfit::level, Misfit::memory};
  constexpr std::array size_misfits{Misfit::volatility, Misfit::volatility, Misfit::pattern_size, Misfit::pattern_size};
  Correlations<side_misfits.size()> sides(mean_sides.size());
  Correlations<size_misfits.size()> sizes(1);
  // The jump is probed at three widths, of which the narrowest holds a thousand kicks or more. Below a hundredth of
  // a kick it would take the spline's rounding of a kink in the drift for a misfit.
  const double sharpest = std::clamp(count / 2500, 4.0, 100.0);
  const double sharp = std::sqrt(sharpest);
  const double per_cell = 2 / static_cast<double>(steps.grid.cells());
  double previous = 0;
  double slow_side = 0;
  double slow_size = 0;
  double shape = 0;
  double largest = 0;
  for (const Step& step : steps.all) {
    const double kick = fit.kick(step);
    histogram.add(kick);
    // One huge kick must not decide a correlation.
    const double z = std::clamp(kick, -6.0, 6.0);
    const double size = std::abs(z);
    const double side = std::copysign(1.0, z);
    const double mean_side = mean_sides[step.context];
    const double level = step.cell * per_cell - 1;
    const auto tent = [size](double steepness) { return std::max(1 - steepness * size, 0.0); };
    sides.add(step.context, side,
              {mean_side * tent(sharpest), mean_side * tent(sharp), mean_side * size, tent(1.5), z * z, previous, level,
               level * level, slow_side});
    const double latest = shorten(step.context, 1) == 3 ? 1 : 0;
    sizes.add(0, size - mean_size, {std::abs(previous), slow_size, latest, std::abs(mean_side)});
    // Geary's ratio: the mean size, less what the fitted variance says of it.
    shape += size - mean_size * (1 + z * z) / 2;
    largest = std::max(largest, std::abs(kick));
    previous = z;
    slow_side += (side - mean_side - slow_side) / 50;
    slow_size += (size - mean_size - slow_size) / 50;
  }

  WorstCheck worst;
  for (std::size_t i = 0; i < side_misfits.size(); ++i) worst.add(side_misfits[i], sides.pvalue(i));
  for (std::size_t i = 0; i < size_misfits.size(); ++i) worst.add(size_misfits[i], sizes.pvalue(i));
  const double geary = 2 * normal_tail(std::abs(shape) / std::sqrt(count * (1 - 3 / std::numbers::pi)));
  const double shape_pvalue = fit.law().normal() ? geary : histogram.pvalue(fit.law());
  worst.add(Misfit::shape, shape_pvalue);
  worst.add(Misfit::outlier, least_of(count, fit.law().tail(largest)));
  worst.add(Misfit::order, order_pvalue);
  FitTest test = worst.result();
  // A peak that the law lacks passes for a jump, and so misplaces the drift.
  const auto undermine = [&test](Misfit misfit, double pvalue) {
    if (!(pvalue < test.drift_pvalue)) return;
    test.drift_pvalue = pvalue;
    test.drift_worst = misfit;
  };
  undermine(Misfit::shape, shape_pvalue);
  // Quiet spells make such a peak. Once the drift has moved to put it on one side, the sizes may pass for another law.
  if (one_sided && !fit.law().normal())
    undermine(Misfit::volatility, least_of(2, std::min(sizes.pvalue(0), sizes.pvalue(1))));
  return test;
}

}  // namespace longtau::reconstruction

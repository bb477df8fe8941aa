/// Recovers a(y), b(y), p(k) and q(k) of the persistent Langevin model from one series. See docs/reconstruct.md.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "longtau/fields.hpp"
#include "methods/reconstruct/checks.hpp"
#include "methods/reconstruct/fit.hpp"

namespace longtau::reconstruction {

/// Whether the model steps once from each sample to the next, or is a diffusion that was only looked at so often.
enum class Sampling { automatic, discrete, continuous };

struct Options {
  double dt = 1;
  std::size_t bins = 30;
  std::optional<int> order;  ///< up to max_order; chosen from the series if not given
  Sampling sampling = Sampling::automatic;
};

/// All is NaN if the series is not drawn to any level.
struct Well {
  double centre = not_a_number;        ///< where the standard drift vanishes, and so where the series sits
  Estimate push;                       ///< what persistence adds to the drift there, which is -a(centre)
  Estimate bottom;                     ///< where a(y) vanishes; NaN if the series does not go there
  Estimate shift;                      ///< centre - bottom
  double extrapolated = not_a_number;  ///< in place of `bottom`: where a straight drift would vanish
};

/// Drift and diffusion at one level.
struct Coefficients {
  double y = not_a_number;
  Estimate drift;
  Estimate diffusion;
  Estimate force;  ///< a - b'/2, which points down the effective potential log b - 2 int a/b
};

/// What lies between the model and the series.
struct Instrument {
  bool continuous = false;  ///< the model runs in continuous time between the samples
  bool noisy = false;       ///< there is noise besides any rounding
  double rounding = 0;      ///< its unit
  Estimate noise{0};        ///< the standard deviation of noise and rounding together
};

struct KickSummary {
  KickFamily family = KickFamily::normal;
  Estimate shape;
  std::vector<double> density;  ///< of the sizes, in the even bins of KickSizes; empty behind an instrument
};

struct Reconstruction {
  /// At the mean levels of bins that share the central 96% of the steps equally; a bin that ties leave empty is NaN.
  std::vector<Coefficients> bins;
  std::vector<Coefficients> standard;  ///< <dy>/dt and <dy^2>/dt in the same bins
  std::vector<Coefficients> table;     ///< over all the levels that were fitted, closely enough to interpolate
  int order = 1;
  std::vector<Estimate> p;  ///< by k - 1; NaN for a pattern that never occurs
  std::vector<Estimate> q;
  Instrument instrument;
  KickSummary kicks;
  FitTest fit;
  double symmetry_pvalue = not_a_number;
  double persistence_pvalue = not_a_number;
  Well well;
  bool drawn = false;  ///< the standard drift has a clear well
  Walls walls;
  Interval extremes;  ///< of the series
  double steps = 0;
  double ties = 0;
};

/// The mean of -a'(y) dt: the share of a displacement that is lost from one sample to the next.
double relaxation(std::span<const Coefficients> bins, double dt);

/// The simplest account that fits, or the nearest if none does. `series` holds NaN where a sample is missing and
/// between tracks. The result depends on the arguments alone, and means nothing as far as `fit` rejects it. Throws
/// Failure, naming the cause, for a series that is short, constant or free of noise.
Reconstruction reconstruct(std::span<const double> series, const Options& options = {});

}  // namespace longtau::reconstruction

/// Windows of detrended fluctuation analysis as differences of running sums, which cost the same at every scale.
///
/// A fit of order 1 or more does not see a line added to the profile. So each short tile of samples has a profile of
/// its own, which starts at 0 and has a nearby mean taken out, and the moments of open windows are carried from one
/// tile's frame to the next. No number then grows with the distance from the start of the series.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "simd/windows.hpp"

namespace longtau::simd {

/// The last tile's frame.
struct Frame {
  double slope = 0;    ///< taken out of its profile
  double samples = 0;  ///< of which that is the mean
  double level = 0;    ///< where the profile ended
};

/// The running sums of y^2 and of t^k y within each of some consecutive tiles, where y is the tile's profile.
struct Tiles {
  static constexpr std::size_t size = 128;
  static constexpr std::size_t max_samples = max_width * size;
  static constexpr std::size_t max_rows = max_detrending_order + 3;

  /// `x` has 1 to max_samples samples, and follows on from `frame`, which is moved to its end.
  Tiles(std::span<const double> x, std::size_t polynomial_order, bool with_trends, Frame& frame);

  std::size_t samples;
  std::size_t order;
  bool trends;
  /// The profile of the tile before, continued into this one, lies above this one's by offset + tilt t.
  std::array<double, max_width> offset;
  std::array<double, max_width> tilt;
  alignas(64) std::array<double, (size + 1) * max_rows * max_width> table;
};

/// A run is the consecutive windows of one size. Runs go side by side in lanes, and each of these has one value a run.
using PerRun = std::array<double, max_width>;

struct Runs {
  PerRun n{};
  /// A residual below this share of the sums that it was taken from is in doubt.
  PerRun tolerance{};
  /// As a Projection, for powers of time about the window's middle.
  std::array<std::array<PerRun, max_detrending_order + 1>, max_detrending_order + 1> projection{};
};

/// Each run's open window. Its sums are over the tiles so far, and negated, so that they stand in for the running sums
/// at its start.
struct OpenWindows {
  PerRun end{};    ///< from the start of the next tile, from 1 to n
  PerRun whole{};  ///< 0 if the window is to be dropped, since some of its samples were not seen, and otherwise 1
  std::array<PerRun, max_detrending_order + 1> moments{};
  PerRun squares{};
  PerRun before{};  ///< the profile just before the window
  PerRun peak{};    ///< the largest that its squares have been, which sets the rounding error
};

struct ClosedWindows {
  static constexpr std::size_t max_rounds = max_width * (Tiles::size / 3 + 1);

  PerRun count;
  PerRun squares;  ///< the sum of the residuals
  PerRun doubt;    ///< 0, or the size of the sums from which a doubtful residual was taken
  /// In each round a run closes one window or none, which leaves a residual of 0. These are as from fit_windows().
  std::array<std::size_t, max_width> rounds;
  alignas(64) std::array<PerRun, max_rounds> residuals;
  alignas(64) std::array<PerRun, max_rounds> trends;
};

/// Takes the runs through the tiles. Windows have at least 3 samples.
void close_windows(const Tiles& tiles, const Runs& runs, OpenWindows& open, ClosedWindows& closed);

}  // namespace longtau::simd

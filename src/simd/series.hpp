/// Kernels that run along one series.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace longtau::simd {

bool all_finite(std::span<const double> x);

/// out[i] = x[i + 1] - x[i].
void differences(std::span<const double> x, double* out);

/// out[i] = start + (x[0] - shift) + ... + (x[i] - shift); returns the last of these. `out` may be `x`.
double running_sum(std::span<const double> x, double shift, double start, double* out);

struct Extent {
  double least;
  double greatest;
  double sum;
};
/// `x` must not be empty.
Extent extent(std::span<const double> x);

/// Sums of u, u^2, u^3 and u^4, where u = (x - shift) * scale.
std::array<double, 4> power_sums(std::span<const double> x, double shift, double scale);

struct Crossings {
  std::size_t count;  ///< of marks
  double time;        ///< of the last event
};
/// Follows events that come `intervals` apart, from the time `start` in [0, window). Writes each event's window to
/// `windows`, and to `marks` the index of each event that lies in a later window than the one before it. Both need
/// room for max_width more values than there are intervals.
Crossings find_crossings(std::span<const double> intervals, double window, double start, double* windows,
                         double* marks);

}  // namespace longtau::simd

/// Kernels around Fourier transforms. Complex arrays are interleaved.
#pragma once

#include <cstddef>
#include <span>

namespace longtau::simd {

/// z[j] *= factors[j], for a multiple of max_width complex values.
void scale_complex(std::span<double> z, const double* factors);

/// out[a n + b] = z[a n + b] fine[b] coarse[a], where `fine` has n complex values, a multiple of max_width.
void rotate_complex(std::span<const double> z, std::span<const double> fine, const double* coarse, double* out);

/// Packs two segments, each less its own mean and times `window`, as the real and imaginary parts of `out`.
/// A null `second` stands for zeros. `out` needs room for max_width more complex values than the window has.
void pack_segments(const double* first, const double* second, std::span<const double> window, double* out);

/// sums[i] += z[i]^2.
void add_squares(std::span<const double> z, double* sums);

/// A half-band low-pass filter and every second output of it. With m taps, output i is centred on c = 2 i + 2 m - 1:
/// x[c] / 2 + sum_j taps[j] (x[c - 2 j - 1] + x[c + 2 j + 1]). Returns the number of outputs that `x` covers.
std::size_t halve(std::span<const double> x, std::span<const double> taps, double* out);

inline constexpr std::size_t max_halving_taps = 7;

}  // namespace longtau::simd

/// Kernels on a few dozen values, which a fit calls hundreds of times.
#pragma once

#include <cstddef>
#include <span>

namespace longtau::simd {

/// x[i] = exp(x[i]), for x[i] up to 700.
void exponentials(std::span<double> x);

/// x[i] = ln x[i], for positive finite values.
void logarithms(std::span<double> x);

/// out = the sum of x[c] times column c. The columns follow each other, and their length is that of `out`, which is a
/// multiple of max_width.
void combine_columns(const double* columns, std::span<const double> x, std::span<double> out);

}  // namespace longtau::simd

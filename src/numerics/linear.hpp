/// Dense linear algebra, by Eigen. Matrices are row-major.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace longtau {

/// The x that minimises |A x - b|, where A has as many rows as b.
std::vector<double> least_squares(std::span<const double> a, std::span<const double> b);

/// The lower triangular L with L L' = A, for a positive definite A of that size.
std::vector<double> cholesky(std::span<const double> a, std::size_t size);

}  // namespace longtau

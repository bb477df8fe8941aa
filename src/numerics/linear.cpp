#include "numerics/linear.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>

#include "longtau/error.hpp"

namespace longtau {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::MatrixXd matrix_of(std::span<const double> a, std::size_t rows) {
  return Eigen::Map<const RowMajor>(a.data(), static_cast<Eigen::Index>(rows),
                                    static_cast<Eigen::Index>(a.size() / rows));
}

}  // namespace

std::vector<double> least_squares(std::span<const double> a, std::span<const double> b) {
  const Eigen::VectorXd x = matrix_of(a, b.size()).colPivHouseholderQr().solve(matrix_of(b, b.size()).col(0));
  return {x.data(), x.data() + x.size()};
}

std::vector<double> cholesky(std::span<const double> a, std::size_t size) {
  const Eigen::LLT<Eigen::MatrixXd> factors(matrix_of(a, size));
  if (factors.info() != Eigen::Success) throw Failure("a covariance matrix is not positive definite");
  const RowMajor lower = factors.matrixL();
  return {lower.data(), lower.data() + lower.size()};
}

}  // namespace longtau

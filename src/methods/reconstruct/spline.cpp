#include "methods/reconstruct/spline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "longtau/error.hpp"

namespace longtau::reconstruction {
namespace {

/// Adds (offset + slope t) times `factor`, which is at most quadratic, to `sum`.
void add_product(Cubic& sum, const Cubic& factor, double offset, double slope) {
  for (std::size_t k = 0; k < 4; ++k) sum[k] += offset * factor[k] + (k > 0 ? slope * factor[k - 1] : 0);
}

}  // namespace

CellPoint LevelGrid::locate(double y) const {
  std::size_t cell = 0;
  for (std::size_t half = cells() / 2; half > 0; half /= 2) cell += edges[cell + half] <= y ? half : 0;
  return {cell, (y - edges[cell]) / (edges[cell + 1] - edges[cell])};
}

Basis::Basis(const LevelGrid& grid, std::size_t pieces)
    : pieces_(pieces), cells_per_piece_(grid.cells() / pieces), splines_(grid.cells()) {
  // The end knots are repeated, so knot i + 3 is the start of piece i.
  const auto knot = [&](std::size_t i) {
    return grid.edges[(std::clamp<std::size_t>(i, 3, pieces + 3) - 3) * cells_per_piece_];
  };
  for (std::size_t cell = 0; cell < grid.cells(); ++cell) {
    const double start = grid.edges[cell];
    const double width = grid.width(cell);
    // The recursion of Cox and de Boor, on polynomials.
    std::array<Cubic, 4> splines{Cubic{1, 0, 0, 0}};
    for (std::size_t degree = 1; degree <= 3; ++degree) {
      std::array<Cubic, 4> raised{};
      for (std::size_t j = 0; j < degree; ++j) {
        const double low = knot(first(cell) + 4 + j - degree);
        const double high = knot(first(cell) + 4 + j);
        add_product(raised[j], splines[j], (high - start) / (high - low), -width / (high - low));
        add_product(raised[j + 1], splines[j], (start - low) / (high - low), width / (high - low));
      }
      splines = raised;
    }
    splines_[cell] = splines;
  }
}

std::array<double, 4> Basis::values(CellPoint at) const {
  const auto& s = splines_[at.cell];
  return {evaluate(s[0], at.t), evaluate(s[1], at.t), evaluate(s[2], at.t), evaluate(s[3], at.t)};
}

double Basis::sum(std::span<const double> coefficients, CellPoint at) const {
  const auto b = values(at);
  const auto c = coefficients.subspan(first(at.cell));
  return c[0] * b[0] + c[1] * b[1] + c[2] * b[2] + c[3] * b[3];
}

std::array<double, 4> Basis::growth_weights(const Curve& curve, CellPoint at) const {
  std::array<double, 4> weights{};
  std::ranges::transform(splines_[at.cell], weights.begin(), [&](const Cubic& spline) {
    return derivative(spline, at.t) + curve.slope(at) * evaluate(spline, at.t);
  });
  return weights;
}

void Basis::add_to(Curve& curve, std::span<const double> coefficients) const {
  curve.cubics.resize(splines_.size());
  for (std::size_t cell = 0; cell < splines_.size(); ++cell) {
    for (std::size_t j = 0; j < 4; ++j) {
      add_product(curve.cubics[cell], splines_[cell][j], coefficients[first(cell) + j], 0);
    }
  }
}

Gram::Gram(const Basis& basis, std::span<const Observation> observations) : matrix_(basis.size() * basis.size()) {
  for (const Observation& o : observations) {
    const auto b = basis.values(o.at);
    const std::size_t first = basis.first(o.at.cell);
    for (std::size_t i = 0; i < 4; ++i) {
      for (std::size_t k = 0; k < 4; ++k) matrix_[(first + i) * basis.size() + first + k] += o.weight * b[i] * b[k];
    }
  }
  try {
    factor_ = cholesky(matrix_, basis.size());
  } catch (const Failure&) {
    throw Failure("the size of the steps varies too wildly with the level for a drift and a diffusion to be fitted");
  }
}

double Gram::error(const Basis& basis, std::size_t cell, const std::array<double, 4>& weights) const {
  std::vector<double> b(basis.size());
  std::ranges::copy(weights, &b[basis.first(cell)]);
  double variance = 0;
  for (const double x : solve_lower(factor_, std::move(b))) variance += x * x;
  return std::sqrt(variance);
}

Smooth::Smooth(const LevelGrid& grid, std::size_t pieces, std::span<const Observation> observations)
    : basis(grid, pieces), gram(basis, observations) {
  std::vector<double> moments(basis.size());
  for (const Observation& o : observations) {
    const auto b = basis.values(o.at);
    for (std::size_t i = 0; i < 4; ++i) moments[basis.first(o.at.cell) + i] += o.weight * o.value * b[i];
  }
  coefficients = gram.solve(std::move(moments));
  basis.add_to(curve, coefficients);
  for (const Observation& o : observations) chi_square += o.weight * std::pow(o.value - curve(o.at), 2);
}

std::size_t choose_pieces(const LevelGrid& grid, std::span<const Observation> observations) {
  // Akaike's criterion would charge 2 for each coefficient, and overfit one time in seven.
  constexpr double penalty = 3;
  std::size_t best = 2;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t pieces = 2; pieces <= grid.most_pieces(); pieces *= 2) {
    const double criterion = Smooth(grid, pieces, observations).chi_square + penalty * static_cast<double>(pieces);
    if (criterion < least) {
      least = criterion;
      best = pieces;
    }
  }
  return best;
}

}  // namespace longtau::reconstruction

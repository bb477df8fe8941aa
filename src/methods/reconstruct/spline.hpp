/// Smooth functions of the level y: cubic splines whose knots are edges of a grid of narrow cells.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "numerics/linear.hpp"

namespace longtau::reconstruction {

/// A cell, and the share of its width at which a level lies.
struct CellPoint {
  std::size_t cell = 0;
  double t = 0;
};

/// Cells along y. Their number is a power of two.
struct LevelGrid {
  std::vector<double> edges;

  std::size_t cells() const { return edges.size() - 1; }
  /// A spline piece spans at least eight cells, so that it can be fitted from the cells' means.
  std::size_t most_pieces() const { return cells() / 8; }
  bool holds(double y) const { return y >= edges.front() && y <= edges.back(); }
  /// Off the grid this is an outermost cell, with a share below 0 or above 1.
  CellPoint locate(double y) const;
  double width(std::size_t cell) const { return edges[cell + 1] - edges[cell]; }
  double level(CellPoint at) const { return edges[at.cell] + at.t * width(at.cell); }
  /// The place of one of the `cells() + 1` edges.
  CellPoint edge(std::size_t index) const { return index < cells() ? CellPoint{index, 0} : CellPoint{index - 1, 1}; }
};

/// Coefficients of a cubic in CellPoint::t, lowest power first.
using Cubic = std::array<double, 4>;
inline double evaluate(const Cubic& c, double t) { return c[0] + t * (c[1] + t * (c[2] + t * c[3])); }

inline double derivative(const Cubic& c, double t) { return c[1] + t * (2 * c[2] + 3 * t * c[3]); }

/// One cubic for each cell. Splines with different knots add in this form.
struct Curve {
  std::vector<Cubic> cubics;
  double operator()(CellPoint at) const { return evaluate(cubics[at.cell], at.t); }
  /// Against CellPoint::t.
  double slope(CellPoint at) const { return derivative(cubics[at.cell], at.t); }
};

/// Cubic B-splines on pieces that each span the same number of cells.
class Basis {
 public:
  Basis(const LevelGrid& grid, std::size_t pieces);

  std::size_t pieces() const { return pieces_; }
  std::size_t size() const { return pieces_ + 3; }
  /// The first of the four splines that do not vanish in `cell`, and those four.
  std::size_t first(std::size_t cell) const { return cell / cells_per_piece_; }
  const std::array<Cubic, 4>& splines(std::size_t cell) const { return splines_[cell]; }
  std::array<double, 4> values(CellPoint at) const;
  double sum(std::span<const double> coefficients, CellPoint at) const;
  /// What each of the four coefficients does to the slope of exp(`curve`) against CellPoint::t, over exp(`curve`).
  std::array<double, 4> growth_weights(const Curve& curve, CellPoint at) const;
  void add_to(Curve& curve, std::span<const double> coefficients) const;

 private:
  std::size_t pieces_;
  std::size_t cells_per_piece_;
  std::vector<std::array<Cubic, 4>> splines_;
};

/// One observation for each cell, with its inverse variance.
struct Observation {
  CellPoint at;
  double value = 0;
  double weight = 0;
};

/// The normal equations G = sum of weight B B^T of a least-squares spline, factored as L L^T.
class Gram {
 public:
  /// Throws Failure if the observations do not determine the spline.
  Gram(const Basis& basis, std::span<const Observation> observations);

  std::vector<double> times(std::span<const double> x) const { return multiply(matrix_, x, x.size()); }
  std::vector<double> solve(std::vector<double> x) const { return solve_upper(solve_lower(factor_, std::move(x))); }
  /// L^-T x, which turns white noise into errors of the coefficients.
  std::vector<double> solve_upper(std::vector<double> x) const { return longtau::solve_upper(factor_, std::move(x)); }
  /// The standard error of the fitted spline.
  double error(const Basis& basis, CellPoint at) const { return error(basis, at.cell, basis.values(at)); }
  /// That of a weighted sum of the four coefficients of `cell`.
  double error(const Basis& basis, std::size_t cell, const std::array<double, 4>& weights) const;

 private:
  std::vector<double> matrix_;
  std::vector<double> factor_;
};

/// A spline fitted by weighted least squares.
struct Smooth {
  Smooth(const LevelGrid& grid, std::size_t pieces, std::span<const Observation> observations);

  Basis basis;
  Gram gram;
  std::vector<double> coefficients;
  Curve curve;
  double chi_square = 0;
};

/// The number of pieces, a power of two from 2 up, that the observations call for.
std::size_t choose_pieces(const LevelGrid& grid, std::span<const Observation> observations);

}  // namespace longtau::reconstruction

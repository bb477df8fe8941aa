#include "methods/likelihood/models.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "simd/short_vectors.hpp"

namespace longtau::likelihood {
namespace {

using std::numbers::pi;

/// A root nearer the unit circle, at a time of over 200 samples, would stand in for d on most series.
constexpr double largest_partial = 3;

/// The sum of |omega + 2 pi k|^-s over |k| >= 2, as a series in (omega / 2 pi)^2 whose terms fall by 16.
std::array<double, 6> far_aliases(double s) {
  constexpr std::array bases{2.0, 3.0, 4.0, 5.0, 6.0};
  std::array<double, bases.size()> powers{};
  for (std::size_t k = 0; k < bases.size(); ++k) powers[k] = std::pow(2 * pi * bases[k], -s);
  std::array<double, 6> terms{};
  double binomial = 2;
  for (std::size_t j = 0; j < terms.size(); ++j) {
    // The sum of k^-order from k = 2 on, with its tail by the Euler-Maclaurin formula.
    const double order = s + 2 * static_cast<double>(j), x = bases.back();
    const double tail = x / (order - 1) + 0.5 + order / (12 * x) * (1 - (order + 1) * (order + 2) / (60 * x * x));
    terms[j] = binomial * (powers[0] + powers[1] + powers[2] + powers[3] + powers[4] * tail);
    binomial *= order * (order + 1) / static_cast<double>((2 * j + 1) * (2 * j + 2));
    for (std::size_t k = 0; k < bases.size(); ++k) powers[k] /= bases[k] * bases[k];
  }
  return terms;
}

void unit_fgn(double hurst, std::span<const Frequency> frequencies, std::span<double> out) {
  fgn_shape(hurst, frequencies, out);
  const double factor = std::sin(pi * hurst) * std::tgamma(2 * hurst + 1);
  for (double& value : out) value *= factor;
}

/// |1 - a_1 z - a_2 z^2 - ...|^2 on the unit circle.
class Polynomial {
 public:
  explicit Polynomial(std::span<const double> parameters) {
    for (const double parameter : parameters) {
      const double partial = std::tanh(parameter);
      const std::vector<double> before = coefficients_;
      for (std::size_t i = 0; i < before.size(); ++i) coefficients_[i] -= partial * before[before.size() - 1 - i];
      coefficients_.push_back(partial);
    }
  }

  double gain(const Frequency& frequency) const {
    const double x = 1 - frequency.difference / 2;
    // Clenshaw's recurrence for the real and the imaginary part.
    double next = 0, after = 0;
    for (std::size_t i = coefficients_.size(); i-- > 0;) {
      after = std::exchange(next, coefficients_[i] + 2 * x * next - after);
    }
    const double real = 1 - (x * next - after);
    return real * real + next * next * frequency.difference * (1 - frequency.difference / 4);
  }

 private:
  std::vector<double> coefficients_;
};

}  // namespace

Frequency::Frequency(double angular)
    : omega(angular),
      difference(std::pow(2 * std::sin(omega / 2), 2)),
      log_omega(std::log(omega)),
      log_difference(std::log(difference)),
      log_alias_below(std::log(2 * pi - omega)),
      log_alias_above(std::log(2 * pi + omega)) {}

void fgn_shape(double hurst, std::span<const Frequency> frequencies, std::span<double> out) {
  const double s = 2 * hurst + 1;
  const std::array terms = far_aliases(s);
  std::vector<double> near(3 * out.size());
  for (std::size_t i = 0; i < out.size(); ++i) {
    near[3 * i] = -s * frequencies[i].log_omega;
    near[3 * i + 1] = -s * frequencies[i].log_alias_below;
    near[3 * i + 2] = -s * frequencies[i].log_alias_above;
  }
  simd::exponentials(near);
  for (std::size_t i = 0; i < out.size(); ++i) {
    const Frequency& f = frequencies[i];
    const double square = f.omega * f.omega / (4 * pi * pi);
    double far = 0;
    for (std::size_t j = terms.size(); j-- > 0;) far = far * square + terms[j];
    out[i] = f.difference * (near[3 * i] + near[3 * i + 1] + near[3 * i + 2] + far);
  }
}

SpectralModel fgn() {
  return {{hurst_range}, {{0.5}}, [](const Parameters& x, std::span<const Frequency> at, std::span<double> out) {
            unit_fgn(x[0], at, out);
          }};
}

SpectralModel fbm() {
  return {{{1 + hurst_range.from, 1 + hurst_range.to}},
          {{1.5}},
          [](const Parameters& x, std::span<const Frequency> at, std::span<double> out) {
            unit_fgn(x[0] - 1, at, out);
            for (std::size_t i = 0; i < out.size(); ++i) out[i] /= at[i].difference;
          }};
}

SpectralModel fgn_in_noise(bool walk) {
  SpectralModel model{{hurst_range, {0, 0.9999}}, {}, {}};
  for (const double hurst : {0.15, 0.4, 0.65, 0.9}) {
    for (const double share : {0.01, 0.5, 0.9}) model.starts.push_back({hurst, share});
  }
  model.spectrum = [walk](const Parameters& x, std::span<const Frequency> at, std::span<double> out) {
    unit_fgn(x[0], at, out);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] += x[1] / (1 - x[1]) * (walk ? at[i].difference : 1);
  };
  return model;
}

SpectralModel arfima(std::size_t ar_order, std::size_t ma_order, Interval range) {
  SpectralModel model{{range}, {}, {}};
  model.bounds.resize(1 + ar_order + ma_order, {-largest_partial, largest_partial});
  const auto first_partials = [](std::size_t order) {
    return order == 0 ? std::vector{0.0} : std::vector{-0.5, 0.1, 0.7, 1.6};
  };
  for (const double share : {0.1, 0.4, 0.65}) {
    for (const double ar : first_partials(ar_order)) {
      for (const double ma : first_partials(ma_order)) {
        Parameters& start = model.starts.emplace_back(model.bounds.size());
        start[0] = range.from + share * (range.to - range.from);
        if (ar_order > 0) start[1] = ar;
        if (ma_order > 0) start[1 + ar_order] = ma - 0.2;  // equal roots would cancel
      }
    }
  }
  model.spectrum = [ar_order](const Parameters& x, std::span<const Frequency> at, std::span<double> out) {
    const std::span<const double> all = x;
    const Polynomial ar(all.subspan(1, ar_order)), ma(all.subspan(1 + ar_order));
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = (0.5 - x[0]) * at[i].log_difference;
    simd::exponentials(out);
    for (std::size_t i = 0; ar_order > 0 && i < out.size(); ++i) out[i] /= ar.gain(at[i]);
    for (std::size_t i = 0; x.size() > 1 + ar_order && i < out.size(); ++i) out[i] *= ma.gain(at[i]);
  };
  return model;
}

}  // namespace longtau::likelihood

#include "methods/likelihood/spectral_fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <tuple>

#include "numerics/distributions.hpp"
#include "numerics/linear.hpp"
#include "simd/short_vectors.hpp"

namespace longtau::likelihood {
namespace {

constexpr std::size_t starts_climbed = 3;
constexpr int most_iterations = 40;
/// A gain in deviance below this moves no estimate by more than a twentieth of its error, nor any p-value.
constexpr double negligible_gain = 2e-3;
constexpr double derivative_step = 1e-6;

bool is_held(Interval bounds) { return bounds.from == bounds.to; }

/// Over the length of `a`.
double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// The x with (A + damping diag A) x = b. The small ridge keeps a parameter without effect from making A singular.
std::vector<double> solve(std::vector<double> a, std::vector<double> b, double damping) {
  const std::size_t size = b.size();
  double ridge = 1e-6;
  for (std::size_t i = 0; i < size; ++i) ridge += 1e-11 * std::abs(a[i * size + i]);
  for (std::size_t i = 0; i < size; ++i) a[i * size + i] = std::abs(a[i * size + i]) * (1 + damping + 1e-9) + ridge;
  const std::vector<double> lower = cholesky(a, size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) b[i] -= lower[i * size + j] * b[j];
    b[i] /= lower[i * size + i];
  }
  for (std::size_t i = size; i-- > 0;) {
    for (std::size_t j = i + 1; j < size; ++j) b[i] -= lower[j * size + i] * b[j];
    b[i] /= lower[i * size + i];
  }
  return b;
}

/// The test of fit pools the bands of all replicas in bins about two bands wide, which misfits span and noise does not.
int bin_of(double omega) {
  const double knee = std::numbers::pi / 4;
  return static_cast<int>(std::floor((omega < knee ? std::log(omega / knee) : omega / knee - 1) / 0.4));
}

}  // namespace

Evaluation& Evaluation::operator+=(const Evaluation& other) {
  if (other.weight == 0) return *this;
  deviance += other.deviance;
  weight += other.weight;
  log_scale += (other.log_scale - log_scale) * other.weight / weight;
  each.insert(each.end(), other.each.begin(), other.each.end());
  return *this;
}

SpectralLikelihood::SpectralLikelihood(std::span<const BandSpectrum> spectra, double highest) {
  std::map<std::tuple<std::uint64_t, std::uint64_t, bool, bool>, std::size_t> whole;
  for (const BandSpectrum& spectrum : spectra) {
    const Bands& bands = spectrum.bands;
    if (bands.count() < 2 || bands.frequency(1) > highest) continue;
    std::size_t index = groups_.size();
    if (spectrum.response.empty()) {
      const std::tuple key(spectrum.length, bands.size, spectrum.differenced, spectrum.tapered);
      index = whole.try_emplace(key, index).first->second;
    }
    if (index == groups_.size()) groups_.push_back({Expectation(spectrum), {}});
    std::span<const double> counts = spectrum.counts;
    while (bands.frequency(counts.size() - 1) > highest) counts = counts.first(counts.size() - 1);
    groups_[index].members.push_back({&spectrum, counts, std::reduce(counts.begin(), counts.end())});
    samples_ += 2 * groups_[index].members.back().count;
  }
}

double SpectralLikelihood::Member::scale(std::span<const double> expected) const {
  double sum = 0;
  for (std::size_t b = 0; b < counts.size(); ++b) sum += counts[b] * spectrum->power[b] / expected[b];
  return sum / count;
}

Evaluation SpectralLikelihood::evaluate(const SpectralModel& model, const Parameters& x) const {
  Evaluation result;
  result.weight = samples_;
  for (const Group& group : groups_) {
    const std::vector<double> expected = group.expectation.power(model, x);
    std::vector<double> logs = expected;
    simd::logarithms(logs);
    for (const Member& member : group.members) {
      const double log_variance = std::log(member.scale(expected));
      result.deviance += result.each.emplace_back(2 * (dot(member.counts, logs) + member.count * log_variance));
      result.log_scale += member.count / samples_ * (log_variance + 2 * std::log(member.spectrum->unit));
    }
  }
  return result;
}

SpectralLikelihood::Score SpectralLikelihood::score(const SpectralModel& model, const Parameters& x) const {
  const std::size_t size = x.size();
  Score result{std::vector<double>(size), std::vector<double>(size * size)};
  std::vector<std::vector<double>> slopes(size);  // of the logarithm of each band
  std::vector<double> sums(size);
  for (const Group& group : groups_) {
    const std::size_t used = group.members.front().counts.size();
    const std::vector<double> expected = group.expectation.power(model, x);
    for (std::size_t i = 0; i < size; ++i) {
      slopes[i].assign(used, 0);
      if (is_held(model.bounds[i])) continue;
      Parameters moved = x;
      moved[i] += derivative_step;
      slopes[i] = group.expectation.power(model, moved);
      for (std::size_t b = 0; b < used; ++b) slopes[i][b] = (slopes[i][b] / expected[b] - 1) / derivative_step;
    }
    std::vector<double> counts(used), residuals(used);
    for (const Member& member : group.members) {
      const double scale = member.scale(expected);
      for (std::size_t b = 0; b < used; ++b) {
        counts[b] += member.counts[b];
        residuals[b] += member.counts[b] * (member.spectrum->power[b] / (scale * expected[b]) - 1);
      }
      // What the member's own scale takes of the information.
      for (std::size_t i = 0; i < size; ++i) sums[i] = dot(member.counts, slopes[i]);
      for (std::size_t k = 0; k < size * size; ++k)
        result.information[k] -= sums[k / size] * sums[k % size] / member.count;
    }
    for (std::size_t i = 0; i < size; ++i) {
      result.gradient[i] += dot(residuals, slopes[i]);
      for (std::size_t j = 0; j < size; ++j) {
        for (std::size_t b = 0; b < used; ++b)
          result.information[i * size + j] += counts[b] * slopes[i][b] * slopes[j][b];
      }
    }
  }
  return result;
}

// Fisher's scoring, damped as Levenberg and Marquardt do. A parameter that presses on its bound is held there.
SpectralFit SpectralLikelihood::climb(const SpectralModel& model, SpectralFit from) const {
  const std::size_t size = from.parameters.size();
  double damping = 1e-3;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    Score here = score(model, from.parameters);
    for (std::size_t i = 0; i < size; ++i) {
      if (from.parameters[i] != (here.gradient[i] < 0 ? model.bounds[i].from : model.bounds[i].to)) continue;
      here.gradient[i] = 0;
      for (std::size_t j = 0; j < size; ++j) here.information[i * size + j] = here.information[j * size + i] = 0;
    }
    double gain = 0;
    for (; damping < 1e6; damping = std::max(8 * damping, 0.01)) {
      Parameters trial = solve(here.information, here.gradient, damping);
      double promised = 0;
      for (std::size_t i = 0; i < size; ++i) {
        promised += trial[i] * here.gradient[i];
        trial[i] = std::clamp(from.parameters[i] + trial[i], model.bounds[i].from, model.bounds[i].to);
      }
      if (promised < negligible_gain / 100) break;
      const double deviance = evaluate(model, trial).deviance;
      if (!(deviance < from.deviance)) continue;
      gain = from.deviance - deviance;
      from = {trial, {}, deviance};
      damping /= 8;
      break;
    }
    if (gain < negligible_gain) break;
  }
  return from;
}

SpectralFit SpectralLikelihood::fit(const SpectralModel& model) const {
  std::vector<SpectralFit> fits;
  fits.reserve(model.starts.size());
  for (const Parameters& start : model.starts) fits.push_back({start, {}, evaluate(model, start).deviance});
  std::ranges::stable_sort(fits, {}, &SpectralFit::deviance);
  const std::size_t size = model.bounds.size();
  fits.resize(std::min({fits.size(), starts_climbed, size}));
  for (SpectralFit& fit : fits) fit = climb(model, fit);
  SpectralFit best = std::ranges::min(fits, {}, &SpectralFit::deviance);
  best.errors = errors(model, best.parameters);
  return best;
}

std::vector<double> SpectralLikelihood::errors(const SpectralModel& model, const Parameters& x) const {
  const std::vector<double> information = score(model, x).information;
  std::vector<double> result(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    std::vector<double> unit(x.size());
    unit[i] = 1;
    result[i] = std::sqrt(solve(information, unit, 0)[i]);
  }
  return result;
}

double SpectralLikelihood::fit_pvalue(const SpectralModel& model, const Parameters& x) const {
  struct Bin {
    double count = 0, sum = 0;
  };
  std::map<int, Bin> bins;
  for (const Group& group : groups_) {
    const std::vector<double> expected = group.expectation.power(model, x);
    for (const Member& member : group.members) {
      const double scale = member.scale(expected);
      for (std::size_t b = 0; b < member.counts.size(); ++b) {
        Bin& bin = bins[bin_of(group.expectation.frequencies()[b].omega)];
        const double count = std::min(member.counts[b], member.spectrum->bands.width(b));
        bin.count += count;
        bin.sum += count * member.spectrum->power[b] / (scale * expected[b]);
      }
    }
  }
  // The deviance of gamma variables with Bartlett's correction, which holds from about two frequencies in a bin.
  double deviance = 0, degrees = static_cast<double>(std::ranges::count_if(model.bounds, is_held) - std::ssize(x) - 1);
  Bin joined;
  for (const auto& [index, bin] : bins) {
    joined = {joined.count + bin.count, joined.sum + bin.sum};
    if (joined.count < 1.5) continue;
    const double ratio = joined.sum / joined.count;
    deviance += 2 * joined.count * (ratio - 1 - std::log(ratio)) / (1 + 1 / (6 * joined.count));
    ++degrees;
    joined = {};
  }
  return degrees > 0 ? chi_squared_tail(deviance, degrees) : not_a_number;
}

}  // namespace longtau::likelihood

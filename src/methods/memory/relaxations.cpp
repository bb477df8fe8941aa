#include "methods/memory/relaxations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace longtau::memory {
namespace {

using likelihood::Frequency;
using likelihood::Parameters;
using likelihood::SpectralModel;

/// A factor with the time 1/2 is constant, and one with a shorter time alternates in sign.
constexpr double neutral_log_time = -std::numbers::ln2;
constexpr double least_log_time = -4;
/// Of the complex time of a ringing pair. Its peak is then about as wide as a band.
constexpr double largest_angle = 1.45;
/// Poles whose log times are nearer than this have met, as they do where the fit would gain by their ringing.
constexpr double poles_met = 0.3;

bool rings(const Parameters& x) { return x.size() > 3 && x[1] > x[3]; }

void relaxing(Base base, const Parameters& x, std::span<const Frequency> at, std::span<double> out) {
  if (base == Base::fgn || base == Base::fbm) {
    likelihood::fgn_shape(x[0], at, out);
    for (std::size_t i = 0; base == Base::fbm && i < out.size(); ++i) out[i] /= at[i].difference;
  } else {
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] = base == Base::white ? 1 : std::exp((0.5 - x[0]) * at[i].log_difference);
    }
  }
  if (rings(x)) {
    const double square = std::exp(x[1] + x[3]);
    const double cosine = std::cos(2 * largest_angle * std::tanh((x[1] - x[3]) / 2 / largest_angle));
    for (std::size_t i = 0; i < out.size(); ++i) {
      const double rest = 1 - at[i].difference / 4, turning = square * at[i].difference;
      out[i] /= rest * rest + 2 * cosine * rest * turning + turning * turning;
    }
  }
  for (std::size_t k = 1; k < x.size(); ++k) {
    if (rings(x) && (k == 1 || k == 3)) continue;
    const double square = std::exp(2 * x[k]) - 0.25;
    for (std::size_t i = 0; i < out.size(); ++i) {
      const double factor = 1 + square * at[i].difference;
      out[i] = k % 2 == 1 ? out[i] / factor : out[i] * factor;
    }
  }
}

FittedSpectrum fitted(const likelihood::SpectralLikelihood& likelihood, SpectralModel model, std::size_t factors) {
  for (Parameters& start : model.starts) {
    for (std::size_t i = 0; i < start.size(); ++i)
      start[i] = std::clamp(start[i], model.bounds[i].from, model.bounds[i].to);
  }
  likelihood::SpectralFit fit = likelihood.fit(model);
  model.starts.clear();
  return {std::move(model), std::move(fit), factors};
}

/// Starts in which two poles that have met ring instead.
std::vector<Parameters> ringing_starts(const Parameters& x) {
  std::vector<Parameters> starts;
  for (std::size_t first = 1; first < x.size() && !rings(x); first += 2) {
    for (std::size_t second = first + 2; second < x.size(); second += 2) {
      if (std::abs(x[first] - x[second]) > poles_met) continue;
      for (const double angle : {0.3, 0.7, 1.4}) {
        Parameters& start = starts.emplace_back(x);
        std::swap(start[1], start[first]);
        std::swap(start[3], start[second]);
        start[1] += angle;
        start[3] -= angle;
      }
    }
  }
  return starts;
}

}  // namespace

double FittedSpectrum::log_time(std::size_t factor) const {
  const Parameters& x = fit.parameters;
  return (factor == 1 || factor == 3) && factors >= 3 && rings(x) ? (x[1] + x[3]) / 2 : x[factor];
}

double FittedSpectrum::at(double period) const {
  const Frequency frequency(2 * std::numbers::pi / period);
  double value = 0;
  model.spectrum(fit.parameters, {&frequency, 1}, {&value, 1});
  return value;
}

RelaxationFits::RelaxationFits(const likelihood::SpectralLikelihood& likelihood, double length, Base base,
                               Interval hurst, RelaxationFits* guide)
    : likelihood_(likelihood),
      log_times_{least_log_time, std::log(2 * length)},
      base_(base),
      hurst_(hurst),
      guide_(guide) {}

SpectralModel RelaxationFits::model_with(std::size_t factors) {
  SpectralModel model{{hurst_}, {}, std::bind_front(relaxing, base_)};
  model.bounds.resize(1 + factors, log_times_);
  const auto start = [&](Parameters x, std::initializer_list<double> more) {
    const bool rang = rings(x);
    x.insert(x.end(), more);
    if (!rang && rings(x)) std::swap(x[1], x[3]);
    model.starts.push_back(std::move(x));
  };
  if (factors == 0) start({}, {(hurst_.from + hurst_.to) / 2});
  if (factors >= 1) {
    Parameters fewer = with(factors - 1).fit.parameters;
    start(fewer, {neutral_log_time});
    // The factor may stand in for part of the power law, or the other way round.
    const int shifts = base_ == Base::white ? 0 : 2;
    for (int shift = -shifts; shift <= shifts; ++shift) {
      Parameters shifted = fewer;
      shifted[0] += 0.5 * shift;
      for (int log_time = -1; log_time < log_times_.to; ++log_time) start(shifted, {static_cast<double>(log_time)});
    }
  }
  if (factors >= 2) {
    const Parameters fewer = with(factors - 2).fit.parameters;
    for (int log_time = -1; log_time < log_times_.to - 1; ++log_time) {
      for (const double split : {-4.0, -1.0, -0.2, 0.2, 1.0, 4.0}) {
        start(fewer, {log_time + std::max(0.0, split), log_time + std::max(0.0, -split)});
      }
    }
  }
  return model;
}

FittedSpectrum RelaxationFits::with(std::size_t factors) {
  while (fits_.size() <= factors) {
    FittedSpectrum best = fitted(likelihood_, model_with(fits_.size()), fits_.size());
    // These are climbed however poor they look at first, since a small change of H takes a large one of the times.
    const auto try_from = [&](std::vector<Parameters> starts) {
      if (starts.empty()) return;
      FittedSpectrum other =
          fitted(likelihood_, {best.model.bounds, std::move(starts), best.model.spectrum}, best.factors);
      if (other.deviance() < best.deviance()) best = std::move(other);
    };
    if (guide_ != nullptr && best.factors > 0) try_from({guide_->with(best.factors).fit.parameters});
    try_from(ringing_starts(best.fit.parameters));
    fits_.push_back(std::move(best));
  }
  return fits_[factors];
}

FittedSpectrum RelaxationFits::with_slow_pole(double time) {
  SpectralModel model = model_with(3);
  Parameters free = with(3).fit.parameters;
  if (free[1] > free[3]) std::swap(free[1], free[3]);
  model.starts.push_back(free);
  model.bounds[3].from = std::log(time);
  return fitted(likelihood_, std::move(model), 3);
}

FittedSpectrum fit_memory_in_noise(const likelihood::SpectralLikelihood& likelihood, Base base, Interval hurst,
                                   bool walk, double loudest) {
  SpectralModel model{{hurst, {-16, std::log(loudest)}}, {}, {}};
  for (const double share : {0.1, 0.3, 0.5, 0.7, 0.9}) {
    for (int log_noise = -3; log_noise < std::log(loudest) + 2; log_noise += 2) {
      model.starts.push_back({std::lerp(hurst.from, hurst.to, share), static_cast<double>(log_noise)});
    }
  }
  model.spectrum = [base, walk](const Parameters& x, std::span<const Frequency> at, std::span<double> out) {
    const Frequency reference(1);
    double noise = 0;
    relaxing(base, {x[0]}, {&reference, 1}, {&noise, 1});
    noise *= std::exp(x[1]);
    relaxing(base, {x[0]}, at, out);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] += noise * (walk ? at[i].difference : 1);
  };
  return fitted(likelihood, std::move(model), 0);
}

FittedSpectrum fit_relaxing_memory_in_noise(const likelihood::SpectralLikelihood& likelihood, Interval hurst,
                                            double length) {
  SpectralModel model{{hurst, {least_log_time, std::log(2 * length)}, {-30, 16}}, {}, {}};
  for (int log_time = 0; log_time < model.bounds[1].to; ++log_time) {
    for (int log_noise = -8; log_noise <= 2; log_noise += 2) {
      for (const double end : {hurst.from, hurst.to}) model.starts.push_back({end, 1.0 * log_time, 1.0 * log_noise});
    }
  }
  model.spectrum = [](const Parameters& x, std::span<const Frequency> at, std::span<double> out) {
    relaxing(Base::arfima, {x[0], x[1]}, at, out);
    for (double& value : out) value += std::exp(x[2] - x[1]);
  };
  return fitted(likelihood, std::move(model), 1);
}

FittedSpectrum fit_with_end(const likelihood::SpectralLikelihood& likelihood, const FittedSpectrum& memory,
                            double length) {
  SpectralModel model = memory.model;
  model.bounds.push_back({0, std::log(length)});
  for (int log_time = 2; log_time < std::log(length); ++log_time) {
    model.starts.emplace_back(memory.fit.parameters).push_back(log_time);
  }
  const double neutral = std::floor(memory.hurst()) + 0.5;
  model.spectrum = [neutral, endless = memory.model.spectrum](const Parameters& x, std::span<const Frequency> at,
                                                              std::span<double> out) {
    endless({x.begin(), x.end() - 1}, at, out);
    const double corner = std::exp(-2 * x.back());
    for (std::size_t i = 0; i < out.size(); ++i) out[i] *= std::pow(1 + corner / at[i].difference, neutral - x[0]);
  };
  return fitted(likelihood, std::move(model), memory.factors);
}

}  // namespace longtau::memory

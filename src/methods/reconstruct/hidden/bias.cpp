#include "methods/reconstruct/hidden/bias.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "longtau/rng.hpp"
#include "methods/reconstruct/hidden/residuals.hpp"
#include "numerics/linear.hpp"

namespace longtau::reconstruction {
namespace {

/// Three simulated series widen the errors by 15%. A short series can afford so many that their chance hardly shows.
int simulations_for(std::size_t samples) { return static_cast<int>(std::clamp<std::size_t>(90'000 / samples, 3, 24)); }
/// A simulation returns to the level of the series this often, so that it visits the same levels.
constexpr std::size_t longest_stretch = 2000;

/// A series with the gaps of `series`.
std::vector<double> simulate(std::span<const double> series, double rounding, const Space& space, const Form& form,
                             const Parameters& parameters, Rng rng) {
  const LevelGrid& grid = space.steps.grid;
  const Curve drift = space.drift_curve(parameters);
  const Curve log_variance = space.log_variance_curve(parameters);
  const double degrees = Space::degrees(parameters[space.tail()]);
  const double total_noise = space.noise_variance(parameters) * space.unit * space.unit;
  const double noise = std::sqrt(std::max(total_noise - rounding * rounding / 6, 0.0));
  std::vector<double> ups(std::size_t{1} << form.order);
  for (std::size_t s = 0; s < ups.size(); ++s) ups[s] = 1 / (1 + std::exp(-parameters[space.log_odds(s)]));

  constexpr std::size_t batch = 256;
  std::array<double, 2 * batch> normals{};
  std::array<double, 4 * batch> uniforms{};
  std::vector<double> samples(series.size(), not_a_number);
  double level = not_a_number;
  std::size_t pattern = 0;
  std::size_t length = 0;
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (i % batch == 0) {
      rng.normals(normals);
      rng.uniforms(uniforms);
    }
    if (std::isnan(series[i]) || ++length > longest_stretch) {
      length = 0;
      continue;
    }
    const double* normal = &normals[2 * (i % batch)];
    const double* uniform = &uniforms[4 * (i % batch)];
    if (length == 1) {
      level = series[i];
    } else {
      const CellPoint at = grid.locate(std::clamp(level, grid.edges.front(), grid.edges.back()));
      // Bailey's polar form of Student's law, scaled to unit variance.
      const double size = !form.student ? normal[0]
                                        : std::sqrt((degrees - 2) * (std::pow(1 - uniform[0], -2 / degrees) - 1)) *
                                              std::cos(std::numbers::pi * uniform[1]);
      const double step = drift(at) + std::copysign(size, ups[pattern] - uniform[2]) * std::exp(log_variance(at) / 2);
      level += space.unit * step;
      pattern = (2 * pattern + (step > 0 ? 1 : 0)) % ups.size();
    }
    samples[i] = level + noise * normal[1];
    if (rounding > 0) samples[i] = rounding * (std::round(samples[i] / rounding) + uniform[3] - 0.5);
  }
  return samples;
}

}  // namespace

Corrected correct_bias(const SignFilter& filter, double rounding, const Space& space, const Optimum& optimum) {
  const std::size_t free = optimum.directions.size() / space.size();
  const auto run = [&](const Likelihood& likelihood) {
    ResidualChecks checks;
    const Evaluation evaluation = likelihood.evaluate(optimum.parameters, optimum.form, optimum.directions, &checks);
    return checks.summarise(evaluation.scores, free);
  };
  CheckSums observed = run(filter);

  Corrected corrected{optimum};
  Parameters& parameters = corrected.optimum.parameters;
  if (rounding > 0) {
    const double least = std::log(rounding * rounding / 6 / (space.unit * space.unit));
    parameters[space.log_noise()] = std::max(parameters[space.log_noise()], least);
  }
  // A stream that the series names, so that the simulations of several replicas do not err alike.
  const auto key = std::bit_cast<std::uint64_t>(optimum.log_likelihood);
  const int simulations = simulations_for(filter.series().size());
  std::vector<double> gradient(free);
  for (int i = 0; i < simulations; ++i) {
    const std::vector<double> series =
        simulate(filter.series(), rounding, space, optimum.form, parameters, Rng(key, i));
    const CheckSums simulated = run(SignFilter(series, space));
    for (std::size_t p = 0; p < free; ++p) gradient[p] += simulated.gradient[p] / simulations;
    observed.subtract(simulated, 1.0 / simulations);
  }
  const std::vector<double> bias =
      multiply(solve_upper(optimum.factor, solve_lower(optimum.factor, gradient)), optimum.directions, free);
  for (std::size_t i = 0; i < bias.size(); ++i) parameters[i] -= bias[i];
  for (double& x : corrected.optimum.factor) x /= std::sqrt(1 + 1.0 / simulations);
  corrected.test = observed.test();
  return corrected;
}

}  // namespace longtau::reconstruction

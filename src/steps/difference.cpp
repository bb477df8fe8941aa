#include <fmt/format.h>

#include "longtau/catalogue.hpp"
#include "simd/series.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

std::span<double> differences(std::span<const double> samples, double* out, bool& started, double& last) {
  out[0] = samples.front() - std::exchange(last, samples.back());
  simd::differences(samples, out + 1);
  return std::span(out, samples.size()).subspan(std::exchange(started, true) ? 0 : 1);
}

struct Difference final : Step {
  static constexpr std::string_view name = "difference";
  static constexpr std::string_view summary = "each sample less the one before; missing if either is";
  using Params = NoParams;

  Difference(const Params& /*params*/, const Channel& input) : Step(input) {
    output.kind = Kind::steps;
    output.select(1, 1, input.length > 0 ? input.length - 1 : 0);
    output.label = input.label == input.name ? "increments" : "increments of " + input.label;
    output.walls = {-infinity, infinity};
    output.truth.clear();
  }
  std::unique_ptr<Transform> start(Rng /*rng*/) const override { return transform_by(differences, false, 0.0); }
  std::string account(double samples, std::span<const double> /*counters*/) const override {
    return fmt::format("took the differences of {:.0f} samples", samples);
  }
};

}  // namespace

void add_difference(Catalogue& catalogue) { catalogue.add_step<Difference>(); }

}  // namespace longtau

#include <fmt/format.h>

#include "longtau/catalogue.hpp"
#include "simd/bins.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

std::span<double> fold(std::span<const double> samples, double* out) {
  simd::fold(samples, out);
  return {out, samples.size()};
}

struct Fold final : Step {
  static constexpr std::string_view name = "fold";
  static constexpr std::string_view summary = "the distance to the nearer end of [0, 1], min(x, 1 - x)";
  using Params = NoParams;

  Fold(const Params& /*params*/, const Channel& input) : Step(input) {
    output.label = "distance to the nearer wall";
    output.walls = {-infinity, infinity};
    output.truth.clear();
  }
  std::unique_ptr<Transform> start(Rng /*rng*/) const override { return transform_by(fold); }
  std::string account(double samples, std::span<const double> /*counters*/) const override {
    return fmt::format("folded {:.0f} samples at 1/2", samples);
  }
};

}  // namespace

void add_fold(Catalogue& catalogue) { catalogue.add_step<Fold>(); }

}  // namespace longtau

#include <fmt/format.h>

#include "longtau/catalogue.hpp"
#include "numerics/gaps.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

std::span<double> running_sum(std::span<const double> samples, double* out, double& total) {
  double* next = out;
  const auto add = [&](std::span<const double> run) {
    total = simd::running_sum(run, 0, total, next);
    next += run.size();
  };
  split_at_gaps(samples, add, [&](std::size_t missing) { next = std::fill_n(next, missing, not_a_number); });
  return {out, samples.size()};
}

struct Sum final : Step {
  static constexpr std::string_view name = "sum";
  static constexpr std::string_view summary =
      "the running sum, which is a walk; a missing sample stays so, and adds nothing";
  using Params = NoParams;

  Sum(const Params& /*params*/, const Channel& input) : Step(input) {
    output.kind = Kind::walk;
    if (input.label != input.name) output.label = "running sum of " + input.label;
    output.walls = {-infinity, infinity};
  }
  std::unique_ptr<Transform> start(Rng /*rng*/) const override { return transform_by(running_sum, 0.0); }
  std::string account(double samples, std::span<const double> /*counters*/) const override {
    return fmt::format("took the running sum of {:.0f} samples", samples);
  }
};

}  // namespace

void add_sum(Catalogue& catalogue) { catalogue.add_step<Sum>(); }

}  // namespace longtau

#include <fmt/format.h>

#include <cmath>

#include "longtau/catalogue.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

class Round final : public Step {
 public:
  static constexpr std::string_view name = "round";
  static constexpr std::string_view summary =
      "rounds to the nearest multiple of a unit, as an instrument does; ties go to the even one";
  struct Params {
    double unit = 1;
    void describe(Fields& fields) { fields.add("unit", unit, "the unit").within(closed(1e-100, 1e100)); }
  };

  Round(const Params& params, const Channel& input) : Step(input), unit_(params.unit) {
    output.integer = unit_ == std::floor(unit_);
    output.walls = {-infinity, infinity};
  }
  std::unique_ptr<Transform> start(Rng /*rng*/) const override {
    return transform_by([unit = unit_](std::span<const double> samples, double* out) {
      for (std::size_t i = 0; i < samples.size(); ++i) out[i] = std::rint(samples[i] / unit) * unit;
      return std::span(out, samples.size());
    });
  }
  Cost cost() const override { return {1.5}; }
  std::string account(double samples, std::span<const double> /*counters*/) const override {
    return fmt::format("rounded {:.0f} samples to {:g}", samples, unit_);
  }

 private:
  double unit_;
};

}  // namespace

void add_round(Catalogue& catalogue) { catalogue.add_step<Round>(); }

}  // namespace longtau

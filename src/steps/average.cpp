#include <fmt/format.h>

#include <cmath>

#include "longtau/catalogue.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

struct Stretch {
  double sum = 0;
  double known = 0;
  std::uint64_t seen = 0;
};

class Average final : public Step {
 public:
  static constexpr std::string_view name = "average";
  static constexpr std::string_view summary = "the mean of the known samples in each whole stretch of so many";
  struct Params {
    std::int64_t count = 1;
    void describe(Fields& fields) {
      fields.add("count", count, "samples in a stretch").within(closed(1, 1e9)).required();
    }
  };

  Average(const Params& params, const Channel& input) : Step(input), size_(params.count) {
    output.select(0, size_, input.length / size_);
    if (input.kind == Kind::counts) output.kind = Kind::series;
    output.integer = false;
  }
  std::unique_ptr<Transform> start(Rng /*rng*/) const override {
    const auto average = [size = size_](std::span<const double> samples, double* out, Stretch& open) {
      std::size_t made = 0;
      for (const double x : samples) {
        open.sum += std::isnan(x) ? 0 : x;
        open.known += std::isnan(x) ? 0 : 1;
        if (++open.seen < size) continue;
        out[made++] = open.sum / open.known;
        open = {};
      }
      return std::span(out, made);
    };
    return transform_by(average, Stretch());
  }
  Cost cost() const override { return {1}; }
  std::string account(double samples, std::span<const double> /*counters*/) const override {
    return fmt::format("averaged {:.0f} samples in stretches of {}", samples, size_);
  }

 private:
  std::uint64_t size_;
};

}  // namespace

void add_average(Catalogue& catalogue) { catalogue.add_step<Average>(); }

}  // namespace longtau

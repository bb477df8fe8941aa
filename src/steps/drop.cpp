#include <fmt/format.h>

#include <array>

#include "longtau/catalogue.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

class Drop final : public WholeSeriesStep {
 public:
  static constexpr std::string_view name = "drop";
  static constexpr std::string_view summary = "loses samples at random, to show what gaps do to a result";
  struct Params {
    double share = 0;
    void describe(Fields& fields) {
      fields.add("share", share, "the chance that a sample is missing").within(closed(0, 1)).required();
    }
  };

  Drop(const Params& params, const Channel& input) : WholeSeriesStep(input), share_(params.share) {
    output.gaps = input.gaps || share_ > 0;
  }

  std::vector<double> apply(std::vector<double>& samples, Rng& rng) const override {
    std::array<double, 256> chances{};
    double dropped = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (i % chances.size() == 0) rng.uniforms(chances);
      if (chances[i % chances.size()] >= share_) continue;
      samples[i] = not_a_number;
      ++dropped;
    }
    return {dropped};
  }

  std::string account(double samples, std::span<const double> counters) const override {
    return fmt::format("dropped {:.0f} of {:.0f} samples at random", counter(counters, 0), samples);
  }

 private:
  double share_;
};

}  // namespace

void add_drop(Catalogue& catalogue) { catalogue.add_step<Drop>(); }

}  // namespace longtau

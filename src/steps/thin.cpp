#include <fmt/format.h>

#include "longtau/catalogue.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

class Thin final : public Step {
 public:
  static constexpr std::string_view name = "thin";
  static constexpr std::string_view summary = "keeps the first sample of every so many";
  struct Params {
    std::int64_t count = 1;
    void describe(Fields& fields) {
      fields.add("count", count, "one in this many is kept").within(closed(1, 1e9)).required();
    }
  };

  Thin(const Params& params, const Channel& input) : Step(input), every_(params.count) {
    output.select(0, every_, (input.length + every_ - 1) / every_);
  }
  std::unique_ptr<Transform> start(Rng /*rng*/) const override {
    const auto thin = [every = every_](std::span<const double> samples, double* out, std::uint64_t& next) {
      std::size_t kept = 0;
      for (; next < samples.size(); next += every) out[kept++] = samples[next];
      next -= samples.size();
      return std::span(out, kept);
    };
    return transform_by(thin, std::uint64_t{0});
  }
  std::string account(double samples, std::span<const double> /*counters*/) const override {
    return fmt::format("kept one in {} of {:.0f} samples", every_, samples);
  }

 private:
  std::uint64_t every_;
};

}  // namespace

void add_thin(Catalogue& catalogue) { catalogue.add_step<Thin>(); }

}  // namespace longtau

#include "formula/formula.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/durations.hpp"
#include "longtau/catalogue.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

/// Beyond this, the analyses' sums of squares could overflow.
constexpr double largest = 1e120;

class FormulaStep final : public Step {
 public:
  static constexpr std::string_view name = "formula";
  static constexpr std::string_view summary =
      "a function of each sample, such as log(x); a result that is not finite is an error";
  struct Params {
    std::string value;
    void describe(Fields& fields) {
      fields.add("value", value, "what takes the place of x").formula_in({"x"}).required();
    }
  };

  FormulaStep(const Params& params, const Channel& input) : Step(input), text_(params.value), formula_(text_, {"x"}) {
    // Only a change of unit leaves increments or intervals what they were.
    const auto line = formula_.polynomial(1);
    const bool rescales = line && line->size() == 2 && (*line)[0] == 0 && (*line)[1] > 0;
    if (input.kind == Kind::counts || (input.kind != Kind::walk && !rescales)) output.kind = Kind::series;
    if (rescales) output.duration *= (*line)[1];
    output.label = replace_names(text_, [&](const std::string& word) { return word == "x" ? input.label : word; });
    output.unit.clear();
    output.integer = false;
    output.walls = {-infinity, infinity};
    output.truth.clear();
  }
  std::unique_ptr<Transform> start(Rng /*rng*/) const override {
    return transform_by(std::bind_front(&FormulaStep::apply, this), std::uint64_t{0});
  }
  Cost cost() const override { return {3 * static_cast<double>(formula_.operations().size())}; }
  std::string account(double samples, std::span<const double> /*counters*/) const override {
    return fmt::format("took {} of {:.0f} samples", text_, samples);
  }

 private:
  std::span<double> apply(std::span<const double> samples, double* out, std::uint64_t& position) const {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      out[i] = std::isnan(samples[i]) ? samples[i] : formula_(samples[i]);
      if (std::abs(out[i]) <= largest || std::isnan(samples[i])) continue;
      const std::uint64_t at = position + i;
      const std::string place =
          output.locate ? output.locate(at)
                        : fmt::format("sample {}, at time {}", at + 1, moment_text(output.time_of(at), output));
      throw Failure(fmt::format("the formula {} is {} for x = {:g} in {}", text_,
                                std::isnan(out[i]) ? "not a number" : fmt::format("{:g}", out[i]), samples[i], place));
    }
    position += samples.size();
    return {out, samples.size()};
  }

  std::string text_;
  Formula formula_;
};

}  // namespace

void add_formula(Catalogue& catalogue) { catalogue.add_step<FormulaStep>(); }

}  // namespace longtau

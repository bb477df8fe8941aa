#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "longtau/catalogue.hpp"
#include "methods/wild_samples.hpp"
#include "steps/scratch.hpp"

namespace longtau {
namespace {

/// The usual rule for heartbeats: a false one lies a fifth off the median of the 11 around it.
constexpr double usual_share = 0.2;
constexpr std::size_t reach = 5;
/// Intervals follow a clock, and so are fit for that rule, if half of them lie this close to their local median. Those
/// of hearts lie within 0.05, and those of a Poisson process within 0.6.
constexpr double regular_share = 0.08;

double median_of(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The median around each known sample, and NaN at the others.
std::vector<double> local_medians(const std::vector<double>& samples) {
  std::vector<double> known;
  std::ranges::copy_if(samples, std::back_inserter(known), [](double x) { return !std::isnan(x); });
  std::vector<double> medians = samples, near(std::min(known.size(), 2 * reach + 1));
  std::size_t i = 0;
  for (double& median : medians) {
    if (std::isnan(median)) continue;
    std::copy_n(known.data() + std::min(i - std::min(i, reach), known.size() - near.size()), near.size(), near.begin());
    median = median_of(near);
    ++i;
  }
  return medians;
}

/// How far each known sample lies from its local median, as a share of that.
std::vector<double> departures(const std::vector<double>& samples) {
  const std::vector<double> medians = local_medians(samples);
  std::vector<double> shares;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (!std::isnan(samples[i])) shares.push_back(samples[i] == medians[i] ? 0 : std::abs(samples[i] / medians[i] - 1));
  }
  return shares;
}

class Outliers final : public WholeSeriesStep {
 public:
  static constexpr std::string_view name = "outliers";
  static constexpr std::string_view summary =
      "turns isolated spikes and false beats into missing samples; a heavy tail stays";
  static constexpr int revision = 2;

  struct Params {
    std::optional<double> threshold;
    std::optional<double> share;
    std::optional<Interval> limits;
    void describe(Fields& fields) {
      fields
          .add("threshold", threshold,
               "distance of a spike from the median of the 11 samples around it, in typical steps; by default 8, "
               "unless that is within a heavy tail")
          .within(above(0));
      fields
          .add("share", share,
               "drop instead what is this share off that median; 0.2 by default for regular intervals, such as "
               "heartbeats")
          .within(above(0));
      fields.add("limits", limits, "also drop what lies outside these").within(closed(-infinity, infinity));
    }
  };

  Outliers(const Params& params, const Channel& input) : WholeSeriesStep(input), params_(params) { output.gaps = true; }

  std::vector<double> apply(std::vector<double>& samples, Rng& /*rng*/) const override {
    double dropped = 0;
    const auto drop = [&](double& sample) { sample = not_a_number, ++dropped; };
    for (double& sample : samples) {
      if (params_.limits && (sample < params_.limits->from || sample > params_.limits->to)) drop(sample);
    }
    const std::vector<double> shares =
        params_.share || output.kind == Kind::intervals ? departures(samples) : std::vector<double>();
    if (std::vector<double> sorted = shares; shares.empty() || (!params_.share && median_of(sorted) > regular_share)) {
      for (const std::size_t place :
           find_wild_samples(samples, params_.threshold ? WildRule{*params_.threshold, false} : WildRule()))
        drop(samples[place]);
      return {dropped};
    }
    auto share = shares.begin();
    for (double& sample : samples) {
      if (!std::isnan(sample) && *share++ > params_.share.value_or(usual_share)) drop(sample);
    }
    return {dropped};
  }
  std::string account(double samples, std::span<const double> counters) const override {
    return fmt::format("took out {:.0f} of {:.0f} samples as outliers", counter(counters, 0), samples);
  }
  Cost cost() const override {
    return {30, (params_.share || output.kind == Kind::intervals ? 4 : 1) * WholeSeriesStep::cost().bytes};
  }

 private:
  Params params_;
};

}  // namespace

void add_outliers(Catalogue& catalogue) { catalogue.add_step<Outliers>(); }

}  // namespace longtau

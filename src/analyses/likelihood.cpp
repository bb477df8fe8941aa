// H by maximum likelihood. Replicas are fitted jointly, each with its own mean and scale.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analyses/reading.hpp"
#include "longtau/catalogue.hpp"
#include "longtau/error.hpp"
#include "methods/likelihood/hurst.hpp"

namespace longtau {
namespace {

using likelihood::Family;
using likelihood::Replica;

class Likelihood final : public Estimator<Replica> {
 public:
  static constexpr std::string_view name = "likelihood";
  static constexpr std::string_view summary = "H by maximum likelihood, with the family that fits and a test of fit";
  static constexpr int revision = 2;

  struct Params {
    std::string family = "auto";
    std::optional<std::int64_t> ar_order, ma_order;
    void describe(Fields& fields) {
      fields
          .add("family", family,
               "fractional noise, the same under observation noise, ARFIMA, or the simplest that fits")
          .one_of({"auto", "fgn", "fgn_noise", "arfima"});
      fields.add("ar_order", ar_order, "p of ARFIMA(p, d, q); by default the best from 0 to 2").within(closed(0, 5));
      fields.add("ma_order", ma_order, "q of ARFIMA(p, d, q); by default the best from 0 to 2").within(closed(0, 5));
    }
  };

  Likelihood(const Params& params, const Channel& source) : Estimator(source) {
    settings_ = {reading_of(source), wild_samples_of(source), {}, params.ar_order, params.ma_order};
    settings_.noise_likely = source.measured && settings_.reading != likelihood::Reading::series;
    if (params.family == "fgn") settings_.family = Family::fgn;
    if (params.family == "fgn_noise") settings_.family = Family::fgn_noise;
    if (params.family == "arfima") settings_.family = Family::arfima;
    if ((params.ar_order || params.ma_order) && settings_.family != Family::arfima) {
      throw ParameterError(params.ar_order ? "ar_order" : "ma_order", "needs family: arfima");
    }
    declare().scalar("hurst", "Hurst index H");
    declare().word("family", "family of the fit");
    declare().scalar("noise", "standard deviation of the observation noise").in(units::value);
    declare().scalar("fit_pvalue", "p-value of the fit").without_error();
    declare().scalar("shortest_period", "shortest period fitted").in(units::samples).detail();
    declare().scalar("count", "samples used").detail();
  }

  Cost cost() const override { return {70, 56 * static_cast<double>(channel().length)}; }

  Replica analyse(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    return likelihood::summarise(samples, settings_);
  }

  Record pool(std::vector<Replica> replicas) const override {
    const likelihood::Estimate estimate = likelihood::estimate_hurst(replicas, settings_);
    double known = 0, wild = 0;
    for (const Replica& replica : replicas) {
      known += static_cast<double>(replica.known);
      wild += static_cast<double>(replica.wild);
    }
    Record record = new_record();
    record.set("hurst", estimate.hurst).with_errors({estimate.hurst_error});
    record.set_word("family", estimate.family_name());
    const bool scores = std::ranges::any_of(replicas, &Replica::scores);
    record.set("noise", scores ? not_a_number : estimate.noise)
        .with_errors({scores ? not_a_number : estimate.noise_error});
    record.set("fit_pvalue", estimate.fit_pvalue);
    record.set("shortest_period", estimate.shortest_period);
    record.set("count", known);
    note_removals(record, wild, common_periods(replicas),
                  2 * std::ranges::count_if(replicas, &Replica::detrended) > std::ssize(replicas));
    if (scores) record.notes.emplace_back("The values are far from Gaussian, so H is that of their normal scores.");
    note_doubts(record, estimate);
    return record;
  }

 private:
  static void note_doubts(Record& record, const likelihood::Estimate& estimate) {
    if (estimate.shortest_period > 2) {
      record.notes.push_back(fmt::format(
          "No family fits every frequency, so H is that of the periods above {} samples.", estimate.shortest_period));
    }
    if (estimate.fit_pvalue < likelihood::poor_fit) {
      record.notes.push_back(
          fmt::format("The family {} does not fit (p = {:.1g}), so H may be off by more than its error.",
                      estimate.family_name(), estimate.fit_pvalue));
    }
    if (std::abs(estimate.hurst_under_noise - estimate.hurst) > estimate.hurst_error) {
      record.notes.push_back(
          fmt::format("There are weak signs of observation noise, under which H would be about {:.2f}. If the "
                      "measurement adds noise, set family: fgn_noise.",
                      estimate.hurst_under_noise));
    }
    if (estimate.at_limit) record.notes.emplace_back("H is at the end of the family's range, and may lie beyond it.");
    if (estimate.replicas_differ) {
      record.notes.emplace_back("The replicas differ by more than chance, so the error is from their scatter.");
    }
  }

  likelihood::Settings settings_;
};

}  // namespace

void add_likelihood(Catalogue& catalogue) { catalogue.add_analysis<Likelihood>(); }

}  // namespace longtau

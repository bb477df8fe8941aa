// The local Whittle estimate of H, with Qu's test. Replicas are estimated one by one and averaged.
#include "methods/whittle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyses/reading.hpp"
#include "longtau/catalogue.hpp"
#include "longtau/error.hpp"
#include "methods/likelihood/pooling.hpp"
#include "numerics/distributions.hpp"

namespace longtau {
namespace {

class Whittle final : public Estimator<WhittleEstimate> {
 public:
  static constexpr std::string_view name = "whittle";
  static constexpr std::string_view summary = "local Whittle estimate of H, and Qu's test for level shifts and trends";
  static constexpr Reads reads = Reads::noise;
  static constexpr int revision = 4;

  struct Params {
    std::optional<double> bandwidth;
    void describe(Fields& fields) {
      fields
          .add("bandwidth", bandwidth,
               "the number of lowest frequencies to fit with a plain power law, or if below 1 the power of the length "
               "that gives it; by default the power 0.65, fitted with the spectrum of fractional noise")
          .within(open(0, 1e12));
    }
  };

  Whittle(const Params& params, const Channel& source)
      : Estimator(source),
        settings_{params.bandwidth, params.bandwidth ? likelihood::Wild::keep : wild_samples_of(source),
                  !params.bandwidth && source.measured} {
    if (const double count = params.bandwidth.value_or(0); count >= 1 && (count < 4 || count != std::floor(count))) {
      throw ParameterError("bandwidth", "must be a power below 1, or a whole number of at least 4");
    }
    declare().scalar("hurst", "Hurst index H");
    declare().scalar("qu", "Qu's statistic W");
    declare().scalar("qu_pvalue", "p-value of Qu's test").without_error();
    declare().scalar("qu_rejected", "share of replicas that Qu's test rejects at 5%").detail();
    declare().scalar("bandwidth", "frequencies fitted").detail();
    declare().scalar("count", "samples used").detail();
  }

  Cost cost() const override {
    const bool padded = channel().gaps || settings_.without_cycles;
    return {padded ? 70.0 : 25.0, (padded ? 56 : 4) * static_cast<double>(channel().length)};
  }

  WhittleEstimate analyse(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    return estimate_whittle(samples, settings_);
  }

  Record pool(std::vector<WhittleEstimate> replicas) const override {
    const auto count = static_cast<double>(replicas.size());
    std::vector<likelihood::Measurement> estimates;
    std::vector<double> qu;
    double fisher = 0, rejected = 0, frequencies = 0, used = 0, wild = 0;
    for (const WhittleEstimate& replica : replicas) {
      estimates.push_back({replica.hurst, replica.error, replica.frequencies});
      qu.push_back(replica.qu);
      fisher -= 2 * std::log(std::max(replica.qu_pvalue, 1e-300));
      rejected += replica.qu_pvalue < 0.05 ? 1 : 0;
      frequencies += replica.frequencies;
      used += replica.used;
      wild += replica.wild;
    }
    Record record = new_record();
    const likelihood::Measurement hurst = likelihood::weighted_mean(estimates);
    record.set("hurst", hurst.value).with_errors({hurst.error});
    set_mean(record, "qu", qu);
    // Fisher's combination, which for one replica is its own p-value.
    record.set("qu_pvalue", chi_squared_tail(fisher, 2 * count));
    record.set("qu_rejected", rejected / count);
    record.set("bandwidth", frequencies / count);
    record.set("count", used);

    note_removals(record, wild, common_periods(replicas));
    if (record.value("hurst") > 1.25) {
      record.notes.emplace_back(
          "Above H = 1.25 the error is too small, and above 1.5 the estimate sticks near 1.5; "
          "analyse the increments.");
    }
    if (record.value("qu_pvalue") < 0.05) {
      record.notes.emplace_back(
          "Qu's test rejects a single power law at low frequencies: level shifts, a trend, a cycle "
          "or short memory may be behind this H.");
    }
    return record;
  }

 private:
  WhittleSettings settings_;
};

}  // namespace

void add_whittle(Catalogue& catalogue) { catalogue.add_analysis<Whittle>(); }

}  // namespace longtau

#include "models/event_model.hpp"

namespace longtau {
namespace {

/// tau += sigma^2 gamma tau^(2 mu - 1) + sigma tau^mu xi. Kononovicius et al., Eq. (11).
struct PowerLawEvents final : EventModel {
  static constexpr std::string_view name = "power_law_events";
  static constexpr std::string_view summary = "Markov events whose intervals have the density tau^(2 (gamma - mu))";

  struct Params : EventParams {
    double gamma = 0;
    double mu = 0;

    void describe(Fields& fields) {
      constexpr double max_mu = simd::IntervalStep::max_mu;
      fields.add("gamma", gamma, "strength of the drift").within(closed(-100, 100));
      fields.add("mu", mu, "the noise grows as tau^mu").within(closed(-max_mu, max_mu));
      EventParams::describe(fields);
    }
  };

  explicit PowerLawEvents(const Params& p)
      : EventModel(p, {.push_up = p.gamma, .mu = p.mu, .near_zero = 2 * (p.gamma - p.mu)}) {}
};

}  // namespace

void add_power_law_events(Catalogue& catalogue) { catalogue.add_model<PowerLawEvents>(); }

}  // namespace longtau

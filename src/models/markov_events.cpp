#include "models/event_model.hpp"

namespace longtau {
namespace {

/// tau += (sigma^2 alpha / 2) (1/tau - 1/(1 - tau)) + sigma xi. Kononovicius et al., Eq. (10).
struct MarkovEvents final : EventModel {
  static constexpr std::string_view name = "markov_events";
  static constexpr std::string_view summary = "Markov events with the same law of intervals as fractional_events";
  using Params = HurstEventParams;

  explicit MarkovEvents(const Params& p)
      : EventModel(
            p, {.push_up = p.alpha() / 2, .push_down = p.alpha() / 2, .near_zero = p.alpha(), .near_one = p.alpha()}) {}
};

}  // namespace

void add_markov_events(Catalogue& catalogue) { catalogue.add_model<MarkovEvents>(); }

}  // namespace longtau

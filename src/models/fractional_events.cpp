#include "models/event_model.hpp"

namespace longtau {
namespace {

/// tau += sigma eps, with eps fractional Gaussian noise. Kononovicius et al., Eqs. (3)-(4). The Beta law is only an
/// approximation to its stationary law, and serves only to start a replica.
struct FractionalEvents final : EventModel {
  static constexpr std::string_view name = "fractional_events";
  static constexpr std::string_view summary = "events whose intervals are driven by fractional noise: true long memory";
  using Params = HurstEventParams;

  explicit FractionalEvents(const Params& p)
      : EventModel(p, {.noise_hurst = p.hurst, .near_zero = p.alpha(), .near_one = p.alpha()}) {}
};

}  // namespace

void add_fractional_events(Catalogue& catalogue) { catalogue.add_model<FractionalEvents>(); }

}  // namespace longtau

#include "methods/reconstruct/reconstruct.hpp"

#include <algorithm>
#include <cmath>

#include "longtau/error.hpp"
#include "methods/reconstruct/direct.hpp"
#include "methods/reconstruct/hidden/search.hpp"
#include "methods/reconstruct/rounding.hpp"
#include "methods/reconstruct/thresholds.hpp"

namespace longtau::reconstruction {
namespace {

bool fits(const Reconstruction& account) { return account.fit.pvalue >= threshold::fits; }

/// A diffusion in continuous time can pass for a map from one sample to the next, with another drift.
bool may_be_continuous(const Reconstruction& direct, const Options& options) {
  if (options.sampling != Sampling::automatic) return options.sampling == Sampling::continuous;
  return !options.order && direct.kicks.family == KickFamily::normal &&
         !(direct.persistence_pvalue < threshold::clear_persistence) &&
         relaxation(direct.bins, options.dt) > threshold::slow_relaxation;
}

/// The first that fits, else the least doubtful, else the first whose drift stands, else the first.
Reconstruction choose(const std::vector<Reconstruction>& accounts) {
  if (const auto first = std::ranges::find_if(accounts, fits); first != accounts.end()) return *first;
  const auto best = std::ranges::max_element(accounts, {}, [](const auto& a) { return a.fit.pvalue; });
  if (best->fit.pvalue >= threshold::rejected) return *best;
  const auto partial =
      std::ranges::find_if(accounts, [](const auto& a) { return a.fit.drift_pvalue >= threshold::rejected; });
  if (partial != accounts.end()) return *partial;
  // A failure in continuous time says less about its cause than the others do.
  const auto discrete = std::ranges::find_if(accounts, [](const auto& a) { return !a.instrument.continuous; });
  return discrete != accounts.end() ? *discrete : accounts.front();
}

Reconstruction best_account(std::span<const double> series, const Levels& levels, Rounding rounding,
                            const Options& options) {
  std::vector<double> dithered;
  std::optional<Levels> dithered_levels;
  if (rounding.coarse) dithered_levels.emplace(dithered = dither(series, rounding.unit));
  Direct direct(rounding.coarse ? dithered : series, rounding.coarse ? *dithered_levels : levels, options);
  Reconstruction plain = direct.account();
  if (!fits(plain) && !rounding.coarse && direct.adapt_law()) {
    Reconstruction adapted = direct.account();
    if (adapted.fit.pvalue >= plain.fit.pvalue || plain.fit.pvalue < threshold::rejected) plain = std::move(adapted);
  }
  const bool enough = fits(plain) && !rounding.coarse;
  if (enough && !may_be_continuous(plain, options)) return plain;

  if (enough) rounding = {};
  if (rounding.unit > 0 && dithered.empty()) dithered = dither(series, rounding.unit);
  std::vector<Reconstruction> accounts;
  try {
    accounts = hidden_accounts(
        {dithered.empty() ? series : dithered, rounding.unit, direct.fit(), direct.standard(), plain}, options);
  } catch (const Failure&) {
    // A series far outside the model can leave the filters without a maximum; the direct account then says why.
    if (rounding.coarse || options.sampling == Sampling::continuous) throw;
  }
  if (accounts.empty() && rounding.coarse) throw Failure("the series is rounded too coarsely for so high an order");
  if (!rounding.coarse && options.sampling != Sampling::continuous) accounts.push_back(std::move(plain));
  return choose(accounts);
}

}  // namespace

double relaxation(std::span<const Coefficients> bins, double dt) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 1; i < bins.size(); ++i) {
    const double slope = (bins[i].drift.value - bins[i - 1].drift.value) / (bins[i].y - bins[i - 1].y);
    if (!std::isfinite(slope)) continue;
    sum -= slope * dt;
    count += 1;
  }
  return sum / count;
}

Reconstruction reconstruct(std::span<const double> series, const Options& options) {
  const Levels levels(series);
  Reconstruction result;
  try {
    result = best_account(series, levels, find_rounding(series, levels), options);
  } catch (const TooFewLevels&) {
    result = standard_account(series, levels, options, Misfit::repeats);
  }
  result.ties = static_cast<double>(levels.ties);
  return result;
}

}  // namespace longtau::reconstruction

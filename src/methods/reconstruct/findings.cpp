#include "methods/reconstruct/findings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>

#include "methods/reconstruct/notes.hpp"
#include "methods/reconstruct/pool.hpp"

namespace longtau::reconstruction {
namespace {

template <class Item, class Pick>
std::vector<double> column(const std::vector<Item>& items, Pick pick) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), [&](const Item& item) { return std::invoke(pick, item); });
  return values;
}

template <class Item, class Pick = std::identity>
void set_curve(Record& record, const char* name, const std::vector<Item>& items, Pick pick = {}) {
  record.set(name, column(items, [&](const Item& i) { return std::invoke(pick, i).value; }))
      .with_errors(column(items, [&](const Item& i) { return std::invoke(pick, i).error; }));
}

void set_truth(Record& record, const Truth& truth, const std::string& name) {
  if (truth.contains(name))
    record.set("true_" + name, column(record[record[name].dims.front()].values, truth.at(name)));
}

void withhold(Reconstruction& result, Validity validity) {
  if (validity == Validity::all) return;
  const bool drift_too = validity == Validity::standard;
  for (auto* curve : {&result.bins, &result.table}) {
    for (Coefficients& entry : *curve) entry = {entry.y, drift_too ? Estimate{} : entry.drift};
  }
  result.kicks.shape = {};
  result.instrument.noise.error = not_a_number;
  if (!drift_too) return;
  result.instrument.noise = {};
  result.kicks.density.clear();
  result.p = result.q = std::vector<Estimate>(1);
  result.symmetry_pvalue = result.persistence_pvalue = not_a_number;
  result.well = {};
  result.walls = {};
}

void set_estimate(Record& record, const char* name, Estimate estimate) {
  record.set(name, estimate.value).with_errors({estimate.error});
}

std::vector<double> counting(std::size_t count) {
  std::vector<double> indices(count);
  std::iota(indices.begin(), indices.end(), 1);
  return indices;
}

/// The lists share one axis, and NaN pads the shorter ones.
void set_list(Record& record, const char* name, std::vector<Estimate> levels, std::size_t size) {
  levels.resize(size);
  set_curve(record, name, levels);
}

void add_zeros(Record& record, const Landscape& zeros, bool known) {
  std::size_t size = 1;
  for (const Zeros* of : {&zeros.drift, &zeros.potential, &zeros.standard})
    size = std::max({size, of->wells.size(), of->barriers.size()});
  record.set("well_count", known ? static_cast<double>(zeros.drift.wells.size()) : not_a_number);
  record.set("potential_well_count", known ? static_cast<double>(zeros.potential.wells.size()) : not_a_number);
  record.set("rank", counting(size));
  set_list(record, "wells", zeros.drift.wells, size);
  set_list(record, "barriers", zeros.drift.barriers, size);
  // These rest on the slope of a spline, whose error leaves out how much it was smoothed.
  for (auto [name, levels] : {std::pair{"potential_wells", zeros.potential.wells},
                              std::pair{"potential_barriers", zeros.potential.barriers}}) {
    levels.resize(size);
    record.set(name, column(levels, &Estimate::value));
  }
  set_list(record, "standard_wells", zeros.standard.wells, size);
  set_list(record, "standard_barriers", zeros.standard.barriers, size);
}

void add_kicks(Record& record, KickSummary kicks) {
  set_estimate(record, "kick_degrees", kicks.family == KickFamily::student ? kicks.shape : Estimate{});
  set_estimate(record, "kick_power", kicks.family == KickFamily::exponential_power ? kicks.shape : Estimate{});
  kicks.density.resize(KickSizes::even_bins, not_a_number);
  record.set("kick_size",
             column(counting(KickSizes::even_bins), [](double i) { return (i - 0.5) * KickSizes::bin_width; }));
  record.set("kick_density", kicks.density);
}

void add_curves(Record& record, const Reconstruction& result, const Truth& truth) {
  record.set("y", column(result.bins, &Coefficients::y));
  set_curve(record, "drift", result.bins, &Coefficients::drift);
  set_curve(record, "standard_drift", result.standard, &Coefficients::drift);
  set_truth(record, truth, "drift");
  set_curve(record, "diffusion", result.bins, &Coefficients::diffusion);
  set_curve(record, "standard_diffusion", result.standard, &Coefficients::diffusion);
  set_truth(record, truth, "diffusion");

  record.set("k", counting(result.p.size()));
  set_curve(record, "p", result.p);
  set_curve(record, "q", result.q);
  // At another order, k means other patterns.
  if (truth.contains("p") && (true_order(truth) == 0 || result.p.size() == std::size_t{1} << (true_order(truth) - 1))) {
    set_truth(record, truth, "p");
    set_truth(record, truth, "q");
  }

  record.set("node", column(result.table, &Coefficients::y));
  set_curve(record, "node_drift", result.table, &Coefficients::drift);
  set_curve(record, "node_diffusion", result.table, &Coefficients::diffusion);
}

}  // namespace

void declare_findings(Outputs& outputs, const Truth& truth) {
  constexpr Unit drift{.value = 1, .time = -1};
  constexpr Unit diffusion{.value = 2, .time = -1};
  outputs.word("fit", "whether the persistent Langevin model fits");
  outputs.scalar("fit_pvalue", "p-value of the test of fit").without_error();
  outputs.word("account", "what the series needs besides the plain model");
  outputs.scalar("observation_noise", "standard deviation of observation noise and rounding").in(units::value);
  outputs.scalar("rounding", "unit to which the samples are rounded").in(units::value).detail();
  outputs.word("sampling", "whether the model steps from sample to sample or runs in continuous time").detail();
  outputs.scalar("kick_degrees", "degrees of freedom of Student kicks").detail_with_error();
  outputs.scalar("kick_power", "power k of kicks of density exp(-|z|^k)").detail_with_error();
  outputs.scalar("order", "signs that are remembered").without_error();
  outputs.scalar("symmetry_pvalue", "p-value of p(k) = q(k)").without_error();
  outputs.scalar("persistence_pvalue", "p-value of p(k) = q(k) = 1/2").without_error();
  outputs.word("shift_cause", "what holds the series off the bottom of its well");
  outputs.scalar("centre", "level at which the standard drift vanishes").in(units::value).detail();
  outputs.scalar("well", "level at which the drift vanishes").in(units::value);
  outputs.scalar("shift", "centre less well").in(units::value);
  outputs.scalar("push", "drift that persistence adds at the centre").in(drift);
  outputs.scalar("well_count", "wells of the drift").without_error();
  outputs.scalar("potential_well_count", "wells of the effective potential, which counts the diffusion too")
      .without_error();
  outputs.abscissa("y", "y").in(units::value);
  outputs.curve("drift", "drift a(y)", {"y"}).in(drift);
  outputs.curve("standard_drift", "standard drift", {"y"}).in(drift).drawn_with("drift");
  outputs.curve("diffusion", "diffusion b(y)", {"y"}).in(diffusion);
  outputs.curve("standard_diffusion", "standard diffusion", {"y"}).in(diffusion).drawn_with("diffusion");
  outputs.abscissa("k", "pattern k");
  outputs.curve("p", "p(k)", {"k"});
  outputs.curve("q", "q(k)", {"k"}).drawn_with("p");
  for (const std::string name : {"drift", "diffusion", "p", "q"}) {
    const Output found = *outputs.find(name);
    outputs.curve("true_" + name, "true " + found.label, found.dims)
        .in(found.unit)
        .reference_for(found.panel.empty() ? name : found.panel)
        .only(truth.contains(name), "where the model knows it");
  }
  outputs.abscissa("rank", "rank from below").detail();
  outputs.curve("wells", "levels at which the drift falls through zero", {"rank"}).in(units::value).detail_with_error();
  outputs.curve("barriers", "levels at which it rises through zero", {"rank"}).in(units::value).detail_with_error();
  outputs.curve("potential_wells", "minima of the effective potential", {"rank"}).in(units::value).detail();
  outputs.curve("potential_barriers", "its maxima", {"rank"}).in(units::value).detail();
  outputs.curve("standard_wells", "wells of the standard drift", {"rank"}).in(units::value).detail_with_error();
  outputs.curve("standard_barriers", "barriers of the standard drift", {"rank"}).in(units::value).detail_with_error();
  outputs.abscissa("kick_size", "size of a kick, in standard deviations").detail();
  outputs.curve("kick_density", "density of the sizes of the kicks", {"kick_size"}).detail();
  outputs.abscissa("node", "y").in(units::value).detail();
  outputs.curve("node_drift", "drift at all fitted levels", {"node"}).in(drift).detail();
  outputs.curve("node_diffusion", "diffusion at all fitted levels", {"node"}).in(diffusion).detail();
  outputs.curve("potential", "effective potential", {"node"}).without_error();
  outputs.scalar("count", "steps between known samples in a replica").detail();
  outputs.scalar("lowest", "least y").in(units::value).detail();
  outputs.scalar("highest", "greatest y").in(units::value).detail();
  outputs.scalar("low_wall", "reflecting wall below").in(units::value).detail();
  outputs.scalar("high_wall", "reflecting wall above").in(units::value).detail();
}

void set_findings(Record& record, Reconstruction result, double level, const Channel& channel) {
  const FitTest& fit = result.fit;
  const Validity validity = fit.pvalue >= level         ? Validity::all
                            : fit.drift_pvalue >= level ? Validity::drift
                                                        : Validity::standard;
  const bool withheld = validity == Validity::standard;
  for (Coefficients& entry : result.table) {
    if (entry.diffusion.error > threshold::vague_diffusion * entry.diffusion.value) entry.force = {};
  }
  // A free walk too seems drawn towards its middle.
  Landscape zeros;
  if (result.drawn) zeros.standard = find_zeros(result.standard);
  if (!withheld && !std::isnan(result.well.centre)) {
    zeros.drift = find_zeros(result.table);
    zeros.potential = find_extrema(result.table);
  }
  record.notes = notes(result, validity, zeros, channel.dt);
  const std::vector<double> potential =
      withheld ? std::vector(result.table.size(), not_a_number) : effective_potential(result.table);
  withhold(result, validity);

  const bool rejected = fit.pvalue < std::max(level, threshold::rejected);
  record.set_word("fit", rejected ? "does not fit" : fit.pvalue < threshold::fits ? "doubtful" : "fits");
  record.set("fit_pvalue", fit.pvalue);
  record.set_word("account", withheld ? "none" : account_name(result));
  set_estimate(record, "observation_noise", result.instrument.noise);
  record.set("rounding", result.instrument.rounding);
  record.set_word("sampling", withheld ? "unknown" : result.instrument.continuous ? "continuous" : "discrete");
  record.set("order", withheld ? not_a_number : result.order);
  record.set("symmetry_pvalue", result.symmetry_pvalue);
  record.set("persistence_pvalue", result.persistence_pvalue);
  record.set_word("shift_cause", shift_cause(result));
  record.set("centre", result.well.centre);
  set_estimate(record, "well", result.well.bottom);
  set_estimate(record, "shift", result.well.shift);
  set_estimate(record, "push", result.well.push);
  add_zeros(record, zeros, !withheld);
  add_kicks(record, result.kicks);
  add_curves(record, result, channel.truth);
  record.set("potential", potential);

  record.set("count", result.steps);
  record.set("lowest", result.extremes.from);
  record.set("highest", result.extremes.to);
  record.set("low_wall", result.walls.low);
  record.set("high_wall", result.walls.high);
}

}  // namespace longtau::reconstruction

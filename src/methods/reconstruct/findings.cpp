#include "methods/reconstruct/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>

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
Quantity& add_curve(Record& record, const char* name, const char* label, const char* abscissa,
                    const std::vector<Item>& items, Pick pick = {}) {
  return record.curve(name, label, {abscissa}, column(items, [&](const Item& i) { return std::invoke(pick, i).value; }))
      .with_errors(column(items, [&](const Item& i) { return std::invoke(pick, i).error; }));
}

void add_truth(Record& record, const Truth& truth, const std::string& name, const char* abscissa, const char* panel) {
  if (!truth.contains(name)) return;
  record
      .curve("true_" + name, "true " + record[name].label, {abscissa}, column(record[abscissa].values, truth.at(name)))
      .reference_for(panel);
}

/// A level to about a thousandth of the series' range, however far from zero that lies.
std::string level_text(double y, const Reconstruction& result) {
  const double unit = std::pow(10, std::floor(std::log10(result.extremes.to - result.extremes.from)) - 2);
  return fmt::format("{:.12g}", std::round(y / unit) * unit + 0.0);  // adding 0 drops the sign of -0
}

void withhold(Reconstruction& result) {
  for (auto* curve : {&result.bins, &result.table}) {
    for (Coefficients& entry : *curve) entry = {entry.y};
  }
  result.p = result.q = std::vector<Estimate>(1);
  result.symmetry_pvalue = result.persistence_pvalue = not_a_number;
  result.well = {};
  result.walls = {};
}

void add_verdict(Record& record, const Reconstruction& result, bool withheld) {
  const double pvalue = result.fit.pvalue;
  const bool doubtful = pvalue < 0.01;
  const char* verdict = withheld || pvalue < default_level ? "does not fit" : doubtful ? "doubtful" : "fits";
  record.word("fit", "whether the persistent Langevin model fits", verdict);
  record.scalar("fit_pvalue", "p-value of the test of fit", pvalue).exact = true;
  if (withheld) {
    record.notes.push_back(fmt::format("The model does not fit: {}. Only the standard reconstruction is given.",
                                       describe(result.fit.worst)));
  } else if (doubtful) {
    record.notes.push_back(fmt::format("The model may not fit (p = {:.1g}), and then the errors are too small: {}.",
                                       pvalue, describe(result.fit.worst)));
  }
  if (const double share = result.ties / result.steps; share > 1e-3) {
    record.notes.push_back(fmt::format(
        "{:.2g}% of the steps are exactly zero, so the series seems rounded or stuck; no pattern spans such a step.",
        100 * share));
  }
}

/// The answer to the question whether the well is displaced or the series is pushed off it.
void add_well(Record& record, const Reconstruction& result, bool withheld) {
  const Well& well = result.well;
  const bool asymmetric = result.symmetry_pvalue < 0.01;
  const bool pushed = std::abs(well.push.value) > 3 * well.push.error && result.persistence_pvalue < 0.01;
  const char* cause = !pushed ? "none" : asymmetric ? "asymmetry" : "persistence";
  record.word("shift_cause", "what holds the series off the bottom of its well",
              std::isnan(well.centre) ? "unknown" : cause);
  record.scalar("centre", "level at which the standard drift vanishes", well.centre).detail();
  record.scalar("well", "level at which the drift vanishes", well.bottom.value).with_errors({well.bottom.error});
  record.scalar("shift", "centre less well", well.shift.value).with_errors({well.shift.error});
  record.scalar("push", "drift that persistence adds at the centre", well.push.value).with_errors({well.push.error});
  if (withheld) return;

  if (std::isnan(well.centre)) {
    record.notes.emplace_back("The series is not clearly drawn to any level, so no well is located.");
  } else if (!pushed) {
    record.notes.push_back(fmt::format("The series sits at y = {} because its well is there: no shift is seen.",
                                       level_text(well.centre, result)));
  } else {
    std::string bottom = fmt::format("at y = {}", level_text(well.bottom.value, result));
    if (std::isnan(well.bottom.value)) {
      bottom =
          fmt::format("{} the levels that the series visits, if there is one", well.push.value > 0 ? "below" : "above");
      if (!std::isnan(well.extrapolated))
        bottom += fmt::format("; a straight drift would put it at {}", level_text(well.extrapolated, result));
    }
    record.notes.push_back(fmt::format("{} persistence holds the series at y = {}. The bottom of the well lies {}.",
                                       asymmetric ? "Asymmetric" : "Symmetric", level_text(well.centre, result),
                                       bottom));
  }
}

void add_curves(Record& record, const Reconstruction& result, const Truth& truth) {
  record.abscissa("y", "y", column(result.bins, &Coefficients::y));
  add_curve(record, "drift", "drift a(y)", "y", result.bins, &Coefficients::drift);
  add_curve(record, "standard_drift", "standard drift", "y", result.standard, &Coefficients::drift).drawn_with("drift");
  add_truth(record, truth, "drift", "y", "drift");
  add_curve(record, "diffusion", "diffusion b(y)", "y", result.bins, &Coefficients::diffusion);
  add_curve(record, "standard_diffusion", "standard diffusion", "y", result.standard, &Coefficients::diffusion)
      .drawn_with("diffusion");
  add_truth(record, truth, "diffusion", "y", "diffusion");

  std::vector<double> indices(result.p.size());
  std::iota(indices.begin(), indices.end(), 1);
  record.abscissa("k", "pattern k", indices);
  add_curve(record, "p", "p(k)", "k", result.p);
  add_curve(record, "q", "q(k)", "k", result.q).drawn_with("p");
  // At another order, k means other patterns.
  if (truth.contains("p") && (true_order(truth) == 0 || indices.size() == std::size_t{1} << (true_order(truth) - 1))) {
    add_truth(record, truth, "p", "k", "p");
    add_truth(record, truth, "q", "k", "p");
  }

  record.abscissa("node", "y", column(result.table, &Coefficients::y)).detail();
  add_curve(record, "node_drift", "drift at all fitted levels", "node", result.table, &Coefficients::drift).detail();
  add_curve(record, "node_diffusion", "diffusion at all fitted levels", "node", result.table, &Coefficients::diffusion)
      .detail();
}

}  // namespace

Record findings(Reconstruction result, double level, const Truth& truth) {
  const bool withheld = result.fit.pvalue < level;
  if (withheld) withhold(result);
  Record record;
  add_verdict(record, result, withheld);
  record.scalar("order", "signs that are remembered", withheld ? not_a_number : result.order).exact = true;
  record.scalar("symmetry_pvalue", "p-value of p(k) = q(k)", result.symmetry_pvalue).exact = true;
  record.scalar("persistence_pvalue", "p-value of p(k) = q(k) = 1/2", result.persistence_pvalue).exact = true;
  add_well(record, result, withheld);
  add_curves(record, result, truth);

  record.scalar("count", "steps between known samples in a replica", result.steps).detail();
  record.scalar("lowest", "least y", result.extremes.from).detail();
  record.scalar("highest", "greatest y", result.extremes.to).detail();
  record.scalar("low_wall", "reflecting wall below", result.walls.low).detail();
  record.scalar("high_wall", "reflecting wall above", result.walls.high).detail();
  for (const double wall : {result.walls.low, result.walls.high}) {
    if (!std::isnan(wall))
      record.notes.push_back(fmt::format("A reflecting wall at y = {} is allowed for.", level_text(wall, result)));
  }
  return record;
}

}  // namespace longtau::reconstruction

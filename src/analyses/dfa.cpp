// Detrended fluctuation analysis (Peng et al., 1994). F(n)^2 is the mean squared residual of the profile, over all
// windows of all replicas.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analyses/default_scales.hpp"
#include "analyses/fluctuation.hpp"
#include "numerics/regression.hpp"

namespace longtau {
namespace {

/// Any curve has a best knee. It is a crossover where the slope changes by so much, and by so many errors.
constexpr double least_bend = 0.08;
constexpr double least_bend_errors = 4;
/// Scales at which less than this share of F^2 is signal are too noisy for the knee.
constexpr double least_signal = 0.3;
/// The knee sticks to a scale and then jumps, which the small changes of a jackknife miss. So those are magnified, to
/// about the size of the curve's own error.
constexpr double magnification = 4;
/// Of ln F about the fit, for a note.
constexpr double misfit = 0.06;

/// The weights whose sum with a change of y is, to first order, that of the place where the two lines cross.
std::vector<double> knee_weights(std::span<const double> x, const Knee& knee) {
  const auto before = static_cast<std::size_t>(std::ranges::upper_bound(x, knee.x) - x.begin());
  std::vector<double> weights;
  for (const auto& [side, sign] : {std::pair(x.first(before), 1), std::pair(x.subspan(before), -1)}) {
    const auto count = static_cast<double>(side.size());
    const double mean = std::accumulate(side.begin(), side.end(), 0.0) / count;
    double squares = 0;
    for (const double at : side) squares += (at - mean) * (at - mean);
    for (const double at : side)
      weights.push_back(sign * (1 / count + (at - mean) * (knee.x - mean) / squares) / knee.bend);
  }
  return weights;
}

class Dfa final : public FluctuationAnalysis<WindowSums> {
 public:
  static constexpr std::string_view name = "dfa";
  static constexpr std::string_view summary = "detrended fluctuation analysis: F(n), its exponent and its crossover";
  static constexpr int revision = 2;

  struct Params : FluctuationParams {
    std::optional<Interval> crossover_fit;

    void describe(Fields& fields) {
      FluctuationParams::describe(fields);
      fields
          .add("crossover_fit", crossover_fit,
               "scales on which two lines are fitted; by default those with at least ten windows")
          .within(above(0))
          .summary_only();
    }
  };

  Dfa(const Params& params, const Channel& source)
      : FluctuationAnalysis(params, source), crossover_fit_(params.crossover_fit) {
    declare().curve("F", "fluctuation F(n)", {"n"}).in(units::value).log();
    PowerLaw::declare(declare(), "hurst", "DFA exponent", "F");
    declare().scalar("bias", "what short windows add to the plain slope, for fractional noise").detail();
    declare().scalar("crossover", "knee of the best two-line fit").in(units::samples).log();
    declare().scalar("bend", "change of the slope at the knee").detail_with_error();
    declare().curve("count", "windows", {"n"}).detail();
    Windows::declare_details(declare());
  }

  std::unique_ptr<Accumulator> accumulator() const override {
    return std::make_unique<WindowAccumulator<WindowSums>>(windows.plan(), Detrender::Detail::totals);
  }

 private:
  Curves curves(const WindowSums& sums) const override {
    Curves one;
    one.push_back(windows.curve(sums));
    return one;
  }

  Record report(const WindowSums& sums, const Resampled<Curves>& curves) const override {
    const PowerCurve& curve = curves.all.front();
    const ScalingFit fit = windows.fit(curve, windows.fitted(sums, curve));
    const DfaCovariance covariance = windows.covariance(sums, curve, fit);
    const ScalingFit other(windows.scales(), curve, fit.points(),
                           windows.plain() ? windows.departure() : ScalingFit::Departure());
    const ScalingFit& plain = windows.plain() ? fit : other;
    const ScalingFit& corrected = windows.plain() ? other : fit;

    Record record = new_record();
    record.set("n", windows.scales());
    Fluctuations fluctuations;
    fluctuations.append(curves, 0, covariance.variances());
    fluctuations.report(record, "F");
    const double error = slope_error(sums, curves, 0, fit, covariance.variance(fit.influence()));
    record.set("hurst", windows.exponent(fit, covariance.variances()))
        .with_errors(
            {(windows.plain() ? error : fit.curved_error(curve, windows.departure(), error, {0, infinity})) / 2});
    report_range(record, windows.scales(), fit.points());
    record.set("F_fit", fitted_fluctuations(fit));
    record.set("bias", (plain.slope() - corrected.unbiased_slope(covariance.variances())) / 2);
    report_crossover(record, sums, curves, covariance);
    record.set("count", window_counts(sums.scales));
    windows.report_details(record, sums);
    note_lost_slope(record, fit);
    note_poor_fit(record, "F", misfit);
    return record;
  }

  /// Short windows bend every F(n), so that bend is first taken out, for the exponent that they have themselves.
  void report_crossover(Record& record, const WindowSums& sums, const Resampled<Curves>& curves,
                        const DfaCovariance& covariance) const {
    const PowerCurve& curve = curves.all.front();
    std::vector<std::size_t> points = windows.usable(sums, curve, crossover_fit_);
    points.erase(
        std::ranges::find_if(points, [&](std::size_t i) { return !(curve.signal(i) > least_signal * curve.total[i]); }),
        points.end());
    const ScalingFit::Departure departure = windows.departure();
    const auto shortest = std::span(points).first(std::min(points.size(), wanted_scales));
    const double slope = ScalingFit(windows.scales(), curve, {shortest.begin(), shortest.end()}, departure).slope();
    if (std::isnan(slope)) points.clear();

    std::vector<double> x;
    std::vector<double> corrections;
    for (const std::size_t i : points) {
      x.push_back(std::log(windows.scales()[i]));
      corrections.push_back(covariance.variances()[i] / 2 - departure(i, slope));
    }
    const auto logs = curves.transformed([&](const Curves& some) {
      std::vector<double> y(points.size());
      for (std::size_t k = 0; k < y.size(); ++k) y[k] = (std::log(some.front().signal(points[k])) + corrections[k]) / 2;
      return y;
    });
    const Knee best = knee(x, logs.all);
    const auto error_of_sum = [&](const std::vector<double>& weights) {
      std::vector<double> influence(curve.total.size());
      for (std::size_t k = 0; k < points.size(); ++k)
        influence[points[k]] = weights[k] / 2 * curve.total[points[k]] / curve.signal(points[k]);
      return logs.error(std::sqrt(covariance.variance(influence)), [&](const std::vector<double>& y) {
        return std::inner_product(y.begin(), y.end(), weights.begin(), 0.0);
      });
    };
    const double bend_error = std::isnan(best.x) ? not_a_number : error_of_sum(bend_weights(x, best.x));
    const bool found = std::abs(best.bend) > least_bend && std::abs(best.bend) > least_bend_errors * bend_error;
    const double crossover = found ? std::exp(best.x) : not_a_number;
    const auto knee_of = [&](std::vector<double> y) {
      for (std::size_t k = 0; k < y.size(); ++k) y[k] = std::lerp(logs.all[k], y[k], magnification);
      return knee(x, y).x / magnification;
    };
    const double error = found ? std::fmax(error_of_sum(knee_weights(x, best)), logs.error(0, knee_of)) : not_a_number;
    record.set("crossover", crossover).with_errors({crossover * error});
    record.set("bend", best.bend).with_errors({bend_error});
  }

  std::optional<Interval> crossover_fit_;
};

}  // namespace

void add_dfa(Catalogue& catalogue) { catalogue.add_analysis<Dfa>(); }

}  // namespace longtau

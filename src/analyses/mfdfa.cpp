// Multifractal DFA: F_q(n) is the power mean of order q of the windows' fluctuations, with the logarithmic mean at
// q = 0. Then tau(q) = q h(q) - 1, alpha = tau'(q) and f = q alpha - tau.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analyses/fluctuation.hpp"
#include "analyses/window_powers.hpp"
#include "methods/multifractality.hpp"
#include "methods/singularity_spectrum.hpp"
#include "methods/stretches.hpp"
#include "numerics/regression.hpp"
#include "numerics/window_moments.hpp"

namespace longtau {
namespace {

constexpr std::size_t max_q_values = 1000;
/// The most samples that are tested against surrogates. A sweep has many points, and a record is analysed once.
constexpr std::size_t simulated_excerpt = 1 << 13;
constexpr std::size_t measured_excerpt = 1 << 16;
constexpr double significance = 0.05;
/// The noise from bridging comes in single samples, which makes windows differ. Above this share of such samples it is
/// the sizes of the known ones that are tested.
constexpr double few_bridged = 1e-3;
/// The power mean of order q < 0 exists only where a window has more than -q degrees of freedom. A default fit asks for
/// so many more.
constexpr double spare_freedom = 3;

class Mfdfa final : public FluctuationAnalysis<WindowPowers> {
 public:
  static constexpr std::string_view name = "mfdfa";
  static constexpr std::string_view summary =
      "multifractal DFA: h(q), the singularity spectrum, and whether that is wider than a monofractal's";
  static constexpr int revision = 2;

  struct Params : FluctuationParams {
    Numbers q{-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5};
    std::int64_t flat_run = 10;
    std::int64_t surrogates = 99;

    void describe(Fields& fields) {
      FluctuationParams::describe(fields);
      fields.add("q", q, "orders of the power means").within(closed(-20, 20));
      fields
          .add("flat_run", flat_run,
               "this many equal values in a row, or measured ones on a line, are left out like a gap")
          .within(at_least(2));
      fields.add("surrogates", surrogates, "the most monofractal series that `pvalue` draws; 0 for no test")
          .within(closed(0, 1e4))
          .summary_only();
    }
  };

  Mfdfa(const Params& params, const Channel& source)
      : FluctuationAnalysis(params, source),
        q_(params.q),
        flat_run_(static_cast<std::uint64_t>(params.flat_run)),
        surrogates_(static_cast<std::size_t>(params.surrogates)) {
    // A mean of order 1e-12 is the logarithmic mean, and would be all rounding.
    for (double& q : q_) q = std::abs(q) < 1e-6 ? 0 : q;
    std::ranges::sort(q_);
    q_.erase(std::unique(q_.begin(), q_.end()), q_.end());
    if (q_.size() > max_q_values)
      throw ParameterError("q", fmt::format("has {} values; the limit is {}", q_.size(), max_q_values));
    declare().abscissa("q", "order q", q_.size());
    declare().curve("h", "generalised Hurst exponent h(q)", {"q"});
    declare().curve("F", "fluctuation F_q(n)", {"q", "n"}).in(units::value).log();
    declare().scalar("width", "width of the singularity spectrum");
    declare().curve("tau", "mass exponent tau(q)", {"q"});
    declare().curve("alpha", "singularity strength alpha", {"q"});
    declare().curve("f", "singularity spectrum f(alpha)", {"q"});
    declare().scalar("pvalue", "p-value of the series being monofractal").without_error();
    declare().word("verdict", "whether the spectrum is wider than those of monofractal series");
    declare().scalar("tested", "samples that were compared with surrogates").detail();
    declare().fitted_range(units::samples);
    Windows::declare_details(declare());
  }

  std::unique_ptr<Accumulator> accumulator() const override {
    return start_window_powers(windows.plan(), q_, flat_run_, simulated_excerpt);
  }
  Cost cost() const override {
    const Cost plain = FluctuationAnalysis::cost();
    return {
        2 * plain.nanoseconds,
        plain.bytes + 1e5 + (4e3 + 8 * static_cast<double>(q_.size())) * static_cast<double>(windows.scales().size())};
  }
  std::uint64_t replicas_kept_apart() const override {
    return streams() ? FluctuationAnalysis::replicas_kept_apart() : 64;
  }
  void align(std::span<WindowPowers> parts) const override { align_references(parts, q_); }

  std::vector<Sums> read_whole(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    if (is_sound(samples) && straight_stretches(samples, flat_run_).empty())
      return with_excerpt(read_in_blocks(*accumulator(), samples, blocks()), samples);
    std::vector<double> series(samples.begin(), samples.end());
    const std::size_t wild = drop_wild(series);
    const auto straight = straight_stretches(series, flat_run_);
    const Bridging bridging(series, Bridging::Fill::resampled);
    const bool gappy = static_cast<double>(bridging.bridged()) > few_bridged * static_cast<double>(series.size());
    std::vector<double> residuals = gappy ? bridging.residuals() : std::vector<double>();
    // The accumulator leaves out what is constant.
    for (const std::span<const double> stretch : straight) {
      const std::ptrdiff_t first = stretch.data() - series.data();
      std::fill_n(series.begin() + first, stretch.size(), stretch.front());
      if (gappy) std::fill_n(residuals.begin() + first, stretch.size(), 0);
    }
    std::vector<Sums> blocks = read_bridged(series, bridging, wild);
    if (gappy) residuals = with_random_signs(std::move(residuals));
    return with_excerpt(std::move(blocks), gappy ? residuals : fluctuating_stretch(series, flat_run_));
  }

  Record pool(std::vector<WindowPowers> parts, std::uint64_t replicas) const override {
    std::vector<double> excerpt;
    for (WindowPowers& part : parts) {
      if (part.excerpt.size() > excerpt.size()) excerpt.swap(part.excerpt);
      part.excerpt = {};
    }
    Record record = FluctuationAnalysis::pool(std::move(parts), replicas);
    std::vector<double> scales = windows.scales();
    const Interval fitted{record.value("fit_from"), record.value("fit_to")};
    std::erase_if(scales, [&](double n) { return !in_range(n, fitted); });
    const MonofractalTest test =
        test_monofractal(fluctuating_stretch(excerpt, flat_run_), windows.order(), scales, surrogates_);
    record.set("pvalue", test.pvalue);
    record.set_word("verdict", std::isnan(test.pvalue)       ? "not tested"
                               : test.pvalue <= significance ? "multifractal: wider than monofractal series"
                                                             : "not multifractal: no wider than monofractal series");
    record.set("tested", static_cast<double>(test.samples));
    return record;
  }

 private:
  std::vector<Sums> with_excerpt(std::vector<Sums> blocks, std::span<const double> tested) const {
    tested = tested.first(std::min(tested.size(), channel().measured ? measured_excerpt : simulated_excerpt));
    blocks.back().as<WindowPowers>().excerpt.assign(tested.begin(), tested.end());
    return blocks;
  }

  /// One for each q, and then F^2 itself. The floor is taken to be the same share of each.
  Curves curves(const WindowPowers& sums) const override {
    Curves curves(q_.size() + 1, windows.curve(sums));
    for (std::size_t j = 0; j < q_.size(); ++j) {
      for (std::size_t i = 0; i < sums.references.size(); ++i) {
        const double mean = sums.powers[i * q_.size() + j] / sums.scales[i].windows;
        const double relative = q_[j] == 0 ? std::exp(mean) : std::pow(mean, 2 / q_[j]);
        curves[j].total[i] = relative * sums.references[i] / windows.scales()[i];
        curves[j].floor[i] *= curves[j].total[i] / curves.back().total[i];
      }
    }
    return curves;
  }

  Record report(const WindowPowers& sums, const Resampled<Curves>& curves) const override {
    const PowerCurve& squares = curves.all.back();
    const ScalingFit common = windows.fit(squares, windows.fitted(sums, squares));
    const DfaCovariance covariance = windows.covariance(sums, squares, common);
    const std::vector<double>& scales = windows.scales();
    const double hurst = std::isnan(common.slope()) ? 0.5 : common.slope() / 2;

    const double floor_variance = common.floor_variance(squares, floor_uncertainty(sums));
    std::vector<ScalingFit> fits;
    std::vector<double> h;
    Fluctuations fluctuations;
    ExponentScatter scatter{std::sqrt(covariance.variance(common.influence()) + floor_variance) / 2};
    for (std::size_t j = 0; j < q_.size(); ++j) {
      std::vector<PowerMean> means;
      std::vector<double> variances;
      for (std::size_t i = 0; i < scales.size(); ++i) {
        const double signal = common.signal_share(squares, i);
        const double variance = covariance.variances()[i];
        means.push_back(power_mean(windows.order(), scales[i], std::lerp(0.5, hurst, signal), q_[j], variance));
        variances.push_back(std::lerp(variance, means[i].variance, signal * signal));
      }
      std::vector<std::size_t> points = common.points();
      ScalingFit::Departure departure;
      if (!windows.plain()) {
        std::erase_if(points, [&](std::size_t i) {
          return scales[i] - static_cast<double>(windows.order() + 1) < spare_freedom - q_[j];
        });
        departure = [&, own = windows.departure()](std::size_t i, double slope) {
          return own(i, slope) + means[i].offset;
        };
      }
      const ScalingFit& fit = fits.emplace_back(scales, curves.all[j], std::move(points), departure);
      h.push_back(windows.exponent(fit, covariance.variances()));
      std::vector<double> weights = fit.influence();
      for (const std::size_t i : fit.points()) weights[i] *= std::sqrt(variances[i] / covariance.variances()[i]);
      // Bridged samples make a few windows loud, and those count the more, the higher q. The weight is empirical.
      const double deviation =
          std::sqrt(covariance.variance(weights) + floor_variance * std::max(0.0, (q_[j] + 2) / 4));
      scatter.deviations.push_back(fit.curved_error(curves.all[j], departure, deviation, {0, infinity}) / 2);
      fluctuations.append(curves, j, variances);
    }

    Record record = new_record();
    record.set("n", scales);
    record.set("q", q_);
    const auto spectra = curves.transformed([&](const Curves& some) {
      std::vector<double> moved = h;
      for (std::size_t j = 0; j < q_.size(); ++j) moved[j] += fits[j].change(curves.all[j], some[j]) / 2;
      return SingularitySpectrum(q_, std::move(moved));
    });
    report_spectrum(record, spectra, scatter);
    fluctuations.report(record, "F");
    report_range(record, scales, common.points());
    windows.report_details(record, sums);
    note_lost_slope(record, fits.front());
    if (sums.flat_windows > 0) {
      record.notes.push_back(
          fmt::format("{:.0f} windows that are flat, or touch {} values in a row that are equal or "
                      "interpolated, were left out.",
                      sums.flat_windows, flat_run_));
    }
    return record;
  }

  void report_spectrum(Record& record, const Resampled<SingularitySpectrum>& spectra,
                       const ExponentScatter& scatter) const {
    const auto shifted = scatter.shifted(q_, spectra.all.h);
    const auto error_of = [&](auto quantity) {
      const double value = quantity(spectra.all);
      return std::isnan(value)
                 ? value
                 : spectra.error(std::hypot(quantity(shifted[0]) - value, quantity(shifted[1]) - value), quantity);
    };
    const auto report_curve = [&](std::string_view output, std::vector<double> SingularitySpectrum::*curve) {
      std::vector<double> errors(q_.size());
      for (std::size_t j = 0; j < q_.size(); ++j)
        errors[j] = error_of([&](const SingularitySpectrum& some) { return (some.*curve)[j]; });
      record.set(output, spectra.all.*curve).with_errors(std::move(errors));
    };
    report_curve("h", &SingularitySpectrum::h);
    const auto [narrow, wide] = std::ranges::minmax_element(spectra.all.alpha);
    const auto width = [&, from = narrow - spectra.all.alpha.begin(), to = wide - spectra.all.alpha.begin()](
                           const SingularitySpectrum& some) { return some.alpha[to] - some.alpha[from]; };
    record.set("width", width(spectra.all)).with_errors({error_of(width)});
    report_curve("tau", &SingularitySpectrum::tau);
    report_curve("alpha", &SingularitySpectrum::alpha);
    report_curve("f", &SingularitySpectrum::f);
  }

  std::vector<double> q_;
  std::uint64_t flat_run_;
  std::size_t surrogates_;
};

}  // namespace

void add_mfdfa(Catalogue& catalogue) { catalogue.add_analysis<Mfdfa>(); }

}  // namespace longtau

// The one-sided power spectral density, whose integral is the variance.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analyses/scaling.hpp"
#include "numerics/add_each.hpp"
#include "numerics/regression.hpp"
#include "numerics/spectrum.hpp"
#include "numerics/spectrum_theory.hpp"

namespace longtau {
namespace {

constexpr std::uint64_t shortest = 16;
/// A default fit leaves out bands whose logarithm has a larger variance, as that of four ordinates has.
constexpr double largest_variance = 0.3;
/// Five bands would leave the slope of 1,000 samples with an error of 0.4.
constexpr std::ptrdiff_t wanted_bands = 8;
/// Of the logarithm of the density about the fit, for a note.
constexpr double misfit = 0.3;

struct SpectrumSums : ScalingCounts {
  BandSums periodogram;
  std::vector<double> floors;  ///< for each band, the density of the noise from bridging times the segments
  double gaps = 0;             ///< that were too long to bridge
  double missing = 0;          ///< samples in those

  bool empty() const {
    return std::ranges::none_of(periodogram.segments, [](double count) { return count > 0; });
  }
  SpectrumSums& operator+=(const SpectrumSums& other) {
    add(other);
    add_each(periodogram.powers, other.periodogram.powers);
    add_each(periodogram.segments, other.periodogram.segments);
    add_each(floors, other.floors);
    gaps += other.gaps;
    missing += other.missing;
    return *this;
  }
  void archive(Archive& a) {
    ScalingCounts::archive(a);
    a(periodogram.powers, periodogram.segments, floors, gaps, missing);
  }
};

class Segments final : public Accumulator {
 public:
  explicit Segments(const SpectrumPlan& plan) : periodogram_(plan) {}

  void push(std::span<const double> samples) override { periodogram_.push(samples); }
  void gap(std::uint64_t missing) override {
    periodogram_.gap();
    ++sums_.gaps;
    sums_.missing += static_cast<double>(missing);
  }
  void finish(const Outcome& /*outcome*/) override { sums_.replicas = 1; }
  Sums take() override {
    sums_.periodogram = periodogram_.take();
    return std::exchange(sums_, {});
  }
  void archive(Archive& archive) override { archive(periodogram_, sums_); }

 private:
  Periodogram periodogram_;
  SpectrumSums sums_;
};

class Psd final : public ScalingAnalysis<SpectrumSums> {
 public:
  static constexpr std::string_view name = "psd";
  static constexpr std::string_view summary = "power spectral density in logarithmic bands, and its log-log slope";
  static constexpr int revision = 3;

  struct Params {
    std::optional<Interval> fit;
    std::optional<std::int64_t> segment;
    WildSetting wild_samples;

    void describe(Fields& fields) {
      fields
          .add("fit", fit,
               "frequencies on which the plain slope is fitted; by default from 32 cycles in the series to a tenth of "
               "the sampling rate, less the bias of sampling")
          .within(above(0))
          .summary_only();
      fields.add("segment", segment, "use plain Welch segments of this many samples, half overlapping")
          .within(closed(4, 1 << 26));
      wild_samples.describe(fields);
    }
    bool plain() const { return fit || segment; }
  };

  Psd(const Params& params, const Channel& source)
      : ScalingAnalysis(source, params.wild_samples.drops(source, params.plain())),
        plan_(plan_for(params, source)),
        fit_(params.fit),
        plain_(params.plain()) {
    for (const SpectrumPlan::Band& band : plan_.bands) frequencies_.push_back(band.frequency / source.dt);
    const auto inside =
        std::ranges::count_if(frequencies_, [&](double f) { return f > 0 && (!fit_ || in_range(f, *fit_)); });
    if (inside < 2) {
      throw ParameterError(
          "fit", fmt::format("holds {} of the frequencies, which run from {:.3g} to {:.3g}; a slope needs at least two",
                             inside == 0 ? "none" : "only one", frequencies_.front(), frequencies_.back()));
    }
    declare().abscissa("f", "frequency f", frequencies_.size()).in(units::frequency).log();
    declare().curve("power", "spectral density S(f)", {"f"}).in({.value = 2, .time = 1}).log();
    PowerLaw::declare(declare(), "slope", "log-log slope of the spectrum", "power");
    declare().scalar("bias", "what sampling adds to the plain slope, for fractional noise or motion").detail();
    ScalingCounts::declare(declare());
  }

  std::unique_ptr<Accumulator> accumulator() const override { return std::make_unique<Segments>(plan_); }
  Cost cost() const override {
    return with_repairs({plan_.tiers.size() > 1 ? 1.2 : 4, 1e5 + 80 * static_cast<double>(plan_.tiers.back().length)});
  }
  std::uint64_t replicas_kept_apart() const override {
    constexpr std::size_t many_bands = 1000;
    return plan_.bands.size() > many_bands ? 64 : ScalingAnalysis::replicas_kept_apart();
  }

 private:
  static SpectrumPlan plan_for(const Params& params, const Channel& channel) {
    if (!params.segment) {
      if (channel.length >= shortest) return SpectrumPlan::cascade(channel.length, channel.gaps || channel.ragged);
      throw Failure(fmt::format("the series is too short: it has {} {}, and a spectrum needs {}", channel.length,
                                channel.name, shortest));
    }
    const auto segment = static_cast<std::size_t>(*params.segment);
    if (channel.exact_length && segment > channel.length) {
      throw ParameterError("segment",
                           fmt::format("is {}, but there are only {} {}", segment, channel.length, channel.name));
    }
    return SpectrumPlan::welch(segment);
  }

  void add_floor(SpectrumSums& block, std::span<const double> noise) const override {
    for (const SpectrumPlan::Band& band : plan_.bands) {
      const double density = short_memory_density(band.frequency, noise) * plan_.sides(band) / 2;
      block.floors.push_back(block.periodogram.segments[band.tier] * density);
    }
  }

  Curves curves(const SpectrumSums& sums) const override {
    Curves one;
    PowerCurve& curve =
        one.emplace_back(PowerCurve{plan_.densities(sums.periodogram), std::vector<double>(plan_.bands.size())});
    for (double& density : curve.total) density *= channel().dt;
    for (std::size_t i = 0; i < sums.floors.size(); ++i)
      curve.floor[i] = sums.floors[i] / sums.periodogram.segments[plan_.bands[i].tier] * channel().dt;
    return one;
  }

  /// Near half the sampling rate a spectrum depends on how it was sampled, and the lowest frequencies rest on too few
  /// segments. A short series has to do with more. Welch's first ordinate has lost the power that went with the mean.
  std::vector<std::size_t> fitted(const PowerCurve& curve, std::span<const double> variances) const {
    std::vector<std::size_t> points;
    const auto choose = [&](Interval range, bool however_noisy) {
      points.clear();
      for (std::size_t i = 0; i < frequencies_.size(); ++i) {
        if (frequencies_[i] > 0 && curve.total[i] > 0 && in_range(frequencies_[i], range) &&
            (however_noisy ? !std::isnan(variances[i]) : variances[i] <= largest_variance))
          points.push_back(i);
      }
      return std::ssize(points) >= wanted_bands;
    };
    if (fit_) {
      choose(*fit_, true);
      return points;
    }
    const auto length = static_cast<double>(channel().length);
    const double lowest = 1.5 / plan_.tiers.back().duration();
    for (const Interval range :
         {Interval{32 / length, 0.1}, Interval{16 / length, 0.25}, Interval{16 / length, 0.5}, Interval{0, 0.5}}) {
      if (choose({std::max(range.from, lowest) / channel().dt, range.to / channel().dt}, plain_)) break;
    }
    return points;
  }

  Record report(const SpectrumSums& sums, const Resampled<Curves>& curves) const override {
    const PowerCurve& curve = curves.all.front();
    require_finite(curve);
    const BandCovariance covariance(plan_, sums.periodogram.segments, sums.replicas + sums.gaps);
    const std::vector<double> variances = covariance.variances();
    const std::vector<std::size_t> points = fitted(curve, variances);
    if (curve.total.back() == 0) throw Failure("the series is constant, so it has no spectrum");
    if (points.size() < 2 && (plain_ || sums.empty())) {
      throw Failure(fmt::format("fewer than two frequencies{} have a whole segment{}",
                                fit_ ? fmt::format(" in [{:g}, {:g}]", fit_->from, fit_->to) : "",
                                sums.missing > 0 ? " between the gaps" : "; the series is too short"));
    }
    const ScalingFit plain(frequencies_, curve, points);
    const bool walk = channel().kind == Kind::walk;
    const ScalingFit::Departure departure = [&](std::size_t band, double slope) {
      return band_departure(plan_, band, slope, walk);
    };
    // A logarithm is too low by half its variance. That is made good before the fit, whose sensitivity varies.
    PowerCurve lifted = curve;
    for (const std::size_t i : points) lifted.total[i] *= std::exp(variances[i] / 2);
    const ScalingFit corrected(frequencies_, lifted, points, departure);
    const ScalingFit& fit = plain_ ? plain : corrected;

    Record record = new_record();
    record.set("f", frequencies_);
    std::vector<double> power(frequencies_.size());
    std::vector<double> errors(frequencies_.size());
    for (std::size_t i = 0; i < power.size(); ++i) {
      power[i] = curve.signal(i) >= 0 ? curve.signal(i) : not_a_number;
      errors[i] =
          curves.error(curve.total[i] * std::sqrt(variances[i]), [&](const Curves& some) { return some[0].signal(i); });
    }
    record.set("power", std::move(power)).with_errors(std::move(errors));
    const double error = slope_error(sums, curves, 0, fit, covariance.variance(fit.influence()));
    record.set("slope", fit.slope())
        .with_errors({plain_ ? error : fit.curved_error(curve, departure, error, {-infinity, steepest_slope(walk)})});
    report_range(record, frequencies_, points);
    record.set("power_fit", fit.fitted());
    record.set("bias", plain.slope() - corrected.slope());
    sums.report(record);
    if (sums.missing > 0)
      record.notes.push_back(
          fmt::format("Segments that span one of {:.0f} samples in long gaps were left out.", sums.missing));
    note_lost_slope(record, fit);
    note_poor_fit(record, "power", misfit);
    return record;
  }

  SpectrumPlan plan_;
  std::optional<Interval> fit_;
  bool plain_;
  std::vector<double> frequencies_;
};

}  // namespace

void add_psd(Catalogue& catalogue) { catalogue.add_analysis<Psd>(); }

}  // namespace longtau

/// What the analyses that fit a power law to second moments share: the DFA family and the spectrum.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analyses/resampled.hpp"
#include "longtau/catalogue.hpp"
#include "methods/bridging.hpp"
#include "methods/scaling_fit.hpp"
#include "methods/wild_samples.hpp"

namespace longtau {

/// The setting `wild_samples`.
struct WildSetting {
  std::string choice = "auto";

  void describe(Fields& fields);
  /// `ranges_given` is whether the user chose the scales or the fitted range, and so asks for the plain method.
  bool drops(const Channel& channel, bool ranges_given) const;
};

/// What all their sums count.
struct ScalingCounts {
  double replicas = 0;  ///< that end in these sums
  double wild = 0;
  double bridged = 0;

  void add(const ScalingCounts& other);
  void archive(Archive& a) { a(replicas, wild, bridged); }
  static void declare(Outputs& outputs);
  void report(Record& record) const;
};

/// Feeds a whole series to `accumulator`, and takes its sums in up to `blocks` blocks.
std::vector<Sums> read_in_blocks(Accumulator& accumulator, std::span<const double> series, std::uint64_t blocks);

using Curves = std::vector<PowerCurve>;

/// Simulated series stream. Measured ones and those with gaps are read whole, so that wild samples can be dropped and
/// short gaps bridged before they go through the same accumulator. State derives from ScalingCounts.
template <Mergeable State>
class ScalingAnalysis : public Additive<State> {
 public:
  ScalingAnalysis(const Channel& source, bool drops_wild) : Additive<State>(source), drops_wild_(drops_wild) {}

  bool streams() const override { return !this->channel().measured && !this->channel().gaps && !drops_wild_; }
  std::unique_ptr<Accumulator> start() const final { return streams() ? accumulator() : nullptr; }
  std::uint64_t replicas_in_blocks() const final { return few_replicas; }
  std::string fingerprint() const override { return drops_wild_ ? "without wild samples beyond the tail" : ""; }

  std::vector<Sums> read_whole(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    if (is_sound(samples)) return read_in_blocks(*accumulator(), samples, this->blocks());
    std::vector<double> series(samples.begin(), samples.end());
    const std::size_t wild = drop_wild(series);
    const Bridging bridging(series);
    return read_bridged(series, bridging, wild);
  }

  Record estimate(const State& sums) const final { return report(sums, {curves(sums)}); }
  Record pool(std::vector<State> parts, std::uint64_t replicas) const override {
    const State sums = this->total(parts);
    return report(sums, resample(sums, std::move(parts), replicas, [&](const State& some) { return curves(some); }));
  }

 protected:
  virtual std::unique_ptr<Accumulator> accumulator() const = 0;
  virtual Curves curves(const State& sums) const = 0;
  virtual Record report(const State& sums, const Resampled<Curves>& curves) const = 0;
  /// Adds to `block` the floor that a noise of this autocovariance has left in it.
  virtual void add_floor(State& block, std::span<const double> noise) const = 0;

  std::size_t drop_wild(std::span<double> series) const { return drops_wild_ ? drop_wild_samples(series) : 0; }

  std::vector<Sums> read_bridged(std::span<const double> series, const Bridging& bridging, std::size_t wild) const {
    std::vector<Sums> blocks = read_in_blocks(*accumulator(), series, this->blocks());
    if (const std::vector<double> noise = bridging.noise(); !noise.empty()) {
      for (Sums& block : blocks) add_floor(block.as<State>(), noise);
    }
    blocks.back().as<State>().add({0, static_cast<double>(wild), static_cast<double>(bridging.bridged())});
    return blocks;
  }

  /// The relative variance of the floor, since the bridged samples are a finite draw. With a share p of them it is
  /// 2 (1 - p) over their number, of which 2 p belongs to any white noise and is in the model already.
  double floor_uncertainty(const ScalingCounts& counts) const {
    const double samples = std::max(counts.replicas, 1.0) * static_cast<double>(this->channel().length);
    return counts.bridged > 0 ? std::max(0.0, 2 / counts.bridged - 4 / samples) : 0;
  }

  /// The error of the slope of `fit`, which is to curve `which` and has the `variance` under the model.
  double slope_error(const ScalingCounts& counts, const Resampled<Curves>& curves, std::size_t which,
                     const ScalingFit& fit, double variance) const {
    if (std::isnan(fit.slope())) return not_a_number;
    return curves.error(std::sqrt(variance + fit.floor_variance(curves.all[which], floor_uncertainty(counts))),
                        [&](const Curves& some) { return fit.change(curves.all[which], some[which]); });
  }

  /// Adds to the `cost` of streaming that of reading whole.
  Cost with_repairs(Cost cost) const {
    if (streams()) return cost;
    const bool gaps = this->channel().gaps;
    // The copy and its steps; under gaps also the residuals, the weights and the mask.
    return {cost.nanoseconds + (gaps ? 30 : 3),
            cost.bytes + (gaps ? 34 : 16) * static_cast<double>(this->channel().length)};
  }

  /// Nothing is to be dropped or bridged, so that the series needs no copy.
  bool is_sound(std::span<const double> series) const {
    return !this->channel().gaps && (!drops_wild_ || find_wild_samples(series).empty());
  }

 private:
  bool drops_wild_;
};

/// Sets `fit_from` and `fit_to`.
void report_range(Record& record, std::span<const double> abscissa, std::span<const std::size_t> points);

/// Says why there is no exponent, if a fit has none.
void note_lost_slope(Record& record, const ScalingFit& fit);

/// Throws Failure if a curve has overflowed.
void require_finite(const PowerCurve& curve);

}  // namespace longtau

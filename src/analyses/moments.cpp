// The first four moments. Under long memory the mean of a series strays further than its blocks show, and takes some of
// the variance with it, so the errors of the first two allow for what methods/mean_variance.hpp extrapolates.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "analyses/resampled.hpp"
#include "longtau/catalogue.hpp"
#include "methods/mean_variance.hpp"
#include "simd/series.hpp"

namespace longtau {
namespace {

/// So many replicas, from the first, are summed in octaves. More would only cost time.
constexpr std::uint64_t replicas_in_octaves = 16;
/// A series is persistent if its mean has this many times the variance that independent samples give.
constexpr double persistent = 1.2;

/// The sums of u^0 to u^4 with u = (x - shift) / unit, where the shift and the unit are taken from the data. So an
/// offset costs no digits, and no unit makes the fourth power overflow.
struct PowerSums {
  double shift = 0;
  double unit = 0;
  std::array<double, 5> powers{};
  double missing = 0;
  double replicas = 0;
  Octaves octaves;

  bool empty() const { return powers[0] == 0; }
  PowerSums& operator+=(const PowerSums& other) {
    for (std::size_t k = 0; k < powers.size(); ++k) powers[k] += other.powers[k];
    missing += other.missing;
    replicas += other.replicas;
    octaves += other.octaves;
    return *this;
  }
  void archive(Archive& a) { a(shift, unit, powers, missing, replicas, octaves); }
};

/// Turns the sums of u^k into those of (factor u + offset)^k.
void transform(std::array<double, 5>& powers, double factor, double offset) {
  double power = 1;
  for (std::size_t k = 1; k < powers.size(); ++k) powers[k] *= power *= factor;
  for (std::size_t pass = 1; pass < powers.size(); ++pass) {
    for (std::size_t k = powers.size() - 1; k >= pass; --k) powers[k] += offset * powers[k - 1];
  }
}

class PowerAccumulator final : public Accumulator {
 public:
  explicit PowerAccumulator(const Channel& channel) : pyramid_(channel) {}

  void begin(std::uint64_t replica) override { in_octaves_ = replica < replicas_in_octaves; }

  void push(std::span<const double> samples) override {
    if (std::isnan(sums_.shift)) sums_.shift = samples[0];
    if (sums_.unit == 0) {  // all samples so far equal the shift
      const simd::Extent extent = simd::extent(samples);
      sums_.unit = std::max(extent.greatest - sums_.shift, sums_.shift - extent.least);
    }
    sums_.powers[0] += static_cast<double>(samples.size());
    const double scale = sums_.unit > 0 ? 1 / sums_.unit : 0;
    const std::array<double, 4> powers = simd::power_sums(samples, sums_.shift, scale);
    for (std::size_t k = 0; k < powers.size(); ++k) sums_.powers[k + 1] += powers[k];
    if (in_octaves_) pyramid_.push(samples, sums_.shift, scale, powers[0]);
  }
  void gap(std::uint64_t missing) override { sums_.missing += static_cast<double>(missing); }
  void finish(const Outcome& /*outcome*/) override { sums_.replicas = 1; }
  Sums take() override {
    if (std::isnan(sums_.shift)) return {};
    sums_.octaves = pyramid_.take();
    return std::exchange(sums_, {sums_.shift, sums_.unit});
  }
  void archive(Archive& archive) override { archive(in_octaves_, sums_, pyramid_); }

 private:
  bool in_octaves_ = true;
  PowerSums sums_{not_a_number};
  HaarPyramid pyramid_;
};

/// In the units of the sums.
struct Central {
  double mean;
  double variance;
  double skewness;
  double kurtosis;
};

Central central_of(const PowerSums& sums) {
  const double count = sums.powers[0];
  const double mean = sums.powers[1] / count;
  std::array<double, 5> central = sums.powers;
  transform(central, 1, -mean);
  const double variance = std::max(central[2] / count, 0.0);
  return {mean, variance, central[3] / count / std::pow(variance, 1.5), central[4] / count / (variance * variance)};
}

/// The true variance is that within a replica plus that of its mean, of which the sample holds only what the means of
/// the replicas happen to show. With many replicas that is nearly all.
double variance_error(const Resampled<Central>& central, const MeanVariance& of_mean, double count, double replicas) {
  if (replicas > replicas_in_octaves || !of_mean.known())
    return error_with_bias(central.error(0, &Central::variance), of_mean.quantile(0.5) / replicas,
                           of_mean.high() / replicas);
  const Central& all = central.all;
  const Scatter means = scatter_of(central.without_replica, &Central::mean);
  const double shown = means.degrees > 0 ? means.deviation * means.deviation * static_cast<double>(means.degrees) : 0;
  const double within = std::max(all.variance - shown, 0.0);
  const double tails = (all.kurtosis - 3) * within * within / count;
  const double gaussian = of_mean.variance_of_variance(within) / replicas;
  const double deviation = std::sqrt(std::max(gaussian + tails, gaussian / 4));
  // The replicas' own means bound it too, so it need not be taken as far out.
  const double high = replicas > few_replicas ? of_mean.quantile(0.95) : of_mean.high();
  const double lack = of_mean.quantile(0.5) - shown;
  const double predicted = std::max(error_with_bias(deviation, lack, high - shown),
                                    error_with_bias(deviation, -lack, shown - of_mean.low()));
  const Scatter between = scatter_of(central.without_replica, &Central::variance);
  return between.error_given(scatter_of(central.without_block, &Central::variance).error_given(predicted));
}

class Moments final : public Streaming<PowerSums> {
 public:
  static constexpr std::string_view name = "moments";
  static constexpr std::string_view summary = "mean, standard deviation, skewness and kurtosis (3 for a normal law)";
  static constexpr int revision = 2;
  struct Params {
    void describe(Fields& /*fields*/) {}
  };

  Moments(const Params& /*params*/, const Channel& source) : Streaming(source) {
    declare().scalar("mean", "mean").in(units::value);
    declare().scalar("std", "standard deviation").in(units::value);
    declare().scalar("skewness", "skewness");
    declare().scalar("kurtosis", "kurtosis (3 for a normal law)");
    declare().scalar("count", "samples").detail();
  }
  std::unique_ptr<Accumulator> start() const override { return std::make_unique<PowerAccumulator>(channel()); }
  std::uint64_t replicas_in_blocks() const override { return few_replicas; }
  Cost cost() const override { return {0.15, 1e3}; }

  void align(std::span<PowerSums> parts) const override {
    const PowerSums& first = parts.front();
    const double shift = first.shift + (first.empty() ? 0 : first.unit * first.powers[1] / first.powers[0]);
    double unit = 0;
    for (const PowerSums& part : parts) unit = std::max({unit, part.unit, std::abs(part.shift - shift)});
    for (PowerSums& part : parts) {
      if (unit > 0) {
        transform(part.powers, part.unit / unit, (part.shift - shift) / unit);
        part.octaves.rescale(part.unit / unit);
      }
      part.shift = shift;
      part.unit = unit;
    }
  }

  Record estimate(const PowerSums& sums) const override { return report(sums, {central_of(sums)}); }
  Record pool(std::vector<PowerSums> parts, std::uint64_t replicas) const override {
    const PowerSums sums = total(parts);
    return report(sums, resample(sums, std::move(parts), replicas, central_of));
  }

 private:
  Record report(const PowerSums& sums, const Resampled<Central>& central) const {
    const Central& all = central.all;
    const double count = sums.powers[0];
    const double replicas = std::max(sums.replicas, 1.0);
    const double length = count / replicas;
    // The known samples are a draw from all of them, however steady the mean of those is.
    const MeanVariance of_mean(sums.octaves, length, all.variance * sums.missing / (count + sums.missing) / length);
    // Where the samples cancel, so do the blocks, whose scatter then overstates that of the mean.
    Resampled<Central> for_mean = central;
    if (of_mean.known() && of_mean.quantile(0.5) < persistent * all.variance / length) for_mean.without_block.clear();
    const double mean_error = for_mean.error(of_mean.error() / std::sqrt(replicas), &Central::mean);
    const double deviation = std::sqrt(all.variance);
    const double square_error = variance_error(central, of_mean, count, replicas);
    const double std_error = square_error / (std::sqrt(all.variance + two_sided * square_error) + deviation);

    Record record = new_record();
    record.set("mean", sums.shift + sums.unit * all.mean).with_errors({sums.unit * mean_error});
    record.set("std", sums.unit * deviation).with_errors({square_error == 0 ? 0 : sums.unit * std_error});
    record.set("skewness", all.skewness).with_errors({central.error(0, &Central::skewness)});
    record.set("kurtosis", all.kurtosis).with_errors({central.error(0, &Central::kurtosis)});
    record.set("count", count);
    return record;
  }
};

}  // namespace

void add_moments(Catalogue& catalogue) { catalogue.add_analysis<Moments>(); }

}  // namespace longtau

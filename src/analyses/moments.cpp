#include <algorithm>
#include <array>
#include <cmath>

#include "longtau/catalogue.hpp"
#include "simd/series.hpp"

namespace longtau {
namespace {

/// The grid is a shift and a unit taken from the data, and the values are the sums of u^0 to u^4 with
/// u = (x - shift) / unit. So an offset costs no digits, and no unit makes the fourth power overflow.
class PowerSums final : public Accumulator {
 public:
  void push(std::span<const double> samples) override {
    if (sums_[0] == 0) shift_ = samples[0];
    if (unit_ == 0) {  // all samples so far equal the shift
      const simd::Extent extent = simd::extent(samples);
      unit_ = std::max(extent.greatest - shift_, shift_ - extent.least);
    }
    sums_[0] += static_cast<double>(samples.size());
    if (unit_ == 0) return;
    const std::array<double, 4> powers = simd::power_sums(samples, shift_, 1 / unit_);
    for (std::size_t k = 0; k < powers.size(); ++k) sums_[k + 1] += powers[k];
  }
  void gap(std::uint64_t /*missing*/) override {}

  Sums take() override {
    if (sums_[0] == 0) return {};
    Sums sums{{shift_, unit_}, {sums_.begin(), sums_.end()}};
    *this = {};
    return sums;
  }
  void archive(Archive& archive) override { archive(shift_, unit_, sums_); }

 private:
  double shift_ = 0;
  double unit_ = 0;
  std::array<double, 5> sums_{};
};

/// Turns the sums of u^k into those of (factor u + offset)^k.
void transform(std::vector<double>& sums, double factor, double offset) {
  double power = 1;
  for (std::size_t k = 1; k < sums.size(); ++k) sums[k] *= power *= factor;
  for (std::size_t pass = 1; pass < sums.size(); ++pass) {
    for (std::size_t k = sums.size() - 1; k >= pass; --k) sums[k] += offset * sums[k - 1];
  }
}

struct Moments final : Analysis {
  static constexpr std::string_view name = "moments";
  static constexpr std::string_view summary = "mean, standard deviation, skewness and kurtosis (3 for a normal law)";
  struct Params {
    void describe(Fields& /*fields*/) {}
  };

  Moments(const Params& /*params*/, const Channel& /*channel*/) {}
  std::unique_ptr<Accumulator> start() const override { return std::make_unique<PowerSums>(); }
  Cost cost() const override { return {0.15}; }

  void align(std::span<Sums> parts) const override {
    const double shift = parts[0].grid[0] + parts[0].grid[1] * parts[0].values[1] / parts[0].values[0];
    double unit = 0;
    for (const Sums& part : parts) unit = std::max({unit, part.grid[1], std::abs(part.grid[0] - shift)});
    for (Sums& part : parts) {
      if (unit > 0) transform(part.values, part.grid[1] / unit, (part.grid[0] - shift) / unit);
      part.grid = {shift, unit};
    }
  }

  Record estimate(const Sums& sums) const override {
    const double count = sums.values[0];
    const double mean = sums.values[1] / count;
    std::vector<double> central = sums.values;
    transform(central, 1, -mean);
    const double variance = std::max(central[2] / count, 0.0);
    Record record;
    record.scalar("mean", "mean", sums.grid[0] + sums.grid[1] * mean);
    record.scalar("std", "standard deviation", sums.grid[1] * std::sqrt(variance));
    record.scalar("skewness", "skewness", central[3] / count / std::pow(variance, 1.5));
    record.scalar("kurtosis", "kurtosis (3 for a normal law)", central[4] / count / (variance * variance));
    record.scalar("count", "samples", count).detail();
    return record;
  }
};

}  // namespace

void add_moments(Catalogue& catalogue) { catalogue.add_analysis<Moments>(); }

}  // namespace longtau

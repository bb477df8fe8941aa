// The persistent Langevin model behind a series. Each replica is reconstructed alone, and its sums are its estimates.
#include "methods/reconstruct/reconstruct.hpp"

#include <bit>
#include <cmath>
#include <type_traits>

#include "longtau/catalogue.hpp"
#include "longtau/error.hpp"
#include "methods/reconstruct/findings.hpp"
#include "methods/reconstruct/pool.hpp"

namespace longtau {
namespace {

using reconstruction::Coefficients;
using reconstruction::Estimate;
using reconstruction::Reconstruction;

/// Copies a reconstruction to a list of numbers, or back, by one list of its members.
class Packer {
 public:
  Packer() = default;
  explicit Packer(const Sums& sums) : numbers(sums.values), unpacking_(true) {}

  void operator()(Reconstruction& r) {
    each(r.bins, r.standard, r.table, r.order, r.p, r.q, r.fit.pvalue, r.fit.worst, r.symmetry_pvalue,
         r.persistence_pvalue, r.well.centre, r.well.push, r.well.bottom, r.well.shift, r.well.extrapolated,
         r.walls.low, r.walls.high, r.extremes.from, r.extremes.to, r.steps, r.ties);
  }

  std::vector<double> numbers;

 private:
  template <class... Items>
  void each(Items&... items) {
    (copy(items), ...);
  }
  void copy(Estimate& estimate) { each(estimate.value, estimate.error); }
  void copy(Coefficients& entry) { each(entry.y, entry.drift, entry.diffusion); }
  template <class Item>
  void copy(std::vector<Item>& items) {
    std::size_t size = items.size();
    copy(size);
    items.resize(size);
    for (Item& item : items) copy(item);
  }
  template <class Number>
  requires std::is_scalar_v<Number>
  void copy(Number& number) {
    if (unpacking_) {
      number = static_cast<Number>(numbers.at(read_++));
    } else {
      numbers.push_back(static_cast<double>(number));
    }
  }

  bool unpacking_ = false;
  std::size_t read_ = 0;
};

/// Adds white noise of `share` times the RMS step, from a stream that the series itself names.
void add_noise(std::span<double> series, double share) {
  double squares = 0;
  double steps = 0;
  for (std::size_t i = 1; i < series.size(); ++i) {
    const double change = series[i] - series[i - 1];
    if (std::isnan(change)) continue;
    squares += change * change;
    steps += 1;
  }
  std::vector<double> noise(series.size());
  Rng(std::bit_cast<std::uint64_t>(squares)).normals(noise);
  const double size = share * std::sqrt(squares / steps);
  for (std::size_t i = 0; i < series.size(); ++i) series[i] += size * noise[i];
}

class Reconstruct final : public WholeSeries {
 public:
  static constexpr std::string_view name = "reconstruct";
  static constexpr std::string_view summary =
      "drift, diffusion and persistence of the persistent Langevin model, with tests of fit and of symmetry";

  struct Params {
    std::optional<std::int64_t> order;
    std::int64_t bins = 30;
    double level = reconstruction::default_level;
    std::int64_t thin = 1;
    double noise = 0;

    void describe(Fields& fields) {
      fields.add("order", order, "signs that are remembered; by default chosen from the series, up to 12")
          .within(closed(1, reconstruction::max_order));
      fields.add("bins", bins, "bins of equal count over the central 96% of y, at which the curves are given")
          .within(closed(2, 1000));
      fields.add("level", level, "a p-value of the fit below this withholds the curves; 0 keeps them always")
          .within(closed(0, 1))
          .summary_only();
      fields.add("thin", thin, "keep one sample in this many, to see what slower sampling would do")
          .within(closed(1, 1e9));
      fields.add("noise", noise, "add white noise of this share of the RMS step, to see what it would do")
          .within(closed(0, 100));
    }
  };

  Reconstruct(const Params& params, const Channel& source) : WholeSeries(source), params_(params) {}

  Cost cost() const override {
    return {150, (params_.noise > 0 || params_.thin > 1 ? 4 : 3) * WholeSeries::cost().bytes};
  }

  Sums analyse(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    std::vector<double> degraded;
    if (params_.thin > 1 || params_.noise > 0) {
      for (std::size_t i = 0; i < samples.size(); i += params_.thin) degraded.push_back(samples[i]);
      if (params_.noise > 0) add_noise(degraded, params_.noise);
      samples = degraded;
    }
    Reconstruction result = reconstruction::reconstruct(
        samples, {.dt = dt(), .bins = static_cast<std::size_t>(params_.bins), .order = params_.order});
    Packer packer;
    packer(result);
    return {{}, std::move(packer.numbers)};
  }

  Record estimate(const Sums& sums) const override { return summarise({sums}); }

  Record summarise(std::vector<Sums> parts) const override {
    std::vector<Reconstruction> replicas;
    for (const Sums& part : parts) {
      if (!part.empty()) Packer{part}(replicas.emplace_back());
    }
    Record record = reconstruction::findings(reconstruction::pool(replicas), params_.level, channel().truth);
    record.scalar("dt", "time between samples", dt()).detail();
    reconstruction::add_scores(record, replicas, channel().truth);
    return record;
  }

 private:
  double dt() const { return channel().dt * static_cast<double>(params_.thin); }

  Params params_;
};

}  // namespace

void add_reconstruct(Catalogue& catalogue) { catalogue.add_analysis<Reconstruct>(); }

}  // namespace longtau

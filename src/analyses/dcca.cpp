// Detrended cross-correlation analysis (Podobnik and Stanley, 2008) and its coefficient (Zebende, 2011), on the windows
// of DFA. Detrending is linear, so the products of residuals follow from three sums of squares:
// 2 <x, y> = |x + y|^2 - |x|^2 - |y|^2.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analyses/blocked.hpp"
#include "analyses/fluctuation.hpp"
#include "core/text.hpp"
#include "methods/stretches.hpp"

namespace longtau {
namespace {

/// What is summed for each scale.
enum Slot { xx, yy, xy, windows, slots };

/// The windows, and the step from their sums to the result. Dcca feeds it, since it needs both series whole.
class CrossFluctuation final : public FluctuationAnalysis {
 public:
  using FluctuationAnalysis::FluctuationAnalysis;
  std::unique_ptr<Accumulator> start() const override { return nullptr; }

  Record estimate(const Sums& sums) const override {
    std::vector<double> covariance, fluctuation, rho, counts;
    double fitted = 0, positive = 0, rho_sum = 0;
    for (std::size_t i = 0; i < scales().size(); ++i) {
      const double* s = &sums.values[i * slots];
      counts.push_back(s[windows]);
      covariance.push_back(s[xy] / (s[windows] * scales()[i]));
      fluctuation.push_back(std::sqrt(std::abs(covariance.back())));
      rho.push_back(std::clamp(s[xy] / std::sqrt(s[xx]) / std::sqrt(s[yy]), -1.0, 1.0));
      if (!in_range(scales()[i], fitted_range()) || !std::isfinite(rho.back())) continue;
      ++fitted;
      positive += s[xy] > 0 ? 1 : 0;
      rho_sum += rho.back();
    }
    PowerLaw law = fit(fluctuation, sums);

    Record record = begin_record(sums);
    if (positive > 0 && positive < fitted) {
      law.line = {};
      record.notes.emplace_back("The covariance changes sign in the fitted range, so it has no exponent.");
    }
    record.scalar("rho_mean", "mean of rho(n) over the fitted range", rho_sum / fitted);
    record.curve("rho", "cross-correlation coefficient rho(n)", {"n"}, std::move(rho));
    record.curve("F", "root of the covariance's size, F(n)", {"n"}, std::move(fluctuation)).log();
    law.report(record, "hurst", "DCCA exponent", "F");
    record.curve("covariance", "detrended covariance", {"n"}, std::move(covariance)).role = Quantity::Role::detail;
    record.curve("count", "windows", {"n"}, std::move(counts)).detail();
    return record;
  }
};

class Dcca final : public BlockedSeries {
 public:
  static constexpr std::string_view name = "dcca";
  static constexpr std::string_view summary =
      "detrended cross-correlation of two series: its covariance, rho(n) and exponent";
  static constexpr Reads reads = Reads::noise;

  struct Params : FluctuationParams {
    std::string with;
    void describe(Fields& fields) {
      FluctuationParams::describe(fields);
      fields.add("with", with, "the other channel; by default the same one of the data's column_2");
    }
  };

  Dcca(const Params& params, const Channel& source)
      : BlockedSeries(source),
        windows_(params, source),
        partner_(params.with.empty() ? source.name + "_2" : lowercase(params.with)) {}

  std::string partner() const override { return partner_; }

  Sums analyse(std::span<const double> x, std::span<const double> y) const override {
    if (x.size() != y.size())
      throw Failure(fmt::format("its channels differ in length: {} and {}", x.size(), y.size()));
    // With both in units of their range, neither drowns in the rounding of the other.
    const Spread x_spread = spread_of(x, blocks, "the first series");
    const Spread y_spread = spread_of(y, blocks, "the second series");
    const std::size_t scales = windows_.scales().size();
    const std::size_t width = scales * slots + 2;
    std::vector<double> sums(blocks * width);

    // The xy slot first takes the squares of x + y. A sample that either series lacks is a gap in all three.
    for (const Slot slot : {xx, yy, xy}) {
      const auto sample = [&](std::size_t i) {
        return (slot != yy ? 1 : 0) * x_spread(x[i]) + (slot != xx ? 1 : 0) * y_spread(y[i]);
      };
      add_squares(x.size(), sample, slot, sums);
    }
    for (std::size_t block = 0; block < blocks; ++block) {
      for (double* s = &sums[block * width]; s < &sums[block * width + scales * slots]; s += slots) {
        s[xy] = s[xx] > 0 && s[yy] > 0 ? (s[xy] - s[xx] - s[yy]) / 2 * x_spread.range * y_spread.range : 0;
        s[xx] *= x_spread.range * x_spread.range;
        s[yy] *= y_spread.range * y_spread.range;
      }
    }
    return {{}, std::move(sums)};
  }

  Record estimate_total(std::span<const double> total) const override {
    return windows_.estimate({{}, {total.begin(), total.end()}});
  }

 private:
  template <class Sample>
  void add_squares(std::size_t length, Sample sample, Slot slot, std::span<double> sums) const {
    std::span<double> own;
    Detrender detrender(windows_.plan(), Detrender::Detail::totals, [&](const WindowBatch& batch) {
      own[batch.scale * slots + slot] += batch.squares;
      if (slot != xy) own.back() += static_cast<double>(batch.flat);
      if (slot == xy) own[batch.scale * slots + windows] += static_cast<double>(batch.count);
    });
    std::array<double, Model::block> piece{};
    for (std::size_t block = 0, i = 0; block < blocks; ++block) {
      own = sums.subspan(block * sums.size() / blocks, sums.size() / blocks);
      for (const std::size_t end = length * (block + 1) / blocks; i < end;) {
        std::size_t known = 0, missing = 0;
        for (; known < piece.size() && i < end && !std::isnan(piece[known] = sample(i)); ++i) ++known;
        for (; i < end && std::isnan(sample(i)); ++i) ++missing;
        detrender.push(std::span(piece).first(known));
        const std::uint64_t lost = missing > 0 ? detrender.gap(missing) : 0;
        if (slot == xy) own.end()[-2] += static_cast<double>(lost);
      }
      detrender.flush();
    }
  }

  CrossFluctuation windows_;
  std::string partner_;
};

}  // namespace

void add_dcca(Catalogue& catalogue) { catalogue.add_analysis<Dcca>(); }

}  // namespace longtau

// The times that a series spends above a threshold, and below it. Their density falls as T^(-3/2) for a Markov
// diffusion and as T^(H-2) for fractional Brownian motion.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "analyses/blocked.hpp"
#include "longtau/catalogue.hpp"
#include "longtau/error.hpp"
#include "methods/stretches.hpp"
#include "numerics/distributions.hpp"
#include "numerics/power_law.hpp"
#include "numerics/regression.hpp"

namespace longtau {
namespace {

double median_of(std::span<const double> series) {
  // Of an evenly spaced selection in a long series. The stride is odd, and so prime to the commonest periods.
  const std::size_t stride = (series.size() >> 22) * 2 + 1;
  std::vector<double> known;
  for (std::size_t i = 0; i < series.size(); i += stride) {
    if (!std::isnan(series[i])) known.push_back(series[i]);
  }
  if (known.empty()) throw Failure("too many values are missing to find the median; give a threshold");
  const auto middle = known.begin() + (std::ssize(known) - 1) / 2;
  std::ranges::nth_element(known, middle);
  return *middle;
}

struct BinnedFit {
  double slope = not_a_number;
  double pvalue = not_a_number;
};

/// The likeliest power law between the first and the last of `edges`, given the counts between them. Unlike a line
/// through the logarithms, it is not biased by thin or empty bins.
BinnedFit fit_counts(std::span<const double> edges, std::span<const double> counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  if (total < 20 || std::ranges::count_if(counts, [](double count) { return count > 0; }) < 3) return {};
  std::vector<CountedBin> bins;
  for (std::size_t i = 0; i < counts.size(); ++i) bins.push_back({{edges[i], edges[i + 1]}, counts[i]});
  const double slope = likeliest_exponent(bins, false);
  return {slope, chi_squared_tail(power_law_deviance(bins, slope, false), static_cast<double>(bins.size() - 2))};
}

class Bursts final : public BlockedSeries {
 public:
  static constexpr std::string_view name = "bursts";
  static constexpr std::string_view summary = "density of the times spent above and below a threshold";

  struct Params {
    std::optional<double> threshold;
    std::optional<Interval> fit;
    void describe(Fields& fields) {
      fields.add("threshold", threshold, "the level; by default each replica's median. A value equal to it is below");
      fields.add("fit", fit, "durations to fit, in samples; by default from 5 to a tenth of the length, at most 1000")
          .within(above(0))
          .summary_only();
    }
  };

  Bursts(const Params& params, const Channel& source) : BlockedSeries(source), params_(params) {
    // Five bins a decade, with edges between the integers. The last bin is open, as the length may be a guess.
    for (int i = 0; edges_.size() < 3 || edges_.back() < static_cast<double>(source.length); ++i) {
      const double edge = std::ceil(std::pow(10.0, i / 5.0) - 1e-9) - 0.5;
      if (edges_.empty() || edge > edges_.back()) edges_.push_back(edge);
    }
  }

  Sums analyse(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    spread_of(samples, blocks);
    const double threshold = params_.threshold ? *params_.threshold : median_of(samples);
    const std::size_t width = extras + 2 * bins();
    std::vector<double> sums(blocks * width);
    for (std::size_t block = 0; block < blocks; ++block) {
      sums[block * width + weight] = 1;
      sums[block * width + level] = threshold;
    }
    for (std::size_t start = 0, end = 1; start < samples.size(); start = end++) {
      if (std::isnan(samples[start])) continue;
      const bool high = samples[start] > threshold;
      while (end < samples.size() && (high ? samples[end] > threshold : samples[end] <= threshold)) ++end;
      double* const block = &sums[block_of(start, samples.size()) * width];
      if (start == 0 || end == samples.size()) {
        ++block[at_ends];
      } else if (std::isnan(samples[start - 1]) || std::isnan(samples[end])) {
        ++block[at_gaps];
      } else {
        std::size_t bin = 0;
        while (bin + 1 < bins() && edges_[bin + 1] < static_cast<double>(end - start)) ++bin;
        ++block[extras + (high ? 0 : bins()) + bin];
      }
    }
    return {{}, std::move(sums)};
  }

  Record estimate_total(std::span<const double> total) const override {
    const auto high = total.subspan(extras, bins());
    const auto low = total.last(bins());
    std::vector<double> both(bins());
    std::ranges::transform(high, low, both.begin(), std::plus());
    const double count = std::accumulate(both.begin(), both.end(), 0.0);
    const double threshold = total[level] / total[weight];
    if (count < 2)
      throw Failure(fmt::format("the series crosses the threshold {:.6g} too seldom to give whole bursts", threshold));

    std::vector<double> durations(bins());
    for (std::size_t i = 0; i < bins(); ++i) durations[i] = std::sqrt((edges_[i] + 0.5) * (edges_[i + 1] - 0.5));
    const Interval range =
        params_.fit.value_or(Interval{5, std::min(1000.0, static_cast<double>(channel().length) / 10)});
    const auto is_fitted = [&](double duration) { return in_range(duration, range); };
    const std::size_t fitted = std::ranges::count_if(durations, is_fitted);
    const std::size_t first = fitted > 0 ? std::ranges::find_if(durations, is_fitted) - durations.begin() : 0;
    const auto fit = [&](std::span<const double> counts) {
      return fit_counts(std::span(edges_).subspan(first, fitted + 1), counts.subspan(first, fitted));
    };
    const BinnedFit pooled = fit(both);
    const bool found = !std::isnan(pooled.slope);

    Record record;
    if (!found) {
      const std::string cause =
          fmt::format("durations from {:g} to {:g} hold too few bursts for a slope, which needs 20 in 3 bins",
                      range.from, range.to);
      if (params_.fit) throw Failure("the " + cause);
      record.notes.push_back("The " + cause + ".");
    } else if (pooled.pvalue < 1e-3) {
      record.notes.emplace_back(
          "The durations depart from a power law in the fitted range, so the slope is only an average.");
    }
    record.scalar("slope", "exponent of all durations", pooled.slope);
    record.scalar("slope_above", "exponent of the durations above", fit(high).slope);
    record.scalar("slope_below", "exponent of the durations below", fit(low).slope);
    record.abscissa("T", "duration (samples)", std::move(durations)).log();
    record.curve("above", "density of durations above", {"T"}, density(high)).log();
    record.curve("below", "density of durations below", {"T"}, density(low)).log().drawn_with("above");
    record.scalar("fit_from", "start of the fitted range", found ? edges_[first] + 0.5 : not_a_number).detail();
    record.scalar("fit_to", "end of the fitted range", found ? edges_[first + fitted] - 0.5 : not_a_number).detail();
    record.scalar("fit_pvalue", "p-value of the power law", pooled.pvalue).detail();
    record.scalar("threshold", "threshold", threshold).detail();
    record.scalar("count", "whole bursts", count).detail();
    record.scalar("cut", "bursts left out at an end or a gap", total[at_ends] + total[at_gaps]).detail();
    if (total[at_gaps] > 0) {
      record.notes.push_back(
          fmt::format("{} burst(s) that touch a gap were left out, which thins out the long ones.", total[at_gaps]));
    }
    return record;
  }

 private:
  /// What each block holds before its counts above and below.
  enum Slot { weight, level, at_ends, at_gaps, extras };

  std::size_t bins() const { return edges_.size() - 1; }

  std::vector<double> density(std::span<const double> counts) const {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    std::vector<double> values(bins());
    for (std::size_t i = 0; i < bins(); ++i) values[i] = counts[i] / total / (edges_[i + 1] - edges_[i]);
    return values;
  }

  Params params_;
  std::vector<double> edges_;
};

}  // namespace

void add_bursts(Catalogue& catalogue) { catalogue.add_analysis<Bursts>(); }

}  // namespace longtau

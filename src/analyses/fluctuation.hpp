/// What the analyses of the DFA family share: their windows, their scales and their fitted range.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "longtau/catalogue.hpp"
#include "numerics/detrending.hpp"
#include "numerics/regression.hpp"

namespace longtau {

struct FluctuationParams {
  std::int64_t order = 1;
  Numbers scales;
  std::string windows = "both";
  std::optional<Interval> fit;

  void describe(Fields& fields);
};

class FluctuationAnalysis : public Analysis {
 public:
  static constexpr Reads reads = Reads::noise;

  FluctuationAnalysis(const FluctuationParams& params, const Channel& channel);
  Cost cost() const override;

  const std::vector<double>& scales() const { return scales_; }
  const WindowPlan& plan() const;

 protected:
  /// Sums end with these two counts of windows, over all scales.
  struct LeftOut {
    double at_gaps;
    double flat;
  };
  static LeftOut left_out(const Sums& sums) { return {sums.values.end()[-2], sums.values.back()}; }

  /// A record with the abscissa `n`, and what was done about the ends, gaps and flat windows.
  Record begin_record(const Sums& sums) const;
  /// Throws Failure unless at least two scales in the fitted range have a fluctuation.
  PowerLaw fit(std::span<const double> fluctuations, const Sums& sums) const;
  /// Scales with at least ten windows; the longer ones are noisy.
  Interval reliable_scales() const;
  Interval fitted_range() const { return fit_; }

 private:
  std::size_t order_;
  std::uint64_t length_;
  bool both_ends_;
  std::vector<double> scales_;
  Interval fit_;
  mutable std::once_flag planned_;
  mutable std::optional<WindowPlan> plan_;
};

/// Runs the windows of one replica. A subclass adds each batch to its scale's values.
class FluctuationAccumulator : public Accumulator {
 public:
  FluctuationAccumulator(const FluctuationAnalysis& analysis, Detrender::Detail detail, std::size_t values_per_scale);

  void push(std::span<const double> samples) override { detrender_.push(samples); }
  void gap(std::uint64_t missing) override { values_.end()[-2] += skip(missing); }
  Sums take() override;
  void archive(Archive& archive) override { archive(detrender_, values_); }

 protected:
  virtual void add(const WindowBatch& batch) = 0;
  double* values_of(std::size_t scale) { return &values_[scale * values_per_scale_]; }
  /// For windows that are skipped; those in a batch are counted already.
  void count_flat(double windows) { values_.back() += windows; }
  /// Passes over samples, and returns the number of windows that are lost with them.
  double skip(std::uint64_t samples) { return static_cast<double>(detrender_.gap(samples)); }
  void flush() { detrender_.flush(); }

 private:
  Detrender detrender_;
  std::size_t values_per_scale_;
  std::vector<double> values_;
};

}  // namespace longtau

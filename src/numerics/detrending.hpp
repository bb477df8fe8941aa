/// The residuals of detrended fluctuation analysis, for all scales in one pass and in constant memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "longtau/archive.hpp"
#include "simd/tiles.hpp"

namespace longtau {

/// Which windows there are, and the polynomials that are fitted in them.
struct WindowPlan {
  /// The consecutive windows of one scale, laid from one end of the series.
  struct Run {
    std::size_t scale;
    std::uint64_t n;
    std::uint64_t start;
    simd::Projection from_sums;  ///< for repeated running sums
  };

  /// Windows are laid from both ends if `length` is given. Each scale is at least order + 2.
  WindowPlan(std::size_t polynomial_order, std::span<const double> sizes, std::optional<std::uint64_t> length);

  std::size_t order;
  std::vector<Run> runs;
  std::vector<simd::Runs> groups;  ///< the same runs, side by side
};

/// Some finished windows of one scale.
struct WindowBatch {
  std::size_t scale;
  std::size_t count;
  double squares;    ///< the sum of the residuals
  std::size_t flat;  ///< windows whose residuals are only rounding, and are taken as 0
  /// Each window's sum of squared residuals of the profile, if asked for.
  std::span<const double> residuals;
  /// Positive where the samples themselves trend upwards within the window, if asked for.
  std::span<const double> trends;
};

/// Windows take their moments from running sums. Where that leaves too few digits, they are fitted again directly.
class Detrender {
 public:
  using Sink = std::function<void(const WindowBatch&)>;
  /// How much of a WindowBatch is wanted; each includes those before it.
  enum class Detail { totals, residuals, trends };

  Detrender(const WindowPlan& plan, Detail detail, Sink sink);

  void push(std::span<const double> samples);
  /// Leaves out the windows that touch the next `missing` samples, and returns how many they are.
  std::uint64_t gap(std::uint64_t missing);
  /// Reports every window that has ended.
  void flush();
  void archive(Archive& a) { a(buffer_, kept_, frame_, open_); }

 private:
  /// Lets a run's next window begin `start` samples from here. Idle lanes after the last run repeat it.
  void begin(std::size_t run, double start);
  void report(std::size_t run, const simd::ClosedWindows& closed) const;

  const WindowPlan* plan_;
  Detail detail_;
  Sink sink_;
  std::vector<double> buffer_;  ///< `kept_` samples that have been through the runs, then those that are waiting
  std::size_t kept_ = 0;
  simd::Frame frame_;
  std::vector<simd::OpenWindows> open_;  ///< for each of the plan's groups
};

}  // namespace longtau

/// The residuals of detrended fluctuation analysis, for all scales in one pass and in constant memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "longtau/archive.hpp"
#include "simd/windows.hpp"

namespace longtau {

/// Which windows there are, and the polynomials that are fitted in them.
struct WindowPlan {
  struct Scale {
    std::uint64_t n;
    /// Where the windows that are laid from the far end begin; 0 if there are none, or if they are the same windows.
    std::uint64_t backward_start;
    simd::Projection from_sums;    ///< for repeated running sums
    simd::Projection from_powers;  ///< for powers of time about the window's middle
  };

  /// Windows are laid from both ends if `length` is given. Each scale is at least order + 2.
  WindowPlan(std::size_t polynomial_order, std::span<const double> sizes, std::optional<std::uint64_t> length);

  std::size_t order;
  std::vector<Scale> scales;
};

/// Some finished windows of one scale.
struct WindowBatch {
  std::size_t scale;
  /// Sums of squared residuals of the profile; 0 for a flat window, whose residuals are only rounding.
  std::span<const double> residuals;
  /// Positive where the samples themselves trend upwards within the window.
  std::span<const double> trends;
};

/// Short windows are fitted directly, several at a time. Long ones take their moments from running sums over a tile of
/// samples, so a scale costs nothing but where one of its windows or a tile ends.
class Detrender {
 public:
  using Sink = std::function<void(const WindowBatch&)>;

  Detrender(const WindowPlan& plan, Sink sink);

  void push(std::span<const double> samples);
  /// Leaves out the windows that touch the next `missing` samples, and returns how many they are.
  std::uint64_t gap(std::uint64_t missing);
  /// Reports every window that has ended.
  void flush();
  void archive(Archive& a) { a(buffer_, kept_, position_, slope_, level_, series_); }

 private:
  /// One run of windows of one scale, and the moments of its open window over the tiles so far.
  struct Series {
    std::size_t scale;
    std::uint64_t start;  ///< of the next window to be reported
    std::array<double, simd::max_detrending_order + 1> moments{};
    double squares = 0;
    double before = 0;  ///< the profile just before the window
    double peak = 0;    ///< the largest that `squares` has been, which sets the rounding error
  };
  struct Tile;

  void process(bool everything);
  template <std::size_t Order>
  void process_as(bool everything);
  std::size_t short_windows(Series& series, bool everything, double* residuals, double* trends) const;
  template <std::size_t Order>
  std::size_t long_windows(Series& series, const Tile& tile, double* residuals, double* trends) const;
  const double* sample_at(std::uint64_t index) const { return buffer_.data() + (kept_ + index - position_); }

  const WindowPlan* plan_;
  Sink sink_;
  std::vector<double> buffer_;  ///< `kept_` samples from before the tile, then the tile so far
  std::size_t kept_ = 0;
  std::uint64_t position_ = 0;  ///< of the tile's first sample
  double slope_ = 0;            ///< taken out of the last tile's profile
  double level_ = 0;            ///< where that profile ended
  std::vector<Series> series_;
};

}  // namespace longtau

#include "simd/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/tiles.cpp"
#include <hwy/foreach_target.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

/// The slope stays the mean of all tiles since one last strayed from it by half the size of a step between samples.
/// So it settles in a noise, as long windows need, and follows a walk, as short ones need.
HWY_INLINE void move_frame(std::span<const double> x, Frame& frame, double& offset, double& tilt) {
  V sum = all(0);
  V roughness = all(0);
  for_each_vector(x.size() - 1, [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    const V next = load_some(&x[i + 1], n, x[0]);
    sum = sum + (next - all(x[0]));
    roughness = roughness + hn::Abs(next - load_some(&x[i], n, x[0]));
  });
  const auto size = static_cast<double>(x.size());
  const double excess = total(sum);
  const double strayed = excess + size * (x[0] - frame.slope);
  const bool settled = frame.samples > 0 && 2 * std::abs(strayed) <= total(roughness);
  const double samples = size + (settled ? frame.samples : 0);
  const double slope = settled ? frame.slope + strayed / samples : x[0] + excess / size;
  tilt = slope - frame.slope;
  offset = frame.level + tilt;
  frame = {slope, samples, excess + size * (x[0] - slope)};
}

/// Turns the sums of t^k y into those of (t - origin)^k y.
template <std::size_t Size>
HWY_INLINE void move_origin(V (&moments)[Size], V origin) {
  for (std::size_t pass = 1; pass < Size; ++pass) {
    for (std::size_t k = Size - 1; k >= pass; --k) moments[k] = hn::NegMulAdd(origin, moments[k - 1], moments[k]);
  }
}

/// The sums of t^k over t = -m to -1, by Faulhaber's formulas.
HWY_INLINE void sums_of_powers(V m, V (&sums)[max_detrending_order + 2]) {
  const V s1 = m * fma(m, all(-0.5), all(-0.5));
  const V s2 = s1 * fma(m, all(-2.0 / 3), all(-1.0 / 3));
  const V s3 = s1 * s1;
  sums[0] = m;
  sums[1] = s1;
  sums[2] = s2;
  sums[3] = hn::Neg(s3);
  sums[4] = s2 * fma(s1, all(-1.2), all(-0.2));
  sums[5] = s3 * fma(s1, all(4.0 / 3), all(1.0 / 3));
  sums[6] = s2 * fma(s3, all(12.0 / 7), fma(s1, all(6.0 / 7), all(1.0 / 7)));
}

template <std::size_t Order, bool Trends>
struct Kernels {
  /// The rows of the table are the moments, the squares and the profile. Each plane interleaves two rows of a vector of
  /// tiles, so that one load fetches both for a tile.
  static constexpr std::size_t square = Order + 1;
  static constexpr std::size_t profile = Order + 2;
  static constexpr std::size_t rows = (Order + (Trends ? 4 : 3)) / 2 * 2;
  static constexpr std::size_t step = 2 * width;
  static constexpr std::size_t plane = (Tiles::size + 1) * step;

  static std::size_t start_of(std::size_t tile) { return tile / width * (rows / 2) * plane + tile % width * 2; }

  static HWY_NOINLINE void run(std::span<const double> x, Frame* frame, Tiles* tiles) {
    double slopes[max_width] = {};
    for (std::size_t tile = 0; tile * Tiles::size < x.size(); ++tile) {
      const std::span<const double> rest = x.subspan(tile * Tiles::size);
      move_frame(rest.first(std::min(rest.size(), Tiles::size)), *frame, tiles->offset[tile], tiles->tilt[tile]);
      slopes[tile] = frame->slope;
    }
    double padded[Tiles::max_samples];
    const double* samples = x.data();
    if (x.size() < Tiles::max_samples) {
      std::fill(std::copy(x.begin(), x.end(), padded), std::end(padded), 0);
      samples = padded;
    }
    for (std::size_t tile = 0; tile * Tiles::size < x.size(); tile += width) {
      add_up(samples + tile * Tiles::size, std::min(x.size(), Tiles::size), load(slopes + tile),
             &tiles->table[start_of(tile)]);
    }
  }

  /// One tile to a lane.
  static HWY_INLINE void add_up(const double* samples, std::size_t count, V slope, double* HWY_RESTRICT table) {
    V sums[Order + 4];
    for (V& sum : sums) sum = all(0);
    V t = all(0);
    const auto add = [&](V sample) LONGTAU_LAMBDA {
      V term = sums[profile] = sums[profile] + (sample - slope);
      sums[square] = fma(term, term, sums[square]);
      sums[0] = sums[0] + term;
      for (std::size_t k = 1; k <= Order; ++k, term = term * t) sums[k] = fma(term, t, sums[k]);
      t = t + all(1);
      for (std::size_t row = 0; row < rows; row += 2)
        hn::StoreInterleaved2(sums[row], sums[row + 1], d, table + row / 2 * plane);
      table += step;
    };
    for (std::size_t i = 0; i < count; i += 2) {
      V a;
      V b;
      load_columns([&](std::size_t lane) { return samples + lane * Tiles::size + i; }, a, b);
      add(a);
      add(b);
    }
  }

  /// One run to a lane, from run `first` on.
  class Lanes {
   public:
    HWY_INLINE Lanes(const Runs& runs, const OpenWindows& open, std::size_t first)
        : runs_(runs),
          first_(first),
          n_(own(runs.n)),
          middle_(fma(n_, all(0.5), all(-0.5))),
          end_(own(open.end)),
          whole_(own(open.whole) > all(0)),
          squares_(own(open.squares)),
          before_(own(open.before)),
          peak_(own(open.peak)) {
      for (std::size_t k = 0; k <= Order; ++k) moments_[k] = own(open.moments[k]);
      hn::StoreU(bits(fma(n_, all(step), all(0x1p52))), du, strides_);
    }

    HWY_INLINE void cross(const double* table, std::size_t samples, V offset, V tilt, ClosedWindows& closed) {
      const double* last = table + (samples - 1) * step;
      const auto at_end = [&](std::size_t row) LONGTAU_LAMBDA { return all(last[row / 2 * plane + row % 2]); };
      const V size = all(static_cast<double>(samples));
      change_frame(offset, tilt);
      peak_ = hn::Max(peak_, hn::Abs(squares_));
      if (const Mask closing = end_ <= size; any(closing)) {
        const V magnitude = peak_ + at_end(square) + all(std::numeric_limits<double>::min());
        V least = all(HUGE_VAL);
        // Whole numbers follow `end_` through the table, so that no load waits for a vector.
        std::uint64_t places[width];
        hn::StoreU(bits(fma(end_, all(step), all(0x1p52 - step))), du, places);
        for (Mask active = closing; any(active); active = end_ <= size) {
          const Mask counted = hn::And(active, whole_);
          least = hn::IfThenElse(counted, hn::Min(least, close(table, places, active, counted, closed)), least);
          whole_ = hn::Or(whole_, active);
        }
        doubt_ = hn::IfThenElse(least > magnitude * own(runs_.tolerance), doubt_, magnitude);
        peak_ = hn::IfThenElse(closing, at_end(square), peak_);
      }
      for (std::size_t k = 0; k <= Order; ++k) moments_[k] = moments_[k] - at_end(k);
      move_origin(moments_, size);
      squares_ = squares_ - at_end(square);
      peak_ = hn::Max(peak_, hn::Abs(squares_));
      end_ = end_ - size;
    }

    HWY_INLINE void save(OpenWindows& open, ClosedWindows& closed) const {
      store(end_, &open.end[first_]);
      store(hn::IfThenElseZero(whole_, all(1)), &open.whole[first_]);
      for (std::size_t k = 0; k <= Order; ++k) store(moments_[k], &open.moments[k][first_]);
      store(squares_, &open.squares[first_]);
      store(before_, &open.before[first_]);
      store(peak_, &open.peak[first_]);
      store(count_, &closed.count[first_]);
      store(sum_, &closed.squares[first_]);
      store(doubt_, &closed.doubt[first_]);
      std::fill_n(&closed.rounds[first_], width, rounds_);
    }

   private:
    HWY_INLINE V own(const PerRun& values) const { return load(&values[first_]); }

    /// Takes a + b t off the profile of the open windows' samples, which lie at t = -m to -1.
    HWY_INLINE void change_frame(V a, V b) {
      V t[max_detrending_order + 2];
      sums_of_powers(n_ - end_, t);
      const V old[2] = {moments_[0], moments_[1]};
      for (std::size_t k = 0; k <= Order; ++k) moments_[k] = moments_[k] + fma(a, t[k], b * t[k + 1]);
      squares_ = squares_ - fma(a, old[0] + moments_[0], b * (old[1] + moments_[1]));
      if constexpr (Trends) before_ = before_ - hn::NegMulAdd(b, t[0] + all(1), a);
    }

    /// Closes the windows of the `active` lanes, and returns their residuals. The others read what they then ignore.
    HWY_INLINE V close(const double* table, std::uint64_t (&places)[width], Mask active, Mask counted,
                       ClosedWindows& closed) {
      V sums[Order + 4];
      for (std::size_t row = 0; row < rows; row += 2) {
        load_columns([&](std::size_t lane) { return table + row / 2 * plane + places[lane] % (Tiles::size * step); },
                     sums[row], sums[row + 1]);
      }
      for (std::size_t i = 0; i < width; ++i) places[i] += strides_[i];
      V moments[Order + 1];
      for (std::size_t k = 0; k <= Order; ++k) moments[k] = sums[k] - moments_[k];
      move_origin(moments, end_ - (n_ - middle_));
      V residual = sums[square] - squares_;
      for (std::size_t k = 0; k <= Order; ++k) {
        V coefficient = own(runs_.projection[k][k]) * moments[k];
        for (std::size_t j = k % 2; j < k; j += 2)
          coefficient = fma(own(runs_.projection[k][j]), moments[j], coefficient);
        residual = hn::NegMulAdd(coefficient, coefficient, residual);
      }
      if constexpr (Trends) {
        const V trend = fma(middle_, sums[profile] + before_, sums[profile] - moments[0]);
        const Mask level = trend * trend < all(1e-18) * n_ * residual;  // as whole numbers can be, but for rounding
        store(hn::IfThenZeroElse(level, trend), &closed.trends[rounds_][first_]);
        before_ = hn::IfThenElse(active, sums[profile], before_);
      }
      residual = hn::IfThenElseZero(counted, residual);
      store(residual, &closed.residuals[rounds_++][first_]);
      sum_ = sum_ + residual;
      count_ = hn::IfThenElse(counted, count_ + all(1), count_);
      for (std::size_t k = 0; k <= Order; ++k) moments_[k] = hn::IfThenElse(active, sums[k], moments_[k]);
      squares_ = hn::IfThenElse(active, sums[square], squares_);
      end_ = hn::IfThenElse(active, end_ + n_, end_);
      return residual;
    }

    const Runs& runs_;
    std::size_t first_;
    std::size_t rounds_ = 0;
    std::uint64_t strides_[width];
    V n_, middle_, end_;
    Mask whole_;
    V squares_, before_, peak_;
    V moments_[Order + 1];
    V count_ = all(0), sum_ = all(0), doubt_ = all(0);
  };

  static HWY_NOINLINE void run(const Tiles* tiles, const Runs* runs, OpenWindows* open, ClosedWindows* closed) {
    for (std::size_t first = 0; first < max_width; first += width) {
      Lanes lanes(*runs, *open, first);
      for (std::size_t tile = 0; tile * Tiles::size < tiles->samples; ++tile) {
        lanes.cross(&tiles->table[start_of(tile)], std::min(Tiles::size, tiles->samples - tile * Tiles::size),
                    all(tiles->offset[tile]), all(tiles->tilt[tile]), *closed);
      }
      lanes.save(*open, *closed);
    }
  }
};

template <std::size_t Order>
struct ForTiles {
  template <class... Arguments>
  static void run(bool trends, const Arguments&... arguments) {
    trends ? Kernels<Order, true>::run(arguments...) : Kernels<Order, false>::run(arguments...);
  }
};

}  // namespace

void sum_tiles(std::span<const double> x, Frame* frame, Tiles* tiles) {
  run_with_order<ForTiles, max_detrending_order>(tiles->order, tiles->trends, x, frame, tiles);
}

void close_windows(const Tiles* tiles, const Runs* runs, OpenWindows* open, ClosedWindows* closed) {
  run_with_order<ForTiles, max_detrending_order>(tiles->order, tiles->trends, tiles, runs, open, closed);
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(sum_tiles);
HWY_EXPORT(close_windows);

Tiles::Tiles(std::span<const double> x, std::size_t polynomial_order, bool with_trends, Frame& frame)
    : samples(x.size()), order(polynomial_order), trends(with_trends) {
  HWY_DYNAMIC_DISPATCH(sum_tiles)(x, &frame, this);
}

void close_windows(const Tiles& tiles, const Runs& runs, OpenWindows& open, ClosedWindows& closed) {
  HWY_DYNAMIC_DISPATCH(close_windows)(&tiles, &runs, &open, &closed);
}

}  // namespace longtau::simd
#endif

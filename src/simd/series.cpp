#include "simd/series.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/series.cpp"
#include <hwy/foreach_target.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {

bool all_finite(std::span<const double> x) {
  U invalid = hn::Zero(du);  // x * 0 is NaN unless x is finite
  for_each_vector(x.size(), [&](std::size_t i, std::size_t n)
                                LONGTAU_LAMBDA { invalid = invalid | bits(load_some(&x[i], n, 0) * all(0)); });
  return !any(hn::IsNaN(from_bits(invalid)));
}

void differences(std::span<const double> x, double* out) {
  if (x.empty()) return;
  for_each_vector(x.size() - 1, [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    store_some(load_some(&x[i + 1], n, 0) - load_some(&x[i], n, 0), out + i, n);
  });
}

double running_sum(std::span<const double> x, double shift, double start, double* out) {
  RunningSum sum(start);
  for_each_vector(x.size(), [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    store_some(sum(load_some(&x[i], n, shift) - all(shift)), out + i, n);
  });
  return x.empty() ? start : out[x.size() - 1];
}

Extent extent(std::span<const double> x) {
  // Two of each, since one chain of minima or sums would wait on itself.
  V least[2] = {all(x[0]), all(x[0])};
  V greatest[2] = {least[0], least[0]};
  V sum[2] = {all(0), all(0)};
  const auto add = [&](std::size_t k, V v, V term) LONGTAU_LAMBDA {
    least[k] = hn::Min(least[k], v);
    greatest[k] = hn::Max(greatest[k], v);
    sum[k] = sum[k] + term;
  };
  std::size_t i = 0;
  for (; i + 2 * width <= x.size(); i += 2 * width) {
    for (std::size_t k = 0; k < 2; ++k) add(k, load(&x[i + k * width]), load(&x[i + k * width]));
  }
  for (; i < x.size(); i += width) {
    const V v = load_some(&x[i], x.size() - i, x[0]);
    add(0, v, hn::IfThenElseZero(hn::FirstN(d, x.size() - i), v));
  }
  return {hn::GetLane(hn::MinOfLanes(d, hn::Min(least[0], least[1]))),
          hn::GetLane(hn::MaxOfLanes(d, hn::Max(greatest[0], greatest[1]))), total(sum[0] + sum[1])};
}

std::array<double, 4> power_sums(std::span<const double> x, double shift, double scale) {
  V sums[4] = {all(0), all(0), all(0), all(0)};
  for_each_vector(x.size(), [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    const V u = (load_some(&x[i], n, shift) - all(shift)) * all(scale);
    const V square = u * u;
    sums[0] = sums[0] + u;
    sums[1] = sums[1] + square;
    sums[2] = fma(square, u, sums[2]);
    sums[3] = fma(square, square, sums[3]);
  });
  return {total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])};
}

/// For each mask, its set lanes as nibbles. Highway 1.0.3's Compress copies a table like this at every call.
constexpr auto set_lanes = [] {
  std::array<std::uint64_t, std::size_t{1} << width> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    for (std::size_t lane = width; lane-- > 0;)
      table[mask] = (mask >> lane) % 2 == 1 ? table[mask] << 4 | lane : table[mask];
  }
  return table;
}();

Crossings find_crossings(std::span<const double> intervals, double window, double start, double* windows,
                         double* marks) {
  RunningSum clock(start);
  U index = bits(all(0x1p52));
  const U nibbles = hn::ShiftLeft<2>(hn::Iota(du, 0));
  V rotated = all(0);
  V time = all(start);
  std::size_t count = 0;
  for_each_vector(intervals.size(), [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    time = clock(load_some(&intervals[i], n, 0));
    // A true division, so that an event at a whole number of windows opens the next one.
    const V now = hn::Floor(window == 1 ? time : time / all(window));
    const V next = RunningSum::shifted(now, 1);
    const V before = hn::IfThenElse(hn::FirstN(d, 1), rotated, next);
    const Mask crossed = n == width ? now > before : hn::And(now > before, hn::FirstN(d, n));
    store(now, windows + i);
    std::uint8_t set[8];
    hn::StoreMaskBits(d, crossed, set);
    const U places = (all_bits(set_lanes[set[0]]) >> nibbles) & all_bits(15);
    store(from_bits(places + index) - all(0x1p52), marks + count);
    count += hn::CountTrue(d, crossed);
    index = index + all_bits(width);
    rotated = next;
  });
  return {count, hn::ExtractLane(time, (intervals.size() + width - 1) % width)};
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(all_finite);
HWY_EXPORT(differences);
HWY_EXPORT(running_sum);
HWY_EXPORT(extent);
HWY_EXPORT(power_sums);
HWY_EXPORT(find_crossings);

bool all_finite(std::span<const double> x) { return HWY_DYNAMIC_DISPATCH(all_finite)(x); }

void differences(std::span<const double> x, double* out) { HWY_DYNAMIC_DISPATCH(differences)(x, out); }

double running_sum(std::span<const double> x, double shift, double start, double* out) {
  return HWY_DYNAMIC_DISPATCH(running_sum)(x, shift, start, out);
}

Extent extent(std::span<const double> x) { return HWY_DYNAMIC_DISPATCH(extent)(x); }

std::array<double, 4> power_sums(std::span<const double> x, double shift, double scale) {
  return HWY_DYNAMIC_DISPATCH(power_sums)(x, shift, scale);
}

Crossings find_crossings(std::span<const double> intervals, double window, double start, double* windows,
                         double* marks) {
  return HWY_DYNAMIC_DISPATCH(find_crossings)(intervals, window, start, windows, marks);
}

}  // namespace longtau::simd
#endif

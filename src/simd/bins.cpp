#include "simd/bins.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/bins.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

/// Samples whose cells are worked out in vectors before they are added up one by one.
constexpr std::size_t stretch = 256;

/// Writes the cell of each value times `stride`, rounded up to whole vectors.
template <bool Logarithmic>
HWY_INLINE void find_cells(const double* x, std::size_t size, const CellMap map, double stride,
                           std::uint64_t* HWY_RESTRICT out) {
  const V last = all(static_cast<double>(map.count - 1));
  for_each_vector(size, [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    const V v = load_some(x + i, n, x[i]);
    const V u = Logarithmic ? hn::Log10(d, v) : v;
    const V cell = hn::Floor(fma(u - all(map.origin), all(map.scale), all(map.bias))) - all(map.first);
    const V kept = hn::Clamp(hn::IfThenElse(v == all(map.top), last - all(1), cell), all(0), last);
    hn::StoreU(bits(fma(kept, all(stride), all(0x1p52))) & all_bits(mantissa_bits), du, out + i);
  });
}

}  // namespace

void count_cells(std::span<const double> x, const CellMap& map, double* cells) {
  HWY_ALIGN std::uint64_t index[stretch];
  for (std::size_t first = 0; first < x.size(); first += stretch) {
    const std::size_t size = std::min(stretch, x.size() - first);
    map.logarithmic ? find_cells<true>(&x[first], size, map, 1, index)
                    : find_cells<false>(&x[first], size, map, 1, index);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) cells[index[i]] += 1;
  }
}

void add_steps(std::span<const double> y, const CellMap& map, double* HWY_RESTRICT cells) {
  HWY_ALIGN std::uint64_t index[stretch];
  constexpr hn::CappedTag<double, 4> four;
  for (std::size_t first = 0; first + 1 < y.size(); first += stretch) {
    const std::size_t size = std::min(stretch, y.size() - 1 - first);
    find_cells<false>(&y[first], size, map, step_cell_width, index);
    auto from = hn::Set(four, y[first]);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      double* cell = cells + index[i];
      const auto to = hn::Set(four, y[first + i + 1]);
      for (std::size_t j = 0; j < 4; j += hn::MaxLanes(four)) {
        const auto after = [&](double term) LONGTAU_LAMBDA { return hn::Iota(four, j) > hn::Set(four, term); };
        auto terms = hn::IfThenElse(after(0), to - from, from);
        terms = hn::IfThenElse(after(1), terms * terms, terms);
        terms = hn::IfThenElse(after(2), terms * terms, terms);
        hn::StoreU(hn::LoadU(four, cell + j) + terms, four, cell + j);
      }
      cell[4] += 1;
      from = to;
    }
  }
}

std::size_t count_at_least(std::span<const double> x, double threshold) {
  constexpr std::size_t unroll = 4;
  U counts[unroll] = {all_bits(0), all_bits(0), all_bits(0), all_bits(0)};
  const auto add = [&](U& count, V v) LONGTAU_LAMBDA {
    count = hn::IfThenElse(hn::RebindMask(du, v >= all(threshold)), count + all_bits(1), count);
  };
  std::size_t i = 0;
  for (; i + unroll * width <= x.size(); i += unroll * width) {
    for (std::size_t k = 0; k < unroll; ++k) add(counts[k], load(&x[i + k * width]));
  }
  for (; i < x.size(); i += width) add(counts[0], load_some(&x[i], x.size() - i, -HUGE_VAL));
  return hn::GetLane(hn::SumOfLanes(du, counts[0] + counts[1] + counts[2] + counts[3]));
}

void fold(std::span<const double> x, double* out) {
  for_each_vector(x.size(), [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    const V v = load_some(&x[i], n, 0);
    store_some(hn::Min(v, all(1) - v), out + i, n);
  });
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(count_cells);
HWY_EXPORT(add_steps);
HWY_EXPORT(count_at_least);
HWY_EXPORT(fold);

void count_cells(std::span<const double> x, const CellMap& map, double* cells) {
  HWY_DYNAMIC_DISPATCH(count_cells)(x, map, cells);
}

void add_steps(std::span<const double> y, const CellMap& map, double* cells) {
  HWY_DYNAMIC_DISPATCH(add_steps)(y, map, cells);
}

std::size_t count_at_least(std::span<const double> x, double threshold) {
  return HWY_DYNAMIC_DISPATCH(count_at_least)(x, threshold);
}

void fold(std::span<const double> x, double* out) { HWY_DYNAMIC_DISPATCH(fold)(x, out); }

}  // namespace longtau::simd
#endif

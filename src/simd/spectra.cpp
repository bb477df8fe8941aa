#include "simd/spectra.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/spectra.cpp"
#include <hwy/foreach_target.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE void split(V low, V high, V& even, V& odd) {
#if HWY_TARGET == HWY_SCALAR
  even = low;
  odd = high;
#else
  even = hn::ConcatEven(d, high, low);
  odd = hn::ConcatOdd(d, high, low);
#endif
}

HWY_INLINE void split(const double* pairs, V& even, V& odd) { split(load(pairs), load(pairs + width), even, odd); }

/// Deviations from x[0] are summed, so that a constant segment has exactly its own value as its mean.
HWY_INLINE V mean_of(const double* x, std::size_t size) {
  V sum = all(0);
  for_each_vector(
      size, [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA { sum = sum + (load_some(x + i, n, x[0]) - all(x[0])); });
  return all(x[0] + total(sum) / static_cast<double>(size));
}

}  // namespace

void scale_complex(std::span<double> z, const double* factors) {
  for (std::size_t j = 0; j < z.size() / 2; j += width) {
    V real;
    V imaginary;
    split(&z[2 * j], real, imaginary);
    hn::StoreInterleaved2(real * load(factors + j), imaginary * load(factors + j), d, &z[2 * j]);
  }
}

void rotate_complex(std::span<const double> z, std::span<const double> fine, const double* coarse, double* out) {
  for (std::size_t start = 0; start < z.size(); start += fine.size(), coarse += 2) {
    for (std::size_t b = 0; b < fine.size(); b += 2 * width) {
      V x;
      V y;
      V u;
      V v;
      split(&z[start + b], x, y);
      split(&fine[b], u, v);
      const V cosine = hn::MulSub(u, all(coarse[0]), v * all(coarse[1]));
      const V sine = fma(u, all(coarse[1]), v * all(coarse[0]));
      hn::StoreInterleaved2(hn::MulSub(x, cosine, y * sine), fma(x, sine, y * cosine), d, out + start + b);
    }
  }
}

void pack_segments(const double* first, const double* second, std::span<const double> window, double* out) {
  const V first_mean = mean_of(first, window.size());
  const V second_mean = second != nullptr ? mean_of(second, window.size()) : all(0);
  for_each_vector(window.size(), [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    const V w = load_some(&window[i], n, 0);
    const V imaginary = second != nullptr ? (load_some(second + i, n, 0) - second_mean) * w : all(0);
    hn::StoreInterleaved2((load_some(first + i, n, 0) - first_mean) * w, imaginary, d, out + 2 * i);
  });
}

void add_squares(std::span<const double> z, double* sums) {
  for_each_vector(z.size(), [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
    const V v = load_some(&z[i], n, 0);
    store_some(fma(v, v, load_some(sums + i, n, 0)), sums + i, n);
  });
}

/// With the number of taps known, they stay in registers and the loops unroll.
template <std::size_t M = 1>
HWY_NOINLINE void halve_with(const double* x, std::size_t outputs, std::span<const double> taps,
                             double* HWY_RESTRICT out) {
  if constexpr (M < max_halving_taps) {
    if (taps.size() > M) return halve_with<M + 1>(x, outputs, taps, out);
  }
  constexpr std::size_t stretch = 512;  // outputs at a time
  HWY_ALIGN double even[stretch + 2 * M + 2 * width];
  HWY_ALIGN double odd[stretch + 2 * M + 2 * width];
  V tap[M];
  for (std::size_t j = 0; j < M; ++j) tap[j] = all(taps[j]);
  for (std::size_t first = 0; first < outputs; first += stretch) {
    const std::size_t count = std::min(stretch, outputs - first);
    const std::size_t pairs = count + 2 * M - 1;
    const double* from = x + 2 * first;
    for_each_vector(pairs, [&](std::size_t p, std::size_t n) LONGTAU_LAMBDA {
      V e;
      V o;
      split(load_some(from + 2 * p, 2 * n, 0), load_some(from + 2 * p + width, 2 * n - std::min(2 * n, width), 0), e,
            o);
      store(e, even + p);
      store(o, odd + p);
    });
    const std::size_t end = (pairs + width - 1) / width * width;
    store(all(0), even + end);
    store(all(0), odd + end);
    for_each_vector(count, [&](std::size_t i, std::size_t n) LONGTAU_LAMBDA {
      V sum = load(odd + i + M - 1) * all(0.5);
      for (std::size_t j = 0; j < M; ++j) sum = fma(load(even + i + M - 1 - j) + load(even + i + M + j), tap[j], sum);
      store_some(sum, out + first + i, n);
    });
  }
}

std::size_t halve(std::span<const double> x, std::span<const double> taps, double* out) {
  if (x.size() < 4 * taps.size()) return 0;
  const std::size_t outputs = x.size() / 2 - (2 * taps.size() - 1);
  halve_with(x.data(), outputs, taps, out);
  return outputs;
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(scale_complex);
HWY_EXPORT(rotate_complex);
HWY_EXPORT(pack_segments);
HWY_EXPORT(add_squares);
HWY_EXPORT(halve);

void scale_complex(std::span<double> z, const double* factors) { HWY_DYNAMIC_DISPATCH(scale_complex)(z, factors); }

void rotate_complex(std::span<const double> z, std::span<const double> fine, const double* coarse, double* out) {
  HWY_DYNAMIC_DISPATCH(rotate_complex)(z, fine, coarse, out);
}

void pack_segments(const double* first, const double* second, std::span<const double> window, double* out) {
  HWY_DYNAMIC_DISPATCH(pack_segments)(first, second, window, out);
}

void add_squares(std::span<const double> z, double* sums) { HWY_DYNAMIC_DISPATCH(add_squares)(z, sums); }

std::size_t halve(std::span<const double> x, std::span<const double> taps, double* out) {
  return HWY_DYNAMIC_DISPATCH(halve)(x, taps, out);
}

}  // namespace longtau::simd
#endif

#include "simd/spectra.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/spectra.cpp"
#include <hwy/foreach_target.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE void split(const double* pairs, V& even, V& odd) {
#if HWY_TARGET == HWY_SCALAR
  even = load(pairs);
  odd = load(pairs + 1);
#else
  const V low = load(pairs);
  const V high = load(pairs + width);
  even = hn::ConcatEven(d, high, low);
  odd = hn::ConcatOdd(d, high, low);
#endif
}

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

std::size_t halve(std::span<const double> x, std::span<const double> taps, double* out) {
  constexpr std::size_t stretch = 512;  // outputs at a time
  constexpr std::size_t unroll = 4;
  const std::size_t m = taps.size();
  if (x.size() < 4 * m) return 0;
  const std::size_t outputs = x.size() / 2 - (2 * m - 1);
  HWY_ALIGN double even[stretch + 2 * max_halving_taps + (unroll + 1) * width];
  HWY_ALIGN double odd[stretch + 2 * max_halving_taps + (unroll + 1) * width];
  for (std::size_t first = 0; first < outputs; first += stretch) {
    const std::size_t count = std::min(stretch, outputs - first);
    const std::size_t pairs = count + 2 * m - 1;
    const double* from = &x[2 * first];
    std::size_t p = 0;
    for (; p + width <= pairs; p += width) {
      V e;
      V o;
      split(from + 2 * p, e, o);
      store(e, even + p);
      store(o, odd + p);
    }
    for (std::size_t k = 0; k <= unroll; ++k) {
      store(all(0), even + p + k * width);
      store(all(0), odd + p + k * width);
    }
    for (; p < pairs; ++p) {
      even[p] = from[2 * p];
      odd[p] = from[2 * p + 1];
    }
    for (std::size_t i = 0; i < count; i += unroll * width) {
      V sum[unroll];
      for (std::size_t k = 0; k < unroll; ++k) sum[k] = load(odd + i + k * width + m - 1) * all(0.5);
      for (std::size_t j = 0; j < m; ++j) {
        for (std::size_t k = 0; k < unroll; ++k) {
          const double* centre = even + i + k * width + m;
          sum[k] = fma(load(centre - 1 - j) + load(centre + j), all(taps[j]), sum[k]);
        }
      }
      for (std::size_t k = 0; k < unroll; ++k) {
        if (i + k * width < count) store_some(sum[k], out + first + i + k * width, count - i - k * width);
      }
    }
  }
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

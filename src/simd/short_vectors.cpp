#include "simd/short_vectors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/short_vectors.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {
namespace {

/// Does N vectors of rows at a time, from `first` on and while there are so many, and then fewer.
template <std::size_t N>
HWY_INLINE void combine_rows(const double* columns, std::span<const double> x, std::span<double> out,
                             std::size_t first) {
  for (; first + N * width <= out.size(); first += N * width) {
    V sums[N];
    for (V& sum : sums) sum = all(0);
    for (std::size_t c = 0; c < x.size(); ++c) {
      LONGTAU_UNROLL
      for (std::size_t k = 0; k < N; ++k)
        sums[k] = fma(all(x[c]), load(columns + c * out.size() + first + k * width), sums[k]);
    }
    for (std::size_t k = 0; k < N; ++k) store(sums[k], &out[first + k * width]);
  }
  if constexpr (N > 1) combine_rows<N - 1>(columns, x, out, first);
}

}  // namespace

void exponentials(std::span<double> x) {
  for_each_vector(x.size(), [&](std::size_t i, std::size_t n)
                                LONGTAU_LAMBDA { store_some(hn::Exp(d, load_some(&x[i], n, 0)), &x[i], n); });
}

void logarithms(std::span<double> x) {
  for_each_vector(x.size(), [&](std::size_t i, std::size_t n)
                                LONGTAU_LAMBDA { store_some(hn::Log(d, load_some(&x[i], n, 1)), &x[i], n); });
}

void combine_columns(const double* columns, std::span<const double> x, std::span<double> out) {
  combine_rows<8>(columns, x, out, 0);
}

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace longtau::simd {

HWY_EXPORT(exponentials);
HWY_EXPORT(logarithms);
HWY_EXPORT(combine_columns);

void exponentials(std::span<double> x) { HWY_DYNAMIC_DISPATCH(exponentials)(x); }

void logarithms(std::span<double> x) { HWY_DYNAMIC_DISPATCH(logarithms)(x); }

void combine_columns(const double* columns, std::span<const double> x, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(combine_columns)(columns, x, out);
}

}  // namespace longtau::simd
#endif

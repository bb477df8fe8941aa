// A path is the first half of x[n] = sum_k sqrt(lambda[k] / M) z[k] e^{2 pi i k n / M}, where lambda are the
// eigenvalues of the circulant of size M = R C that embeds the covariance, and z is Hermitian white noise.
//
// With k = r + R j and n = c + C i, the sum splits into transforms of size C along the rows r, twiddle factors
// e^{2 pi i r c / M}, and real transforms of size R down the columns c. Each of those fits in the cache, and the
// noise can be drawn row by row, so memory is crossed twice where one large transform would cross it many times.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "longtau/error.hpp"
#include "numerics/fractional_noise.hpp"
#include "numerics/latest.hpp"
#include "simd/spectra.hpp"

namespace longtau {
namespace {

/// Columns are moved in batches of this many, and a twiddle factor is the product of one for the batch and one for
/// the place within it.
constexpr std::size_t batch = 16;

std::size_t rows_for(std::size_t length) {
  return std::max<std::size_t>(2, std::bit_floor(static_cast<std::size_t>(std::sqrt(2 * length))));
}

std::vector<double> eigenvalues_of(double hurst, std::size_t size) {
  std::vector<double> circle(size);
  for (std::size_t lag = 0; lag <= size / 2; ++lag)
    circle[lag] = circle[(size - lag) % size] = fgn_autocovariance(hurst, lag);
  const std::vector<std::complex<double>> spectrum = real_fft(circle);
  circle = std::vector<double>(spectrum.size());
  for (std::size_t k = 0; k < spectrum.size(); ++k) {
    // They are known not to be negative for this noise, so anything beyond rounding would be a fault.
    if (spectrum[k].real() < -1e-9) throw Failure("the circulant embedding has a negative eigenvalue");
    circle[k] = std::max(spectrum[k].real(), 0.0);
  }
  return circle;
}

}  // namespace

double fgn_autocovariance(double hurst, std::uint64_t lag) {
  const double a = 2 * hurst;
  if (lag <= 1) return lag == 0 ? 1 : std::exp2(a - 1) - 1;
  const auto k = static_cast<double>(lag);
  if (lag < 1000) return std::pow(k, a) * (std::expm1(a * std::log1p(1 / k)) + std::expm1(a * std::log1p(-1 / k))) / 2;
  // Even that difference cancels at long lags; its binomial series does not.
  const double second = (a - 2) * (a - 3) / (12 * k * k);
  return std::pow(k, a - 2) * hurst * (a - 1) * (1 + second * (1 + (a - 4) * (a - 5) / (30 * k * k)));
}

std::shared_ptr<const ExactNoise> ExactNoise::design(double hurst, std::size_t length) {
  return latest<ExactNoise, 1>(hurst, length);
}

ExactNoise::ExactNoise(double hurst, std::size_t length)
    : rows_(rows_for(length)),
      columns_(batch * fast_fft_size((2 * length + rows_ * batch - 1) / (rows_ * batch))),
      stride_(2 * columns_ + simd::max_width),  // rows a power of two apart would compete for the same cache sets
      row_fft_(Fft::Type::backward, columns_),
      column_fft_(Fft::Type::to_real, rows_) {
  const std::size_t size = rows_ * columns_;
  const std::vector<double> eigenvalues = eigenvalues_of(hurst, size);
  amplitudes_.resize((rows_ / 2 + 1) * columns_);
  for (std::size_t j = 0; j < columns_; ++j) {
    for (std::size_t r = 0; r <= rows_ / 2; ++r) {
      // The first and the last row are their own conjugates. Only their real part is used, so it has all the variance.
      const double shared = r == 0 || r == rows_ / 2 ? 1 : 2;
      const std::size_t k = r + rows_ * j;
      amplitudes_[r * columns_ + j] =
          std::sqrt(eigenvalues[std::min(k, size - k)] / (shared * static_cast<double>(size)));
    }
  }
  for (std::size_t r = 0; r <= rows_ / 2; ++r) {
    for (std::size_t c = 0; c < columns_ + batch; c += c < batch ? 1 : batch) {
      const double angle =
          2 * std::numbers::pi * static_cast<double>(r * (c < batch ? c : c - batch)) / static_cast<double>(size);
      twiddles_.insert(twiddles_.end(), {std::cos(angle), std::sin(angle)});
    }
  }
}

void ExactNoise::generate(Rng rng, simd::Buffer& work) const {
  work.resize((rows_ / 2 + 1) * stride_);
  transform_rows(rng, work.data());
  transform_columns(work.data());
}

void ExactNoise::transform_rows(Rng& rng, double* work) const {
  simd::Buffer noise(2 * columns_);
  simd::Buffer transformed(2 * columns_);
  for (std::size_t r = 0; r <= rows_ / 2; ++r) {
    rng.normals(noise);
    simd::scale_complex(noise, &amplitudes_[r * columns_]);
    row_fft_(noise.data(), transformed.data());
    const double* twiddles = &twiddles_[r * 2 * (batch + columns_ / batch)];
    simd::rotate_complex(transformed, {twiddles, 2 * batch}, twiddles + 2 * batch, work + r * stride_);
  }
}

// Each batch of columns is written over the first half of its own input.
void ExactNoise::transform_columns(double* work) const {
  const std::size_t pitch = rows_ + simd::max_width;
  simd::Buffer in(batch * pitch);
  simd::Buffer out(batch * pitch);
  for (double* first = work; first < work + 2 * columns_; first += 2 * batch) {
    for (std::size_t r = 0; r <= rows_ / 2; ++r) {
      const double* from = first + r * stride_;
      for (std::size_t c = 0; c < batch; c += 4) __builtin_prefetch(from + 12 * stride_ + 2 * c);
      for (std::size_t c = 0; c < batch; ++c) std::copy_n(from + 2 * c, 2, &in[c * pitch + 2 * r]);
    }
    for (std::size_t c = 0; c < batch; ++c) column_fft_(&in[c * pitch], &out[c * pitch]);
    for (std::size_t i = 0; i < rows_ / 2; ++i) {
      for (std::size_t c = 0; c < batch; ++c) first[i * stride_ + c] = out[c * pitch + i];
    }
  }
}

void ExactNoise::read(const simd::Buffer& work, std::size_t first, std::span<double> out) const {
  const double* row = &work[first / columns_ * stride_];
  for (std::size_t done = 0, c = first % columns_; done < out.size();) {
    const std::size_t count = std::min(batch - c % batch, out.size() - done);
    std::copy_n(row + c + c / batch * batch, count, &out[done]);
    done += count;
    if ((c += count) < columns_) continue;
    c = 0;
    row += stride_;
  }
}

}  // namespace longtau

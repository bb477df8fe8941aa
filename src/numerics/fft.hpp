/// Fourier transforms by FFTW. Plans are estimated, never timed, so that results do not depend on the machine's load.
#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace longtau {

/// An unnormalised transform of one size, safe to run from several threads. Plans are shared, so making one again
/// is cheap. Complex arrays are interleaved.
class Fft {
 public:
  enum class Type {
    forward,    ///< n complex values to n
    backward,   ///< the same with e^{+i}
    from_real,  ///< n real values to n/2 + 1 complex ones
    to_real,    ///< n/2 + 1 complex values to n real ones; destroys its input
  };

  Fft(Type type, std::size_t size);
  /// `in` and `out` are distinct and aligned like a simd::Buffer.
  void operator()(double* in, double* out) const;

 private:
  Type type_;
  std::shared_ptr<void> plan_;
};

/// The n/2 + 1 Fourier coefficients of `x`, unnormalised.
std::vector<std::complex<double>> real_fft(std::span<const double> x);

/// The `size` values whose real_fft() is `spectrum`.
std::vector<double> inverse_real_fft(std::span<const std::complex<double>> spectrum, std::size_t size);

/// The least size of at least `size` with no prime factor above 5.
std::size_t fast_fft_size(std::size_t size);

}  // namespace longtau

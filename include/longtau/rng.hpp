/// Random numbers.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace longtau {

/// Eight xoshiro256++ generators (Blackman and Vigna) read in turn, so that the stream is the same at any vector
/// width. A stream depends on its key and index alone. Being trivially copyable, it goes into an Archive as it is.
class Rng {
 public:
  explicit Rng(std::uint64_t key = 0, std::uint64_t index = 0);

  /// Fills `out` with standard normal deviates. They are made 16 at a time, and spare ones are dropped.
  void normals(std::span<double> out);
  /// Fills `out` with uniform deviates in [0, 1). They are made 8 at a time, and spare ones are dropped.
  void uniforms(std::span<double> out);
  /// One deviate, for set-up work; loops should ask for many at once.
  double normal();
  double uniform();

 private:
  std::array<std::uint64_t, 32> state_{};
};

}  // namespace longtau

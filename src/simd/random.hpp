/// Vector kernels behind Rng.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace longtau::simd {

/// Eight xoshiro256++ generators: word w of generator g is at 8 w + g.
using Generators = std::array<std::uint64_t, 32>;

/// One round of the generators gives eight deviates in [0, 1), from the top 52 bits of each word.
void uniforms(Generators& generators, std::span<double> out);

/// Two rounds give sixteen deviates by the Box-Muller transform, in double precision throughout. The radius comes
/// from 52 bits, so the tails are right out to 8.5 standard deviations.
void normals(Generators& generators, std::span<double> out);

}  // namespace longtau::simd

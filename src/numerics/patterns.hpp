/// The numbering of sign patterns in the persistent Langevin model.
///
/// A pattern of `order` signs is held as bits, 1 for an increase, with the latest sign in bit 0.
#pragma once

#include <cstdint>
#include <vector>

namespace longtau {

inline constexpr int max_pattern_order = 20;

/// k - 1 for each of the 2^order patterns. The earlier signs are marked 1 where they oppose the latest and read as a
/// binary number whose lowest bit is the oldest; k ranks these by their count of ones, then by that number.
std::vector<std::uint32_t> pattern_ranks(int order);

}  // namespace longtau

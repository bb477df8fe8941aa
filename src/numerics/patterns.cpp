#include "numerics/patterns.hpp"

#include <bit>
#include <numeric>

namespace longtau {

std::vector<std::uint32_t> pattern_ranks(int order) {
  const std::uint32_t count = std::uint32_t{1} << (order - 1);
  std::vector<std::uint32_t> next(order + 1);  // the next free rank for each count of ones
  for (std::uint32_t marks = 0; marks < count; ++marks) ++next[std::popcount(marks) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());

  std::vector<std::uint32_t> ranks(std::size_t{2} * count);
  for (std::uint32_t marks = 0; marks < count; ++marks) {
    std::uint32_t falling = 0;  // the pattern that ends in a decrease, whose increases are the marks
    for (int bit = 0; bit < order - 1; ++bit) falling |= ((marks >> bit) & 1U) << (order - 1 - bit);
    ranks[falling] = ranks[ranks.size() - 1 - falling] = next[std::popcount(marks)]++;
  }
  return ranks;
}

}  // namespace longtau

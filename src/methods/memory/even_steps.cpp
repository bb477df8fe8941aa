#include "methods/memory/even_steps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "methods/memory/thresholds.hpp"

namespace longtau::memory {
namespace {

constexpr std::size_t strata = 32;
constexpr std::size_t fewest_in_stratum = 128;
constexpr std::size_t most_steps = 1 << 17;

}  // namespace

std::vector<double> with_even_steps(std::span<const double> walk) {
  std::vector<std::pair<double, double>> steps;  // the level and the size of each
  const std::size_t stride = (walk.size() / most_steps) | 1;
  for (std::size_t t = 1; t < walk.size(); t += stride) {
    const double size = std::abs(walk[t] - walk[t - 1]);
    if (!std::isnan(size)) steps.emplace_back((walk[t] + walk[t - 1]) / 2, size);
  }
  if (steps.size() < strata * fewest_in_stratum) return {};
  std::ranges::sort(steps);

  std::array<double, strata> levels{}, sizes{};
  for (std::size_t s = 0; s < strata; ++s) {
    const std::size_t from = s * steps.size() / strata, count = (s + 1) * steps.size() / strata - from;
    for (const auto& [level, size] : std::span(steps).subspan(from, count)) {
      levels[s] += level / static_cast<double>(count);
      sizes[s] += size / static_cast<double>(count);
    }
  }
  const auto [least, most] = std::ranges::minmax(sizes);
  const bool distinct = std::ranges::adjacent_find(levels, std::greater_equal()) == levels.end();
  if (!(distinct && least > 0 && most > threshold::uneven_steps * least)) return {};

  // The integral of one over the size, which is linear between the strata and constant beyond them.
  const auto integral = [&](std::size_t s, double level) {
    const double way = (level - levels[s]) / sizes[s];
    if (way <= 0 || s + 1 == strata) return way;
    const double growth = way * (sizes[s + 1] - sizes[s]) / (levels[s + 1] - levels[s]);
    return growth == 0 ? way : way * std::log1p(growth) / growth;
  };
  std::array<double, strata> starts{};
  for (std::size_t s = 1; s < strata; ++s) starts[s] = starts[s - 1] + integral(s - 1, levels[s]);
  std::vector<double> result(walk.begin(), walk.end());
  for (double& x : result) {
    if (std::isnan(x)) continue;
    const std::size_t s = std::upper_bound(levels.begin() + 1, levels.end(), x) - levels.begin() - 1;
    x = starts[s] + integral(s, x);
  }
  return result;
}

}  // namespace longtau::memory

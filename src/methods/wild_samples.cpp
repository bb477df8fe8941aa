#include "methods/wild_samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <queue>
#include <utility>

#include "longtau/fields.hpp"
#include "simd/series.hpp"

namespace longtau {
namespace {

/// Samples on each side that give the median, and so the longest run of wild samples that is found.
constexpr std::size_t median_reach = 5;
/// Steps on each side that give the neighbourhood's typical step. It is half the step that an eighth of them exceed,
/// which for normal steps is about their mean size.
constexpr std::size_t step_reach = 24;
/// Wild samples lie this many times as far from the median as the rest. The peak of a cascade has lesser peaks beside
/// it.
constexpr double clearance = 6;
/// With fewer steps than this there is nothing to call typical.
constexpr std::size_t fewest_steps = 16;
/// Steps above this many times the mean are left out of it.
constexpr double trim = 10;
/// Samples lie beyond the tail if they are this many times as far out as any other sample, as they are in a normal
/// noise,
constexpr double clear_ratio = 2;
/// or if their log-likelihood ratio against the tail of the rest is above this, which chance seldom gives.
constexpr double least_evidence = 8;

void step_sizes(std::span<const double> x, double* out) {
  simd::differences(x, out);
  for (std::size_t i = 0; i + 1 < x.size(); ++i) out[i] = std::abs(out[i]);
}

/// Calls `visit(first, steps, extent)` with the sizes of the steps from x[first] on, a piece at a time.
template <class Visit>
void for_each_piece(std::span<const double> x, Visit visit) {
  std::array<double, 256> buffer;
  for (std::size_t first = 0; first + 1 < x.size(); first += buffer.size()) {
    const std::span<double> steps(buffer.data(), std::min(buffer.size(), x.size() - 1 - first));
    step_sizes(x.subspan(first, steps.size() + 1), steps.data());
    visit(first, steps, simd::extent(steps));
  }
}

/// The trimmed mean size of the steps that are not zero; infinity if they are too few, and NaN if there are gaps.
double typical_step(std::span<const double> x) {
  double limit = infinity;
  while (true) {
    double sum = 0;
    double largest = 0;
    std::size_t count = 0;
    for_each_piece(x, [&](std::size_t /*first*/, std::span<double> steps, simd::Extent extent) {
      if (extent.greatest > limit) {
        for (double& step : steps) step = step <= limit ? step : 0;
        extent = simd::extent(steps);
      }
      sum += extent.sum;
      largest = std::max(largest, extent.greatest);
      count += steps.size() - (extent.least > 0 ? 0 : std::ranges::count(steps, 0.0));
    });
    if (std::isnan(sum)) return sum;
    if (count < fewest_steps) return infinity;
    const double mean = sum / static_cast<double>(count);
    if (largest <= trim * mean) return mean;
    limit = std::min(trim * mean, largest / 2);
  }
}

/// `size` samples from `reach` before `at`, or as many at the nearer end.
std::span<const double> around(std::span<const double> x, std::size_t at, std::size_t reach, std::size_t size) {
  size = std::min(x.size(), size);
  return x.subspan(std::min(at - std::min(at, reach), x.size() - size), size);
}

double quantile(std::vector<double> values, double share) {
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

/// The typical step about that from x[jump].
double local_step(std::span<const double> x, std::size_t jump) {
  const std::span<const double> near = around(x, jump, step_reach, 2 * step_reach + 2);
  std::vector<double> steps(near.size() - 1);
  step_sizes(near, steps.data());
  return quantile(std::move(steps), 0.875) / 2;
}

double distance_from_median(std::span<const double> x, std::size_t at) {
  const std::span<const double> near = around(x, at, median_reach, 2 * median_reach + 1);
  return std::abs(x[at] - quantile({near.begin(), near.end()}, 0.5));
}

/// Up to `count` of those distances that are positive, falling from the largest.
std::vector<double> largest_distances(std::span<const double> x, std::size_t count) {
  std::priority_queue<double, std::vector<double>, std::greater<>> largest;
  double least = 0;
  for (std::size_t at = 0; at < x.size(); ++at) {
    // The median lies so far to one side only if most of the samples do.
    std::size_t below = 0, above = 0;
    for (const double other : around(x, at, median_reach, 2 * median_reach + 1)) {
      below += static_cast<std::size_t>(x[at] - other > least);
      above += static_cast<std::size_t>(other - x[at] > least);
    }
    if (std::max(below, above) <= median_reach) continue;
    largest.push(distance_from_median(x, at));
    if (largest.size() > count) largest.pop();
    if (largest.size() == count) least = largest.top();
  }
  std::vector<double> falling(largest.size());
  for (auto place = falling.rbegin(); !largest.empty(); largest.pop()) *place++ = largest.top();
  return falling;
}

/// How many of the first `suspects` among falling, positive `sizes` lie beyond the tail of the rest. In a tail with the
/// index 1/xi, the spacings j log(size_j / size_(j+1)) are independent and exponential with the mean xi (Renyi).
std::size_t beyond_tail(std::span<const double> sizes, std::size_t suspects) {
  const std::size_t from = std::max<std::size_t>(2 * suspects, 20), to = std::min(5 * from, sizes.size());
  if (to < 2 * from || sizes[suspects - 1] > clear_ratio * sizes[suspects]) return suspects;
  const auto spacing = [&](std::size_t j) { return static_cast<double>(j) * std::log(sizes[j - 1] / sizes[j]); };
  double xi = 0;
  for (std::size_t j = from; j < to; ++j) xi += spacing(j) / static_cast<double>(to - from);
  if (!(xi > 0)) return suspects;
  double sum = 0, best = least_evidence;
  std::size_t count = 0;
  for (std::size_t j = 1; j <= suspects; ++j) {
    sum += spacing(j) / xi;
    const double mean = sum / static_cast<double>(j);
    const double evidence = mean > 1 ? static_cast<double>(j) * (mean - 1 - std::log(mean)) : 0;
    if (evidence > best) best = evidence, count = j;
  }
  return count;
}

void spare_tail(std::span<const double> x, std::vector<std::size_t>& places) {
  const auto distance = [&](std::size_t place) { return distance_from_median(x, place); };
  const double least = distance(std::ranges::min(places, {}, distance));
  std::vector<double> falling;
  std::size_t suspects = places.size();
  // Other samples may lie as far out. The tail takes ten times as many.
  for (std::size_t wanted = 0; falling.size() == wanted && wanted < 10 * suspects;) {
    falling = largest_distances(x, wanted = std::max<std::size_t>(40 * suspects, 100));
    suspects = std::ranges::count_if(falling, [&](double size) { return size >= least; });
  }
  const std::size_t count = beyond_tail(falling, suspects);
  std::erase_if(places, [&](std::size_t place) { return count == 0 || distance(place) < falling[count - 1]; });
}

/// Whether the sample is among some that lie further than `limit` from the median, and well clear of the rest.
bool stands_out(std::span<const double> x, std::size_t at, double limit) {
  const std::span<const double> near = around(x, at, median_reach, 2 * median_reach + 1);
  std::vector<double> distances(near.begin(), near.end());
  const double median = quantile(distances, 0.5);
  const double own = std::abs(x[at] - median);
  if (!(own > limit)) return false;
  for (double& distance : distances) distance = std::abs(distance - median);
  std::ranges::sort(distances, std::greater());
  for (std::size_t i = 0; i < median_reach && distances[i] > limit; ++i) {
    if (distances[i] <= own && distances[i] > clearance * distances[i + 1]) return true;
  }
  return false;
}

/// For a series without gaps.
std::vector<std::size_t> find_among_known(std::span<const double> x, double typical, WildRule rule) {
  if (x.size() <= fewest_steps) return {};
  const double least_limit = rule.threshold * typical;
  const double most = std::max(3.0, rule.greatest_share * static_cast<double>(x.size()));

  std::vector<std::size_t> places;
  const auto too_many = [&] { return static_cast<double>(places.size()) > most; };
  std::size_t next = 0;
  const auto examine = [&](std::size_t jump, double step) {
    // Nearly all large steps end here: no two samples near them are far enough apart.
    const simd::Extent near = simd::extent(around(x, jump, 2 * median_reach, 4 * median_reach + 1));
    if (!(near.greatest - near.least > least_limit)) return;
    const double limit = std::max(least_limit, rule.threshold * local_step(x, jump));
    if (!(step > limit / 2)) return;
    const std::size_t end = std::min(jump + median_reach + 1, x.size());
    for (next = std::max(next, jump - std::min(jump, median_reach - 1)); next < end; ++next) {
      if (stands_out(x, next, limit)) places.push_back(next);
    }
  };
  for_each_piece(x, [&](std::size_t first, std::span<const double> steps, simd::Extent extent) {
    if (!(extent.greatest > least_limit / 2) || too_many()) return;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i] > least_limit / 2) examine(first + i, steps[i]);
    }
  });
  if (too_many()) places.clear();
  if (rule.spares_tail && !places.empty()) spare_tail(x, places);
  return places;
}

}  // namespace

std::vector<std::size_t> find_wild_samples(std::span<const double> series, WildRule rule) {
  const auto is_known = [](double x) { return !std::isnan(x); };
  if (const double typical = typical_step(series); !std::isnan(typical)) return find_among_known(series, typical, rule);
  std::vector<double> known;
  std::ranges::copy_if(series, std::back_inserter(known), is_known);
  std::vector<std::size_t> places = find_among_known(known, typical_step(known), rule);
  auto place = places.begin();
  for (std::size_t i = 0, rank = 0; place != places.end(); ++i) {
    if (is_known(series[i]) && rank++ == *place) *place++ = i;
  }
  return places;
}

std::size_t drop_wild_samples(std::span<double> series, WildRule rule) {
  const std::vector<std::size_t> places = find_wild_samples(series, rule);
  for (const std::size_t place : places) series[place] = not_a_number;
  return places.size();
}

}  // namespace longtau

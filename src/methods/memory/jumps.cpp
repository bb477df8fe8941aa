#include "methods/memory/jumps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "methods/memory/octave.hpp"
#include "methods/memory/thresholds.hpp"

namespace longtau::memory {
namespace {

/// The mean rank of the levels, from 0 to 1, weighted by the square of their energy.
double rank_of_energy(std::span<const double> smoothed) {
  std::vector<std::pair<double, double>> places;
  for (std::size_t i = 0; i + Stretch::extent <= smoothed.size(); ++i) {
    const Stretch x = smoothed.subspan(i).first<Stretch::extent>();
    if (const Curvature bend = curvature(x); !std::isnan(bend.coarse)) places.emplace_back(x[3] + x[4], bend.fine);
  }
  std::ranges::sort(places);
  double sum = 0, weight = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double square = places[i].second * places[i].second;
    sum += square * (static_cast<double>(i) + 0.5);
    weight += square;
  }
  return sum / weight / static_cast<double>(places.size());
}

}  // namespace

// Under noise, jumps show only in the few octaves between the noise and the time from one jump to the next.
bool moves_in_jumps(std::span<const double> series) {
  double greatest = threshold::moderate_unevenness, scale = 2;
  bool jumps = false;
  for (auto smoothed = halve(series); !smoothed.empty(); smoothed = halve(smoothed), scale *= 2) {
    if (scale < threshold::far_scale) continue;
    const Octave octave = plain_octave(smoothed, scale);
    if (octave.count < threshold::fewest_places || octave.unevenness <= greatest) continue;
    greatest = octave.unevenness;
    jumps = greatest > threshold::lone_jump_unevenness ||
            std::abs(rank_of_energy(smoothed) - 0.5) < threshold::middle_ranks;
  }
  return jumps;
}

}  // namespace longtau::memory

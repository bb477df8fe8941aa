#include "numerics/power_law.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>

namespace longtau {
namespace {

/// The integral or the sum of (x / unit)^s over a bin.
double mass(Interval bin, double s, bool integer, double unit) {
  constexpr double smooth = 40;  // from here on, the midpoint rule with one correction is good to 1e-7
  double sum = 0;
  for (; integer && bin.from < std::min(bin.to, smooth); ++bin.from) sum += std::pow((bin.from + 0.5) / unit, s);
  if (bin.from >= bin.to) return sum;
  const double span = std::log(bin.to / bin.from);
  const double first = std::pow(bin.from / unit, s);
  sum += first * bin.from * (s == -1 ? span : std::expm1((s + 1) * span) / (s + 1));
  return integer ? sum - s / 24 * first * (std::exp(s * span) / bin.to - 1 / bin.from) : sum;
}

}  // namespace

double power_law_deviance(std::span<const CountedBin> bins, double s, bool integer) {
  const Interval range{bins.front().edges.from, bins.back().edges.to};
  const double unit = std::sqrt(range.from) * std::sqrt(range.to);
  double total = 0;
  for (const CountedBin& bin : bins) total += bin.count;
  const double whole = std::log(mass(range, s, integer, unit));
  double sum = 0;
  for (const CountedBin& bin : bins) {
    if (bin.count > 0)
      sum += bin.count * (std::log(bin.count / total) - std::log(mass(bin.edges, s, integer, unit)) + whole);
  }
  return 2 * sum;
}

double likeliest_exponent(std::span<const CountedBin> bins, bool integer) {
  if (std::ranges::count_if(bins, [](const CountedBin& bin) { return bin.count > 0; }) < 2) return not_a_number;
  // Beyond it the masses overflow.
  const double steepest = std::min(40.0, 1200 / std::log(bins.back().edges.to / bins.front().edges.from));
  const auto misfit = [&](double s) { return power_law_deviance(bins, s, integer); };
  constexpr int bits = 24;
  const double best = boost::math::tools::brent_find_minima(misfit, -steepest, steepest, bits).first;
  return std::abs(best) < 0.999 * steepest ? best : not_a_number;
}

}  // namespace longtau

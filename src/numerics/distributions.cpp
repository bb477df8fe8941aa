#include "numerics/distributions.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace longtau {
namespace {

namespace policies = boost::math::policies;
/// NaN for arguments outside the domain, and double precision throughout.
using Policy = policies::policy<policies::domain_error<policies::ignore_error>,
                                policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;

}  // namespace

double normal_tail(double x) { return std::erfc(x / std::numbers::sqrt2) / 2; }

double chi_squared_tail(double x, double degrees) {
  if (std::isnan(x) || !(degrees > 0)) return not_a_number;
  return std::isinf(x) ? 0 : boost::math::gamma_q(degrees / 2, std::max(x, 0.0) / 2, Policy());
}

double fisher_tail(double x, double degrees_above, double degrees_below) {
  if (std::isnan(x) || !(degrees_above > 0 && degrees_below > 0)) return not_a_number;
  const double share = degrees_below / (degrees_below + degrees_above * std::max(x, 0.0));
  return boost::math::ibeta(degrees_below / 2, degrees_above / 2, share, Policy());
}

double normal_quantile(double probability) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, Policy());
}

double truncated_beta_quantile(double a, double b, Interval range, double probability) {
  const double low = boost::math::ibeta(a, b, range.from, Policy());
  const double high = boost::math::ibeta(a, b, range.to, Policy());
  return std::clamp(boost::math::ibeta_inv(a, b, std::lerp(low, high, probability), Policy()), range.from, range.to);
}

double sample_quantile(std::span<const double> sorted, double probability) {
  if (sorted.empty()) return not_a_number;
  const double place = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

}  // namespace longtau

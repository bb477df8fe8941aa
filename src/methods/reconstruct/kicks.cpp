#include "methods/reconstruct/kicks.hpp"

#include <cmath>
#include <limits>

#include "numerics/distributions.hpp"

namespace longtau::reconstruction {
namespace {

/// With fewer kicks a share is too far from normal to enter a test.
constexpr double fewest_kicks = 10;

/// Wald's test that some differences are zero, when they have independent errors and one error in common.
class WaldTest {
 public:
  void add(double difference, double variance) {
    if (!(variance > 0)) return;
    squares_ += difference * difference / variance;
    sum_ += difference / variance;
    weight_ += 1 / variance;
    terms_ += 1;
  }
  double pvalue(double common) const {
    if (terms_ == 0) return std::numeric_limits<double>::quiet_NaN();
    // Sherman and Morrison's inverse of a diagonal covariance plus a constant.
    const double shared = common * common * sum_ * sum_ / (1 + common * common * weight_);
    return chi_squared_tail(std::fmax(squares_ - shared, 0), terms_);
  }

 private:
  double squares_ = 0;
  double sum_ = 0;
  double weight_ = 0;
  double terms_ = 0;
};

/// Compares the share of upward kicks in `a` with that in `b`.
void compare(WaldTest& test, const Tally& a, const Tally& b) {
  if (a.total() < fewest_kicks || b.total() < fewest_kicks) return;
  const double total = a.total() + b.total();
  const double pooled = (a.up() + b.up()) / total;
  test.add(a.up() / a.total() - b.up() / b.total(),
           pooled * (1 - pooled) * (1 / a.total() + 1 / b.total()) * total / (total - 1));
}

}  // namespace

double Tally::evidence() const {
  double sum = 0;
  for (const double count : by_side) sum += count > 0 ? count * std::log(2 * count / total()) : 0;
  return sum;
}

Kicks Kicks::shortened(int signs) const {
  Kicks fewer(signs);
  for (std::size_t context = 1; context < after.size(); ++context) {
    fewer.add(shorten(context, signs), false, after[context].down());
    fewer.add(shorten(context, signs), true, after[context].up());
  }
  return fewer;
}

double Kicks::evidence() const {
  double sum = 0;
  for (const Tally& tally : after) sum += tally.evidence();
  return sum;
}

int Kicks::best_order(int highest) const {
  const Kicks pooled = shortened(0);
  const double penalty = std::log(std::log(pooled.after[1].total()));
  int best = 1;
  double most = -std::numeric_limits<double>::infinity();
  for (int signs = 1; signs <= highest; ++signs) {
    double criterion = 0;
    for (const Tally& tally : shortened(signs).after) criterion += tally.total() > 0 ? tally.evidence() - penalty : 0;
    if (criterion > most) {
      most = criterion;
      best = signs;
    }
  }
  return best;
}

double Kicks::symmetry_pvalue(double common) const {
  const std::size_t patterns = after.size() / 2;
  WaldTest test;
  for (std::size_t context = patterns + patterns / 2; context < after.size(); ++context) {
    compare(test, after[context], after[context ^ (patterns - 1)].mirrored());
  }
  return test.pvalue(2 * common);
}

double Kicks::persistence_pvalue(double common) const {
  WaldTest test;
  for (std::size_t context = after.size() / 2; context < after.size(); ++context) {
    const Tally& tally = after[context];
    if (tally.total() >= fewest_kicks) test.add(tally.up() / tally.total() - 0.5, 0.25 / tally.total());
  }
  return test.pvalue(common);
}

double Kicks::order_pvalue(int signs) const {
  WaldTest test;
  for (int longer = signs + 1; longer <= order; ++longer) {
    const Kicks kicks = shortened(longer);
    for (std::size_t context = kicks.after.size() / 2; context < kicks.after.size(); context += 2) {
      compare(test, kicks.after[context], kicks.after[context + 1]);
    }
  }
  return test.pvalue(0);
}

}  // namespace longtau::reconstruction

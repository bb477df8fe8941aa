// How often the sign of the last increment continues, after each pattern of signs: p(k) after a rise and q(k) after
// a fall.
#include "numerics/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "longtau/catalogue.hpp"
#include "numerics/distributions.hpp"

namespace longtau {
namespace {

/// The values count each word of order + 1 signs, then the zero increments, then the words lost to those and to gaps.
class Words final : public Accumulator {
 public:
  Words(int order, bool of_increments)
      : length_(order + 1), of_increments_(of_increments), counts_((std::size_t{2} << order) + 2) {}

  void push(std::span<const double> samples) override {
    if (!of_increments_ && std::isnan(last_)) {
      last_ = samples.front();
      samples = samples.subspan(1);
    }
    const std::uint64_t mask = (std::uint64_t{1} << length_) - 1;
    State s = state_;
    double last = last_;
    for (const double x : samples) {
      const double before = of_increments_ ? 0 : last;
      last = x;
      s.word = (s.word << 1 | static_cast<std::uint64_t>(x > before)) & mask;
      ++s.seen;
      if (x == before) {
        s.clean = 0;
        ++counts_[mask + 1];
      } else {
        ++s.clean;
      }
      if (s.seen >= length_) ++counts_[s.clean >= length_ ? s.word : mask + 2];
    }
    state_ = s;
    last_ = last;
  }

  void gap(std::uint64_t missing) override {
    // A gap in values also hides the increment that ends on the first value after it.
    const bool opens = !of_increments_ && !std::isnan(last_);
    const std::uint64_t before = std::max(state_.seen, length_ - 1);
    state_.seen += missing + (opens ? 1 : 0);
    counts_.back() += std::max(state_.seen, before) - before;
    state_.clean = 0;
    last_ = not_a_number;
  }

  Sums take() override {
    Sums sums{{}, {counts_.begin(), counts_.end()}};
    std::ranges::fill(counts_, 0);
    return sums;
  }
  void archive(Archive& archive) override { archive(counts_, state_, last_); }

 private:
  struct State {
    std::uint64_t word = 0;
    std::uint64_t seen = 0;   ///< increments so far
    std::uint64_t clean = 0;  ///< of those, in a row with a sign
  };

  std::uint64_t length_;
  bool of_increments_;
  std::vector<std::uint64_t> counts_;
  State state_;
  double last_ = not_a_number;
};

/// For one k: how often the pattern came up ending in a rise and in a fall, and how often the sign then continued.
struct Tally {
  double rises = 0, rises_continued = 0, falls = 0, falls_continued = 0;

  double pooled() const { return (rises_continued + falls_continued) / (rises + falls); }
  /// Whether the normal approximation holds for p - q.
  bool is_ample() const { return std::min(rises, falls) * std::min(pooled(), 1 - pooled()) >= 5; }

  /// The share of `part` in this tally's standardised difference between p and q.
  double score(const Tally& part) const {
    const double excess =
        (part.rises_continued - pooled() * part.rises) / rises - (part.falls_continued - pooled() * part.falls) / falls;
    return excess / std::sqrt(pooled() * (1 - pooled()) * (1 / rises + 1 / falls));
  }
};

/// Tests whether the parts' scores have mean zero, against their own scatter: an F test with the degrees of freedom of
/// Huynh and Feldt (1976). Unlike the chi-squared test it holds when memory reaches beyond the patterns.
double pvalue_from_scatter(std::vector<std::vector<double>> scores) {
  const auto parts = static_cast<double>(scores.size());
  const std::size_t size = scores.front().size();
  double signal = 0;
  for (std::size_t k = 0; k < size; ++k) {
    double mean = 0;
    for (const std::vector<double>& part : scores) mean += part[k] / parts;
    for (std::vector<double>& part : scores) part[k] -= mean;
    signal += parts * mean * mean;
  }
  double trace = 0;
  double trace_of_square = 0;
  for (const std::vector<double>& a : scores) {
    trace += std::inner_product(a.begin(), a.end(), a.begin(), 0.0);
    for (const std::vector<double>& b : scores)
      trace_of_square += std::pow(std::inner_product(a.begin(), a.end(), b.begin(), 0.0), 2);
  }
  const double box = trace * trace / trace_of_square;
  const double degrees =
      std::clamp((parts * box - 2) / std::max(parts - 1 - box, 1e-9), 1.0, static_cast<double>(size));

  return fisher_tail(signal / (trace / (parts - 1)), degrees, degrees * (parts - 1));
}

/// The share of random sign changes of the parts that give a larger total than the true signs. Symmetry makes all signs
/// equally likely, so this is exact, but it cannot go far below one in 2^(parts - 1).
double pvalue_from_signs(const std::vector<std::vector<double>>& scores) {
  constexpr int trials = 4000;
  std::vector<double> products;
  for (const std::vector<double>& a : scores) {
    for (const std::vector<double>& b : scores)
      products.push_back(std::inner_product(a.begin(), a.end(), b.begin(), 0.0));
  }
  std::mt19937_64 random;
  int larger = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const std::uint64_t changed = random();
    double loss = 0;  // a quarter of what the squared total loses
    for (std::size_t a = 0; a < scores.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b)
        loss += static_cast<double>((changed >> a ^ changed >> b) & 1) * products[a * scores.size() + b];
    }
    larger += loss < 0 ? 1 : 0;
  }
  return static_cast<double>(larger) / trials;
}

class Patterns final : public Analysis {
 public:
  static constexpr std::string_view name = "patterns";
  static constexpr std::string_view summary =
      "p(k) and q(k): how often a rise or a fall continues after each pattern of signs";

  struct Params {
    std::int64_t order = 7;
    void describe(Fields& fields) {
      fields.add("order", order, "signs in a pattern").within(closed(1, max_pattern_order));
    }
  };

  Patterns(const Params& params, const Channel& channel) : order_(static_cast<int>(params.order)), channel_(channel) {}

  std::unique_ptr<Accumulator> start() const override {
    return std::make_unique<Words>(order_, channel_.name.starts_with("increments"));
  }
  Cost cost() const override { return {1, std::ldexp(32.0, order_)}; }

  Record estimate(const Sums& sums) const override {
    const std::vector<Tally> tallies = tally(sums);
    std::vector<double> k, p, q, rises, falls, pooled;
    double sum = 0;
    double seen = 0;
    for (const Tally& t : tallies) {
      k.push_back(static_cast<double>(k.size() + 1));
      p.push_back(t.rises_continued / t.rises);
      q.push_back(t.falls_continued / t.falls);
      rises.push_back(t.rises);
      falls.push_back(t.falls);
      pooled.push_back(t.pooled());
      sum += (t.rises > 0 ? p.back() : 0) + (t.falls > 0 ? q.back() : 0);
      seen += (t.rises > 0 ? 1 : 0) + (t.falls > 0 ? 1 : 0);
    }
    const double ties = sums.values.end()[-2];
    if (seen == 0) {
      throw Failure(fmt::format("there are no {} increments in a row with a sign; the series is {}", order_ + 1,
                                ties > 0 ? "constant, or too coarsely rounded" : "too short"));
    }

    Record record;
    record.abscissa("k", "pattern k", k);
    record.curve("p", "p(k), a rise continues", {"k"}, std::move(p));
    record.curve("q", "q(k), a fall continues", {"k"}, std::move(q)).drawn_with("p");
    record.scalar("mean", "mean of all p and q", sum / seen);
    record.curve("p_count", "patterns that end in a rise", {"k"}, std::move(rises)).detail();
    record.curve("q_count", "patterns that end in a fall", {"k"}, std::move(falls)).detail();
    record.scalar("ties", "zero increments", ties).detail();
    record.scalar("left_out", "patterns left out for a zero increment or a gap", sums.values.back()).detail();
    add_smooth_order(record, pooled);
    if (sums.values.back() > 0) {
      record.notes.push_back(
          fmt::format("{:.0f} patterns that hold a zero increment (there are {:.0f}) or a gap were left out.",
                      sums.values.back(), ties));
    }
    if (seen < static_cast<double>(2 * k.size())) {
      record.notes.push_back(fmt::format("{:.0f} of the {} patterns never came up and are not in the mean.",
                                         static_cast<double>(2 * k.size()) - seen, 2 * k.size()));
    }
    return record;
  }

  Record summarise(std::vector<Sums> parts) const override {
    Record record = Analysis::summarise(parts);
    record.scalar("symmetry_pvalue", "p-value of p(k) = q(k)", symmetry_pvalue(parts)).exact = true;
    return record;
  }

 private:
  std::vector<Tally> tally(const Sums& sums) const {
    const std::vector<std::uint32_t> ranks = pattern_ranks(order_);
    std::vector<Tally> tallies(ranks.size() / 2);
    for (std::size_t pattern = 0; pattern < ranks.size(); ++pattern) {
      const double down = sums.values[2 * pattern];
      const double up = sums.values[2 * pattern + 1];
      Tally& t = tallies[ranks[pattern]];
      (pattern % 2 == 1 ? t.rises : t.falls) = up + down;
      (pattern % 2 == 1 ? t.rises_continued : t.falls_continued) = pattern % 2 == 1 ? up : down;
    }
    return tallies;
  }

  /// The numbering of the patterns under which the persistence falls without jumps.
  static void add_smooth_order(Record& record, const std::vector<double>& pooled) {
    std::vector<std::size_t> order(pooled.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return std::isnan(pooled[i]) ? -1 : pooled[i]; });
    std::vector<double> rank(pooled.size());
    std::vector<double> sorted;
    for (const std::size_t i : order) {
      sorted.push_back(pooled[i]);
      rank[i] = static_cast<double>(sorted.size());
    }
    record.curve("k_smooth", "rank of the pattern by persistence", {"k"}, std::move(rank)).detail();
    record.curve("p_smooth", "p and q pooled, in falling order", {"k"}, std::move(sorted)).reference_for("p");
  }

  double symmetry_pvalue(const std::vector<Sums>& parts) const {
    constexpr std::size_t most_groups = 64;
    const std::vector<Tally> whole = tally(merge(*this, parts));
    const auto ample = static_cast<std::size_t>(std::ranges::count_if(whole, &Tally::is_ample));
    if (ample == 0) return not_a_number;
    std::vector<std::vector<double>> scores(std::min(parts.size(), most_groups), std::vector<double>(ample));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::vector<Tally> part = tally(parts[i]);
      auto score = scores[i % scores.size()].begin();
      for (std::size_t k = 0; k < whole.size(); ++k) {
        if (whole[k].is_ample()) *score++ += whole[k].score(part[k]);
      }
    }
    if (scores.size() >= 4) {
      // Under long memory each path has a tilt of its own, which makes small p-values of the F test too small.
      const double pvalue = pvalue_from_scatter(scores);
      return pvalue < 0.2 ? std::max(pvalue, pvalue_from_signs(scores)) : pvalue;
    }
    double squares = 0;
    for (const Tally& t : whole) squares += t.is_ample() ? std::pow(t.score(t), 2) : 0;
    return chi_squared_tail(squares, static_cast<double>(ample));
  }

  int order_;
  Channel channel_;
};

}  // namespace

void add_patterns(Catalogue& catalogue) { catalogue.add_analysis<Patterns>(); }

}  // namespace longtau

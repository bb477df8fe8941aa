#include "analyses/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numerics/gaps.hpp"

namespace longtau {

void WildSetting::describe(Fields& fields) {
  fields
      .add("wild_samples", choice,
           "a few samples far from their neighbours; auto drops them from a measured series, unless a range is given")
      .one_of({"auto", "drop", "keep"});
}

bool WildSetting::drops(const Channel& channel, bool ranges_given) const {
  return choice == "auto" ? channel.measured && !ranges_given : choice == "drop";
}

void ScalingCounts::add(const ScalingCounts& other) {
  replicas += other.replicas;
  wild += other.wild;
  bridged += other.bridged;
}

void ScalingCounts::declare(Outputs& outputs) {
  outputs.scalar("wild", "wild samples that were left out").detail();
  outputs.scalar("bridged", "samples in short gaps, which were bridged").detail();
}

void ScalingCounts::report(Record& record) const {
  record.set("wild", wild);
  record.set("bridged", bridged);
  if (wild > 0) {
    record.notes.push_back(fmt::format("{:.0f} wild {} left out; `wild_samples: keep` keeps {}.", wild,
                                       wild == 1 ? "sample was" : "samples were", wild == 1 ? "it" : "them"));
  }
}

std::vector<Sums> read_in_blocks(Accumulator& accumulator, std::span<const double> series, std::uint64_t blocks) {
  // A short series gets half as many, so that they hold some windows each.
  constexpr std::size_t short_block = 128;
  blocks = std::clamp<std::uint64_t>(series.size() / short_block, (blocks + 1) / 2, blocks);
  std::vector<Sums> sums;
  for (std::size_t block = 1, from = 0; block <= blocks; ++block) {
    const std::size_t end = series.size() * block / blocks;
    split_at_gaps(
        series.subspan(from, end - from),
        [&](std::span<const double> run) {
          for (std::size_t done = 0; done < run.size(); done += Model::block)
            accumulator.push(run.subspan(done, std::min(run.size() - done, Model::block)));
        },
        [&](std::size_t missing) { accumulator.gap(missing); });
    from = end;
    if (block == blocks) accumulator.finish({});
    sums.push_back(accumulator.take());
  }
  return sums;
}

void report_range(Record& record, std::span<const double> abscissa, std::span<const std::size_t> points) {
  record.set("fit_from", points.empty() ? not_a_number : abscissa[points.front()]);
  record.set("fit_to", points.empty() ? not_a_number : abscissa[points.back()]);
}

void note_lost_slope(Record& record, const ScalingFit& fit) {
  if (!std::isnan(fit.slope())) return;
  record.notes.emplace_back(
      fit.points().size() < 2
          ? "There is no exponent, since too little of the series is left to fit."
          : "There is no exponent: in the fitted range, what the gaps leave unknown drowns the series.");
}

void require_finite(const PowerCurve& curve) {
  if (std::ranges::any_of(curve.total, [](double x) { return std::isinf(x); }))
    throw Failure("the values are so large that their squares overflow");
}

}  // namespace longtau

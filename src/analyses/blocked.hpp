/// Errors for analyses that need a whole series at once.
#pragma once

#include <algorithm>

#include "longtau/analysis.hpp"

namespace longtau {

/// analyse() returns the sums of `blocks` consecutive parts of the series, one after the other. They are added up for
/// each replica, unless there is only one: then they stand in for replicas in the jackknife.
class BlockedSeries : public WholeSeries {
 public:
  static constexpr std::size_t blocks = 16;
  using WholeSeries::WholeSeries;

  /// From the sums of any number of blocks, added up.
  virtual Record estimate_total(std::span<const double> total) const = 0;

  Record estimate(const Sums& sums) const final {
    std::vector<double> total(sums.values.size() / blocks);
    for (std::size_t i = 0; i < sums.values.size(); ++i) total[i % total.size()] += sums.values[i];
    return estimate_total(total);
  }

  Record summarise(std::vector<Sums> parts) const final {
    if (parts.size() > 1) return Analysis::summarise(std::move(parts));
    const std::vector<double> whole = std::move(parts.front().values);
    const std::size_t width = whole.size() / blocks;
    parts.assign(blocks, {{}, std::vector<double>(whole.size())});
    for (std::size_t block = 0; block < blocks; ++block) {
      std::copy_n(whole.data() + block * width, width, parts[block].values.begin());
    }
    return Analysis::summarise(std::move(parts));
  }

 protected:
  static std::size_t block_of(std::size_t sample, std::size_t length) { return sample * blocks / length; }
};

}  // namespace longtau

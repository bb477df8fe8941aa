#include "longtau/analysis.hpp"

namespace longtau {

std::unique_ptr<Accumulator> WholeSeries::start() const { return nullptr; }

Cost WholeSeries::cost() const {
  const double series = partner().empty() ? 1 : 2;
  return {20, series * sizeof(double) * static_cast<double>(channel_.length)};
}

}  // namespace longtau

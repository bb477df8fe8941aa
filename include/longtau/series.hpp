/// Simulating and analysing single series in memory, with the engine that runs sweeps.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "longtau/catalogue.hpp"
#include "longtau/value.hpp"

namespace longtau {

/// Runs one analysis on `samples`, in which NaN marks a missing value. `analysis` is a map with a `type`, as in an
/// experiment file: `analyse(x, Value::map({{"type", "dfa"}, {"order", 2}})).value("hurst")`.
/// Throws InputError for bad settings and Failure where the series cannot give the estimate.
Record analyse(std::span<const double> samples, const Value& analysis, Kind kind = Kind::series, double dt = 1,
               const Catalogue& catalogue = standard_catalogue());

/// One channel (by default the first) of one replica of `model`, a map with a `type`. These are the very samples
/// that an experiment with the same seed and model analyses.
std::vector<double> simulate(const Value& model, std::uint64_t seed = 0, std::uint64_t replica = 0,
                             const std::string& channel = {}, const Catalogue& catalogue = standard_catalogue());

}  // namespace longtau

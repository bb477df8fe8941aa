/// Telling long memory from its imitations.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "longtau/fields.hpp"
#include "methods/memory/survey.hpp"

namespace longtau::memory {

enum class Verdict {
  none,       ///< no scaling at long scales
  spurious,   ///< scaling that a Markov diffusion or level shifts explain
  genuine,    ///< scaling that they do not explain
  undecided,  ///< the series cannot tell
};
inline constexpr std::array<std::string_view, 4> verdict_names{"none", "spurious", "true", "undecided"};

/// The findings on which a verdict can rest.
enum class Ground {
  white,
  returning,
  relaxation,
  local_diffusion,
  level_shifts,
  power_law,
  driven,
  too_short,
  featureless,
  imprecise,
  cycle,
  smooth,
  intermittent,
  too_coarse,
  narrow,
  curved,
};

/// Plain numbers, so that it can be stored with a replica.
struct Judgement {
  Ground ground = Ground::too_short;
  double hurst = not_a_number;                  ///< of the noise that makes, or drives, the series
  double error = not_a_number;                  ///< of `hurst`
  double pvalue = not_a_number;                 ///< of the explanation without long memory that comes closest
  Interval scales{not_a_number, not_a_number};  ///< in samples, over which the ground was seen

  Verdict verdict() const;
  std::string reason() const;
};

inline constexpr double fewest_known_samples = 1024;

Judgement judge(const Survey& survey);

}  // namespace longtau::memory

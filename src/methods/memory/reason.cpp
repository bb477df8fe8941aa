/// What each ground means, as a verdict and in words.
#include <fmt/format.h>

#include <cmath>

#include "methods/memory/verdict.hpp"

namespace longtau::memory {

Verdict Judgement::verdict() const {
  switch (ground) {
    case Ground::white:
    case Ground::returning:
    case Ground::relaxation:
      return Verdict::none;
    case Ground::local_diffusion:
    case Ground::level_shifts:
      return Verdict::spurious;
    case Ground::power_law:
    case Ground::driven:
      return Verdict::genuine;
    default:
      return Verdict::undecided;
  }
}

std::string Judgement::reason() const {
  const std::string found =
      fmt::format("H = {:.2f} +- {:.2f} from {:.0f} to {:.0f} samples", hurst, error, scales.from, scales.to);
  switch (ground) {
    case Ground::white:
      return fmt::format("no scaling at long scales: {}", found);
    case Ground::returning:
      return fmt::format("fluctuations are undone within a finite time, and leave no scaling beyond {:.0f} samples",
                         scales.from);
    case Ground::relaxation:
      return fmt::format("one relaxation time, of about {:.0f} samples, accounts for every scale",
                         std::ceil(scales.from));
    case Ground::local_diffusion:
      return fmt::format("it scales, but away from its extremes it moves like a Markov diffusion: {}", found);
    case Ground::level_shifts:
      return "it scales, but level shifts or a slow Markov process, plus white noise, account for every scale";
    case Ground::power_law:
      return fmt::format("one power law holds out to the longest scale, evenly in time: {}", found);
    case Ground::driven:
      return fmt::format("away from its extremes it moves as no Markov diffusion does: {}", found);
    case Ground::too_short:
      return fmt::format("too short: it takes at least {:.0f} samples, in stretches without long gaps",
                         fewest_known_samples);
    case Ground::featureless:
      return "nothing fluctuates: the series is constant, a straight line or a short cycle repeated exactly";
    case Ground::imprecise:
      return fmt::format("too short, or too dominated by a few bursts, to tell weak memory from none: {}", found);
    case Ground::cycle:
      return fmt::format("a cycle with a period between about {:.0f} and {:.0f} samples hides the scaling", scales.from,
                         scales.to);
    case Ground::smooth:
      return fmt::format("a smooth trend or a slow cycle dominates beyond {:.0f} samples", scales.from);
    case Ground::intermittent:
      return fmt::format("it scales ({}), but through bursts or jumps, as a process without memory also can", found);
    case Ground::too_coarse:
      return "too coarse: it scales, but noise or rounding hides how it moves until it has crossed its range";
    case Ground::narrow:
      return fmt::format("too few scales to tell long memory from short: {}", found);
    case Ground::curved:
      break;
  }
  return "the exponent changes with scale, and neither one power law nor a Markov process accounts for it";
}

}  // namespace longtau::memory

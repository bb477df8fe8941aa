#include "methods/reconstruct/notes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "methods/reconstruct/thresholds.hpp"

namespace longtau::reconstruction {
namespace {

using Sentences = std::vector<std::string>;

bool is_asymmetric(const Reconstruction& result) { return result.symmetry_pvalue < threshold::significant; }

bool is_pushed(const Reconstruction& result) {
  return std::abs(result.well.push.value) > 3 * result.well.push.error && has_persistence(result);
}

/// A level to about a thousandth of the series' range, however far from zero that lies.
std::string level_text(double y, const Reconstruction& result) {
  const double unit = std::pow(10, std::floor(std::log10(result.extremes.to - result.extremes.from)) - 2);
  return fmt::format("{:.12g}", std::round(y / unit) * unit + 0.0);  // adding 0 drops the sign of -0
}

std::string listed(const Sentences& items) {
  if (items.size() == 1) return items.front();
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

/// What the account has besides the plain model.
Sentences ingredients(const Reconstruction& result) {
  Sentences parts;
  const Instrument& instrument = result.instrument;
  if (instrument.continuous) parts.emplace_back("a diffusion in continuous time that is sampled slowly");
  if (instrument.rounding > 0) parts.push_back(fmt::format("rounding to {:.6g}", instrument.rounding));
  if (instrument.noisy) {
    parts.push_back(fmt::format("white observation noise of standard deviation {:.3g}{}", instrument.noise.value,
                                instrument.rounding > 0 ? " in all" : ""));
  }
  if (result.kicks.family == KickFamily::student) {
    parts.push_back(fmt::format("kicks of Student's law with {:.3g} degrees of freedom", result.kicks.shape.value));
  } else if (result.kicks.family == KickFamily::exponential_power) {
    parts.push_back(fmt::format("kicks whose density falls as exp(-|z|^{:.3g})", result.kicks.shape.value));
  }
  return parts;
}

void add_verdict(Sentences& text, const Reconstruction& result, Validity validity) {
  const FitTest& fit = result.fit;
  const Sentences parts = ingredients(result);
  if (validity == Validity::all) {
    if (!parts.empty()) text.push_back(fmt::format("The simplest account has {}.", listed(parts)));
    if (fit.pvalue >= threshold::fits) return;
    text.push_back(fmt::format("The model may not fit (p = {:.1g}), and then the errors are too small: {}.", fit.pvalue,
                               describe(fit.worst)));
    return;
  }
  const Misfit cause = validity == Validity::drift ? fit.worst : fit.drift_worst;
  text.push_back(fmt::format("The model does not fit{}: {}. {}.", parts.empty() ? "" : ", even with " + listed(parts),
                             describe(cause), remedy(cause)));
  text.emplace_back(
      validity == Validity::drift
          ? "That concerns the sizes of the kicks alone, so the drift, the potential, their wells, p and q are given."
          : "Only the standard reconstruction is given. It describes the steps as they were recorded, "
            "and counts the effects of noise and persistence as drift.");
}

void add_zeros(Sentences& text, const Reconstruction& result, const Zeros& zeros, const char* curve) {
  Sentences parts;
  for (const auto& [levels, noun] : {std::pair{&zeros.wells, "well"}, std::pair{&zeros.barriers, "barrier"}}) {
    Sentences places;
    for (const Estimate& level : *levels) places.push_back(level_text(level.value, result));
    if (places.empty()) continue;
    parts.push_back(
        fmt::format("{} {}{} at y = {}", places.size(), noun, places.size() > 1 ? "s" : "", listed(places)));
  }
  if (!parts.empty()) text.push_back(fmt::format("The {} has {}.", curve, fmt::join(parts, ", and ")));
}

/// The answer to the question whether the well is displaced or the series is pushed off it.
void add_shift(Sentences& text, const Reconstruction& result) {
  const Well& well = result.well;
  if (std::isnan(well.centre)) {
    text.emplace_back("The series is not clearly drawn to any level, so no well is located.");
  } else if (is_pushed(result)) {
    std::string bottom = fmt::format("at y = {}", level_text(well.bottom.value, result));
    if (std::isnan(well.bottom.value)) {
      bottom =
          fmt::format("{} the levels that the series visits, if there is one", well.push.value > 0 ? "below" : "above");
      if (!std::isnan(well.extrapolated)) {
        bottom += fmt::format("; a straight drift would put it at {}", level_text(well.extrapolated, result));
      }
    }
    text.push_back(fmt::format("{} persistence holds the series at y = {}. The bottom of the well lies {}.",
                               is_asymmetric(result) ? "Asymmetric" : "Symmetric", level_text(well.centre, result),
                               bottom));
  } else if (has_persistence(result)) {
    text.push_back(fmt::format("The series sits at y = {} because its well is there: no shift is seen.",
                               level_text(well.centre, result)));
  }
}

void add_sampling(Sentences& text, const Reconstruction& result, double dt) {
  if (!has_persistence(result)) {
    text.emplace_back(
        "No persistence is seen at this sampling rate, but persistence between the samples cannot be ruled out: a "
        "thinned persistent series can look the same. Its push would be part of this drift and move the wells, and "
        "the errors do not include that. Only faster sampling can tell the two apart.");
  }
  const double rate = relaxation(result.bins, dt);
  if (result.instrument.continuous || !(rate > threshold::slow_relaxation)) return;
  text.push_back(rate >= threshold::full_relaxation
                     ? "Successive samples are all but independent, so the drift only mirrors the sampling rate."
                     : fmt::format("The series relaxes by {:.2g}% from one sample to the next. Drift and diffusion are "
                                   "those of one such step; in continuous time they would be larger.",
                                   100 * rate));
}

}  // namespace

std::string account_name(const Reconstruction& result) {
  Sentences parts;
  if (result.instrument.continuous) parts.emplace_back("slow sampling");
  if (result.instrument.noisy) parts.emplace_back("observation noise");
  if (result.instrument.rounding > 0) parts.emplace_back("rounding");
  if (result.kicks.family == KickFamily::student) parts.emplace_back("Student kicks");
  if (result.kicks.family == KickFamily::exponential_power) parts.emplace_back("exponential-power kicks");
  return parts.empty() ? "clean" : listed(parts);
}

bool has_persistence(const Reconstruction& result) { return result.persistence_pvalue < threshold::significant; }

const char* shift_cause(const Reconstruction& result) {
  if (std::isnan(result.well.centre)) return "unknown";
  return !is_pushed(result) ? "none" : is_asymmetric(result) ? "asymmetry" : "persistence";
}

Sentences notes(const Reconstruction& result, Validity validity, const Landscape& zeros, double dt) {
  Sentences text;
  add_verdict(text, result, validity);
  if (const double share = result.ties / result.steps;
      share > threshold::ties && result.instrument.rounding == 0 && result.fit.worst != Misfit::repeats) {
    text.push_back(fmt::format(
        "{:.2g}% of the steps are exactly zero, so the series seems rounded or stuck; no pattern spans such a step.",
        100 * share));
  }
  const std::size_t explained = std::max<std::size_t>(zeros.drift.wells.size(), 1);
  const bool split = zeros.potential.wells.size() > explained;
  if (split) {
    add_zeros(text, result, zeros.potential, "effective potential");
    text.emplace_back(
        "That potential counts the diffusion as well as the drift: a series lingers where its kicks are small, and "
        "soon leaves the levels at which they are large.");
  }
  add_zeros(text, result, zeros.drift, split ? "drift alone" : "drift");
  const bool more_wells = zeros.standard.wells.size() > std::max(explained, zeros.potential.wells.size());
  if (validity == Validity::standard || more_wells) add_zeros(text, result, zeros.standard, "standard drift");
  if (validity == Validity::standard) return text;
  if (more_wells && !is_pushed(result)) {
    text.emplace_back(
        "The record dwells at those wells, but the model does not clearly have them: noise draws the standard drift "
        "towards every peak of the density, even one that is there by chance.");
  } else {
    add_shift(text, result);
  }
  add_sampling(text, result, dt);
  for (const double wall : {result.walls.low, result.walls.high}) {
    if (std::isnan(wall)) continue;
    text.push_back(fmt::format("A reflecting wall at y = {} is allowed for.", level_text(wall, result)));
  }
  return text;
}

}  // namespace longtau::reconstruction

/// The exponent of a power law by maximum likelihood, from a histogram.
#pragma once

#include <span>

#include "longtau/fields.hpp"

namespace longtau {

struct CountedBin {
  Interval edges;  ///< halfway between whole numbers, if the samples are whole
  double count;
};

/// The s for which x^s, cut off outside the adjoining `bins`, makes their counts most likely. For `integer` samples
/// the law is the discrete one. NaN if the samples lie in fewer than two bins, or s lies outside +-40.
double likeliest_exponent(std::span<const CountedBin> bins, bool integer);

/// Twice the log-likelihood by which that law with the exponent `s` falls short of the counts themselves.
double power_law_deviance(std::span<const CountedBin> bins, double s, bool integer);

}  // namespace longtau

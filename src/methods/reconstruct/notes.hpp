/// A reconstruction in words.
#pragma once

#include <string>
#include <vector>

#include "methods/reconstruct/reconstruct.hpp"
#include "methods/reconstruct/well.hpp"

namespace longtau::reconstruction {

/// How much of a reconstruction the test of fit leaves standing.
enum class Validity { all, drift, standard };

/// Such as "observation noise, Student kicks"; "clean" if the plain model serves.
std::string account_name(const Reconstruction& result);

bool has_persistence(const Reconstruction& result);
/// `asymmetry`, `persistence`, `none` or `unknown`.
const char* shift_cause(const Reconstruction& result);

/// The wells and barriers of each curve.
struct Landscape {
  Zeros drift;
  Zeros potential;
  Zeros standard;
};

std::vector<std::string> notes(const Reconstruction& result, Validity validity, const Landscape& zeros, double dt);

}  // namespace longtau::reconstruction

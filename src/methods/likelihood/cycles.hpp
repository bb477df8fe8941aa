/// Taking strict cycles, such as seasons, and a straight trend out of a noise, where they stand far above its spectrum.
#pragma once

#include <vector>

#include "methods/likelihood/noise.hpp"

namespace longtau::likelihood {

/// Subtracts the sinusoid that fits each sharp line in the periodogram, and returns their periods in samples, the
/// strongest first. A few Gaussian noises in a thousand lose one by chance, which costs them a single frequency.
std::vector<double> remove_cycles(Noise& noise);

/// Subtracts the straight line that fits best if it is far steeper than the slowest fluctuations about it explain.
bool remove_trend(Noise& noise);

}  // namespace longtau::likelihood

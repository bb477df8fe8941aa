// The functions of formulas, on a vector. Highway includes it once for each target, hence the toggling guard.
#if defined(LONGTAU_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LONGTAU_FUNCTIONS_INL
#undef LONGTAU_FUNCTIONS_INL
#else
#define LONGTAU_FUNCTIONS_INL
#endif

#include "formula/formula.hpp"
#include "simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace longtau::simd::HWY_NAMESPACE {

/// f(first), or f(first, second) if `operation` is binary. Results are within 1e-12 of the scalar function's, relative
/// to their size or, near a zero of a circular function, to 1.
V apply_function(const Operation& operation, V first, V second);

}  // namespace longtau::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

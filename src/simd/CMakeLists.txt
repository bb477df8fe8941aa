pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
longtau_layer(simd USES formula LINKS PkgConfig::hwy)
# AVX-512, AVX2, NEON and the one-lane fallback. The kernels keep vectors in arrays, which SVE and RVV do not allow.
target_compile_definitions(longtau_simd PRIVATE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
# Loops over arrays of vectors must unroll early, so that the arrays live in registers.
target_compile_options(longtau_simd PRIVATE $<$<CONFIG:Release>:-O3> -fno-tree-vectorize)

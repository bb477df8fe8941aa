find_package(benchmark REQUIRED)
pkg_check_modules(baseline REQUIRED IMPORTED_TARGET gsl fftw3)

# Built as its user would build it, for this very processor and with none of the project's settings.
add_executable(bench_baseline baseline.cpp)
target_compile_options(bench_baseline PRIVATE -O3 -march=native -fopenmp-simd -ffp-contract=fast -Wall -Wextra
  $<$<BOOL:${LONGTAU_WERROR}>:-Werror>)
target_compile_definitions(bench_baseline PRIVATE HAVE_INLINE)
target_link_libraries(bench_baseline PRIVATE PkgConfig::baseline)

add_executable(bench_kernels kernels.cpp)
target_link_libraries(bench_kernels PRIVATE longtau_numerics benchmark::benchmark_main)

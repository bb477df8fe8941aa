pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost REQUIRED)
longtau_layer(numerics USES core simd LINKS PkgConfig::fftw Eigen3::Eigen Boost::headers)
# Its loops over the polynomial order must unroll into registers; packing them in pairs stalls on store forwarding.
set_source_files_properties(detrending.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fno-tree-vectorize")

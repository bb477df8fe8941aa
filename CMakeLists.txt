cmake_minimum_required(VERSION 3.22)
project(longtau VERSION 1.0.0 LANGUAGES C CXX
  DESCRIPTION "Simulate, sweep and analyse time series with memory")

option(LONGTAU_TESTS "Build the tests" OFF)
option(LONGTAU_BENCH "Build the benchmarks" OFF)
option(LONGTAU_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
include(scripts/cmake/layer.cmake)

# From the bottom up: a folder uses only those before it.
foreach(folder formula core simd numerics methods table hdf5 yaml models analyses engine experiment journal sweep mpi report cli)
  add_subdirectory(src/${folder})
endforeach()

if(LONGTAU_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LONGTAU_BENCH)
  add_subdirectory(bench)
endif()

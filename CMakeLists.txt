cmake_minimum_required(VERSION 3.23)
project(
  restride
  VERSION 0.3.0
  DESCRIPTION "N-D copies, batches and MPI exchanges at memory speed, on Kokkos"
  LANGUAGES CXX)

option(RESTRIDE_BUILD_BENCH "Build restride-bench" ${PROJECT_IS_TOP_LEVEL})
option(RESTRIDE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RESTRIDE_BUILD_PYTHON "Build the Python module" OFF)
option(RESTRIDE_ENABLE_MPI "Build restride::exchange, and let restride-bench run on many ranks" OFF)
option(RESTRIDE_ENABLE_FORTRAN "Build the Fortran module, restride::fortran" OFF)
option(RESTRIDE_INSTALL "Install the library and its CMake package" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The project has no C++ modules, and the scan for them does not work through nvcc_wrapper.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# By default Intel's compiler assumes that there are no NaNs, and flushes subnormal numbers to zero.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)

include(GNUInstallDirs)
# An enclosing project may have built or found Kokkos already.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "restride needs Kokkos 3.4 or later, and found none that it can use. "
                        "Put its prefix in the environment variable CMAKE_PREFIX_PATH. "
                        "docs/install.md says how to get one.")
  endif()
endif()
set(RESTRIDE_KOKKOS_DEVICES "${Kokkos_DEVICES}" CACHE INTERNAL "Reported by quickstart")
include(cmake/CheckBackEnds.cmake)
restride_check_back_ends()
include(cmake/RepairKokkosTarget.cmake)
include(cmake/UseKokkos.cmake)
include(cmake/Warnings.cmake)
include(cmake/InstallRpath.cmake)
if(RESTRIDE_ENABLE_FORTRAN)
  enable_language(Fortran)
endif()
if(RESTRIDE_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

add_subdirectory(src)
# Releases keep the API but not the layout of its structs, so each has a soname of its own.
set_target_properties(restride PROPERTIES VERSION ${PROJECT_VERSION})

if(RESTRIDE_BUILD_TESTS)
  enable_testing()
endif()
if(RESTRIDE_BUILD_BENCH)
  add_subdirectory(bench)
  add_subdirectory(bench/race)
  add_subdirectory(bench/report)
endif()
if(RESTRIDE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(RESTRIDE_BUILD_PYTHON)
  add_subdirectory(src/python)
endif()
if(RESTRIDE_INSTALL)
  include(cmake/Install.cmake)
endif()

# For CMAKE_PROJECT_restride_INCLUDE. This file of the benchmark is dozens of instances of Kokkos's
# own deep_copy, which are not ours to check and take minutes to compile with the sanitizers.
cmake_language(
  DEFER CALL set_property SOURCE bench/kokkos/deep_copy.cpp TARGET_DIRECTORY restride_bench_kokkos
  APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)

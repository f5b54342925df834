# For CMAKE_PROJECT_restride_INCLUDE. These files of the benchmark are dozens of instances of Kokkos's
# own deep_copy, which are not ours to check and take minutes to compile with the sanitizers.
cmake_language(
  DEFER CALL set_property SOURCE bench/kokkos/deep_copy.cpp bench/race/heats.cpp TARGET_DIRECTORY
  restride_bench_kokkos restride-race APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)

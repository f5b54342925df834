find_package(GTest 1.12 REQUIRED)
include(GoogleTest)

add_library(restride_fake_nvml MODULE fake_nvml.cpp)

add_executable(
  restride-bench-tests
  case_file_test.cpp
  deep_test.cpp
  fit_test.cpp
  main.cpp
  measure_test.cpp
  nvml_test.cpp
  oracle_test.cpp
  plans_test.cpp
  release_test.cpp
  results_test.cpp
  sectors_test.cpp
  sweep_test.cpp)
target_link_libraries(restride-bench-tests PRIVATE restride_bench GTest::gmock)
add_dependencies(restride-bench-tests restride_fake_nvml)
set_source_files_properties(
  deep_test.cpp nvml_test.cpp PROPERTIES COMPILE_DEFINITIONS
                                         FAKE_NVML="$<TARGET_FILE:restride_fake_nvml>")
set_source_files_properties(plans_test.cpp PROPERTIES COMPILE_DEFINITIONS
                                                      PLANS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/plans")
set_source_files_properties(
  release_test.cpp PROPERTIES COMPILE_DEFINITIONS
                              RELEASE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/release_0_1")
restride_enable_warnings(restride-bench-tests)
gtest_discover_tests(restride-bench-tests TEST_PREFIX bench. DISCOVERY_MODE PRE_TEST
                     DISCOVERY_TIMEOUT 120)

if(Kokkos_ENABLE_CUDA)
  add_test(NAME bench.node_check COMMAND restride-bench check)
  add_test(NAME bench.timer COMMAND restride-bench sweep --preset timer)
  set_tests_properties(bench.node_check bench.timer PROPERTIES LABELS bandwidth RUN_SERIAL ON)
endif()

# The program as its users run it. These tests need only Python's standard library.
find_package(Python3 3.8 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "Python 3 was not found, so restride-bench's command line will not be tested")
  return()
endif()

# It replaces memcpy, and runs before a sanitizer has started.
add_library(restride_planted_faults MODULE planted_faults.cpp)
target_compile_options(restride_planted_faults PRIVATE -fno-builtin -fno-sanitize=all
                                                       -U_FORTIFY_SOURCE)
target_link_options(restride_planted_faults PRIVATE -fno-sanitize=all)
target_link_libraries(restride_planted_faults PRIVATE ${CMAKE_DL_LIBS})

function(restride_add_program_test name)
  add_test(NAME bench.${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment RESTRIDE_BENCH=$<TARGET_FILE:restride-bench>
                  PLANTED_FAULTS=$<TARGET_FILE:restride_planted_faults> ${ARGN})
  set_tests_properties(bench.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1200)
endfunction()

restride_add_program_test(check)
restride_add_program_test(commands)
restride_add_program_test(files)
restride_add_program_test(fleet)
if(RESTRIDE_ENABLE_MPI)
  restride_add_program_test(ranks MPIEXEC=${MPIEXEC_EXECUTABLE})
  set_tests_properties(bench.ranks PROPERTIES LABELS mpi RUN_SERIAL ON)
endif()

find_package(GTest 1.12 REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

function(restride_set_up_tests)
  foreach(target IN LISTS ARGN)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${target} PRIVATE GTest::gtest)
    restride_enable_warnings(${target})
  endforeach()
endfunction()

# Most tests include no Kokkos header. In a target that doesn't link Kokkos, the host compiler
# builds them even in a GPU build.
add_library(restride_test_support OBJECT support/cases.cpp support/fixture.cpp support/layout.cpp
                                         support/numbers.cpp support/reference.cpp support/trial.cpp)
add_library(restride_test_spaces OBJECT support/allocation.cpp support/space.cpp)
target_link_libraries(restride_test_spaces PRIVATE restride::restride)
restride_use_kokkos(restride_test_spaces)
if(restride_kernels_to_emulate)
  add_library(restride_emulator STATIC emulator/teams.cpp ${restride_kernels_to_emulate})
  target_compile_definitions(restride_emulator PRIVATE RESTRIDE_EMULATED_TEAMS="emulator/teams.hpp")
  # They are never timed, and take three times as long to optimize fully.
  target_compile_options(restride_emulator PRIVATE -O1 -ffp-contract=off)
  target_link_libraries(restride_emulator PRIVATE restride_link_only)
  restride_set_up_tests(restride_emulator)
  target_compile_definitions(restride_test_spaces PRIVATE RESTRIDE_TEST_EMULATOR)
  target_link_libraries(restride_test_spaces PUBLIC restride_emulator)
endif()

add_library(
  restride_plain_tests OBJECT
  api/add_test.cpp
  batch/batch_test.cpp
  batch/parameters_test.cpp
  batch/conflicts_test.cpp
  cpu/blocked_test.cpp
  api/convert_test.cpp
  api/copy_test.cpp
  api/errors_test.cpp
  gpu/families_test.cpp
  gpu/gathers_test.cpp
  api/hard_inputs_test.cpp
  api/operands_test.cpp
  api/options_test.cpp
  api/taken_test.cpp
  api/verbs_test.cpp
  core/overlap_test.cpp
  core/block_test.cpp
  core/pieces_test.cpp
  transfer/host_device_test.cpp
  transfer/pipeline_test.cpp
  dispatch/plan_test.cpp
  dispatch/prepared_test.cpp
  gpu/models_test.cpp
  gpu/planner_test.cpp
  gpu/radix_test.cpp
  gpu/variants_test.cpp
  dispatch/threads_test.cpp)

include(compile/manual.cmake)
restride_write_manual_test(
  manual_test.cpp OFF README.md docs/api.md docs/architecture.md docs/batch.md docs/coming-from.md
  docs/cpu.md docs/deep-copy.md docs/host-device.md docs/lists.md)

add_executable(
  restride-tests
  $<TARGET_OBJECTS:restride_plain_tests>
  $<TARGET_OBJECTS:restride_test_support>
  ${CMAKE_CURRENT_BINARY_DIR}/manual_test.cpp
  dispatch/instances_test.cpp
  api/adaptors_test.cpp
  batch/views_test.cpp
  api/deep_copy_test.cpp
  api/large_test.cpp
  api/taken_views_test.cpp
  main.cpp
  api/views_test.cpp)
target_link_libraries(restride-tests PRIVATE restride::restride restride_test_spaces Threads::Threads)
restride_use_kokkos(restride-tests)

add_executable(restride-too-early-test api/too_early_test.cpp)
target_link_libraries(restride-too-early-test PRIVATE restride::restride GTest::gtest_main)
restride_use_kokkos(restride-too-early-test)

# Nothing starts Kokkos for this one.
add_executable(restride-c-tests c/interface_test.cpp $<TARGET_OBJECTS:restride_test_support>
                                $<TARGET_OBJECTS:restride_test_spaces>)
target_link_libraries(restride-c-tests PRIVATE restride::c $<TARGET_NAME_IF_EXISTS:restride_emulator>
                                               restride_link_only GTest::gtest_main)

target_link_libraries(restride-c-tests PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
restride_set_up_tests(restride-c-tests)
restride_set_up_tests(restride_test_support restride_test_spaces restride_plain_tests restride-tests
                      restride-too-early-test)

if("CUDA" IN_LIST Kokkos_DEVICES)
  target_compile_definitions(restride_test_spaces PRIVATE RESTRIDE_TEST_CUDA)
  target_compile_definitions(restride-c-tests PRIVATE RESTRIDE_TEST_CUDA)
  add_library(restride_c_streams OBJECT c/streams_test.cpp)
  target_link_libraries(restride_c_streams PRIVATE restride::c restride::restride)
  restride_use_kokkos(restride_c_streams)
  restride_set_up_tests(restride_c_streams)
  target_sources(restride-c-tests PRIVATE $<TARGET_OBJECTS:restride_c_streams>)
  target_sources(restride-tests PRIVATE gpu/streams_test.cpp)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/KokkosKernelsTarget.cmake)
if(TARGET ${restride_kokkos_kernels})
  target_sources(restride-tests PRIVATE api/kokkos_kernels_test.cpp)
  target_link_libraries(restride-tests PRIVATE ${restride_kokkos_kernels})
else()
  message(STATUS "Kokkos Kernels was not found, so no test compares add with it")
endif()
if(TARGET restride_native)
  target_sources(restride_plain_tests PRIVATE gpu/native_test.cpp)
  target_include_directories(restride_plain_tests
                             PRIVATE $<TARGET_PROPERTY:restride_native,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(restride-tests PRIVATE restride_native restride_bench_kokkos)
endif()

# A CUDA build links the driver, which build nodes lack, so the tests are listed when ctest runs.
set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES)
gtest_discover_tests(restride-tests ${discovery} TEST_FILTER "-Large*")
gtest_discover_tests(restride-tests ${discovery} TEST_FILTER "Large*" PROPERTIES LABELS large
                                                                                 RUN_SERIAL ON)
gtest_discover_tests(restride-c-tests ${discovery})
gtest_discover_tests(restride-too-early-test ${discovery})

if(RESTRIDE_ENABLE_FORTRAN)
  add_subdirectory(fortran)
endif()
if(RESTRIDE_ENABLE_MPI)
  add_subdirectory(exchange)
endif()
add_subdirectory(compile)
add_subdirectory(release)

find_package(benchmark 1.7 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_subdirectory(native)
endif()

add_subdirectory(kokkos)

# The shipped lists are compiled in, as one initializer each.
file(GLOB suite_files CONFIGURE_DEPENDS cases/*.csv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${suite_files})
set(suites "")
foreach(file IN LISTS suite_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND suites "{\"${name}\", R\"csv(${text})csv\"},\n")
endforeach()
file(CONFIGURE OUTPUT suites.inc CONTENT "@suites@" @ONLY)

# Everything here includes no Kokkos, and links it without its compile flags, so that the host
# compiler builds it in a CUDA build too.
add_library(
  restride_bench STATIC
  batch/lists.cpp
  batch/scene.cpp
  cli/command_line.cpp
  exchange/cases.cpp
  fit/fit.cpp
  fleet/baseline.cpp
  fleet/fleet.cpp
  fleet/hosts.cpp
  fleet/judge.cpp
  fleet/norms.cpp
  fleet/survey.cpp
  input/case.cpp
  input/case_file.cpp
  input/fields.cpp
  input/file.cpp
  input/filter.cpp
  input/generated.cpp
  input/random.cpp
  input/sectors.cpp
  input/suites.cpp
  input/table.cpp
  input/text.cpp
  input/values.cpp
  measure/floor.cpp
  measure/gpu.cpp
  measure/host_memory.cpp
  measure/host_space.cpp
  measure/implementations.cpp
  measure/measure.cpp
  measure/nvml.cpp
  measure/patterns.cpp
  measure/peer_copy.cpp
  measure/sampling.cpp
  measure/soak.cpp
  measure/space.cpp
  measure/trial.cpp
  results/compare.cpp
  results/console.cpp
  results/figures.cpp
  results/format_csv.cpp
  results/format_json.cpp
  results/json.cpp
  results/output_file.cpp
  results/summary.cpp
  run/check.cpp
  run/commands.cpp
  run/launcher.cpp
  run/messages.cpp
  run/recorder.cpp
  run/registry.cpp
  run/runner.cpp
  run/selection.cpp
  run/session.cpp
  run/watchdog.cpp
  run/world.cpp
  run/world_forked.cpp
  sweep/axis.cpp
  sweep/custom_groups.cpp
  sweep/groups.cpp
  sweep/kernels.cpp
  sweep/presets.cpp
  sweep/sweep.cpp
  take/scene.cpp)
target_include_directories(
  restride_bench
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR}/src)
target_link_libraries(
  restride_bench
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE restride_bench_kokkos benchmark::benchmark CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})
restride_enable_warnings(restride_bench)
# Parsing the flags is never timed, and optimizing CLI11 takes longer than any other file.
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(Kokkos_ENABLE_CUDA)
  target_sources(restride_bench PRIVATE measure/gpu_cuda.cpp measure/gpu_implementations.cpp)
  target_link_libraries(restride_bench PRIVATE restride_native_vendor)
elseif(Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  target_sources(restride_bench PRIVATE measure/gpu_kokkos.cpp)
else()
  target_sources(restride_bench PRIVATE measure/gpu_none.cpp)
endif()

if(RESTRIDE_ENABLE_MPI)
  add_library(restride_bench_world OBJECT run/world_mpi.cpp exchange/rivals.cpp exchange/scene_mpi.cpp)
  target_link_libraries(restride_bench_world PRIVATE MPI::MPI_CXX)
  find_path(FFTW_MPI_INCLUDE_DIR fftw3-mpi.h)
  find_library(FFTW_MPI_LIBRARY fftw3_mpi)
  find_library(FFTW_LIBRARY fftw3)
  if(FFTW_MPI_INCLUDE_DIR AND FFTW_MPI_LIBRARY AND FFTW_LIBRARY)
    target_include_directories(restride_bench_world PRIVATE ${FFTW_MPI_INCLUDE_DIR})
    target_link_libraries(restride_bench_world PRIVATE ${FFTW_MPI_LIBRARY} ${FFTW_LIBRARY})
    target_compile_definitions(restride_bench_world PRIVATE RESTRIDE_BENCH_HAS_FFTW)
  else()
    message(STATUS "FFTW's MPI library was not found, so restride-bench will not compare with it")
  endif()
else()
  add_library(restride_bench_world OBJECT run/world_single.cpp exchange/scene_none.cpp)
endif()
target_link_libraries(restride_bench_world PUBLIC restride_bench)
restride_enable_warnings(restride_bench_world)

add_executable(restride-bench cli/main.cpp)
target_link_libraries(restride-bench PRIVATE restride_bench_world)
restride_enable_warnings(restride-bench)

add_subdirectory(fit)

if(RESTRIDE_ENABLE_FORTRAN)
  add_executable(restride-fortran-bench fortran_intrinsics.f90)
  target_link_libraries(restride-fortran-bench PRIVATE restride::fortran)
  restride_enable_warnings(restride-fortran-bench)
endif()

if(RESTRIDE_INSTALL)
  install(TARGETS restride-bench)
  install(FILES ${suite_files} DESTINATION ${CMAKE_INSTALL_DATADIR}/restride/cases)
  install(FILES node-check.sbatch reframe_check.py DESTINATION ${CMAKE_INSTALL_DATADIR}/restride)
endif()

if(RESTRIDE_BUILD_TESTS)
  add_subdirectory(tests)
endif()

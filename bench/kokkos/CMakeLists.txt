# The few files of the benchmark that include Kokkos, and the one that they need.
add_library(restride_bench_kokkos STATIC ../operands.cpp box_loops.cpp deep_copy.cpp library.cpp
                                         loops.cpp oracle.cpp runtime.cpp)
if(Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  target_sources(restride_bench_kokkos PRIVATE device.cpp)
endif()
target_include_directories(restride_bench_kokkos PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(restride_bench_kokkos PRIVATE restride::restride)
restride_use_kokkos(restride_bench_kokkos)
restride_enable_warnings(restride_bench_kokkos)

include(${PROJECT_SOURCE_DIR}/cmake/KokkosKernelsTarget.cmake)
if(TARGET ${restride_kokkos_kernels})
  target_sources(restride_bench_kokkos PRIVATE blas.cpp)
  target_link_libraries(restride_bench_kokkos PRIVATE ${restride_kokkos_kernels})
  target_compile_definitions(restride_bench_kokkos INTERFACE RESTRIDE_BENCH_HAS_KOKKOS_KERNELS)
else()
  message(STATUS "Kokkos Kernels was not found, so restride-bench will not compare with it")
endif()

# These sources include nothing of Kokkos. Linking its target gives them the compiler and the GPU
# architecture that the library is built with, so that the two can't drift apart.
function(restride_add_native_library name)
  add_library(${name} STATIC ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  target_include_directories(${name} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..
                                               ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE Kokkos::kokkos)
  restride_use_kokkos(${name})
endfunction()

restride_add_native_library(restride_native plain.cu tuned_add.cu tuned_copy.cu
                            chunk_table.cu harness.cu)

restride_add_native_library(restride_native_vendor vendor.cu)
target_link_libraries(restride_native_vendor PUBLIC restride_native PRIVATE CUDA::cublas)

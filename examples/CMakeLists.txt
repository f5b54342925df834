# A project of its own, to copy from:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=/where/restride/is/installed
cmake_minimum_required(VERSION 3.23)
project(restride_examples LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF) # Kokkos asks for this.

set(RESTRIDE_CHECKOUT "" CACHE PATH "Build restride from this checkout instead of finding it")
if(RESTRIDE_CHECKOUT)
  add_subdirectory(${RESTRIDE_CHECKOUT} restride)
else()
  find_package(restride 0.3 REQUIRED)
endif()

enable_testing()
foreach(example fortran_handoff heat_blocks particles)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE restride::restride)
  restride_use_kokkos(${example}) # Needed where Kokkos compiles as a CMake language.
  add_test(NAME ${example} COMMAND ${example})
endforeach()

if(RESTRIDE_ENABLE_MPI OR restride_exchange_FOUND)
  set(on_ranks heat_ranks)
  find_path(FFTW_INCLUDE_DIR fftw3.h)
  find_library(FFTW_LIBRARY fftw3)
  if(FFTW_INCLUDE_DIR AND FFTW_LIBRARY)
    list(APPEND on_ranks fft_ranks)
  endif()
  foreach(example IN LISTS on_ranks)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE restride::exchange)
    restride_use_kokkos(${example})
    foreach(ranks 1 4)
      add_test(NAME ${example}.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                                $<TARGET_FILE:${example}>)
    endforeach()
  endforeach()
  if(TARGET fft_ranks)
    target_include_directories(fft_ranks PRIVATE ${FFTW_INCLUDE_DIR})
    target_link_libraries(fft_ranks PRIVATE ${FFTW_LIBRARY})
  endif()
endif()

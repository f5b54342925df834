# A project of its own, to copy from:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=/where/restride/is/installed
cmake_minimum_required(VERSION 3.23)
project(restride_examples LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF) # Kokkos asks for this.

set(RESTRIDE_CHECKOUT "" CACHE PATH "Build restride from this checkout instead of finding it")
if(RESTRIDE_CHECKOUT)
  add_subdirectory(${RESTRIDE_CHECKOUT} restride)
else()
  find_package(restride 0.2 REQUIRED)
endif()

enable_testing()
foreach(example fortran_handoff halo_pack particles)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE restride::restride)
  restride_use_kokkos(${example}) # Needed where Kokkos compiles as a CMake language.
  add_test(NAME ${example} COMMAND ${example})
endforeach()

# A project of its own, in C alone:
#   cmake -S examples/c -B build-c -DCMAKE_PREFIX_PATH=/where/restride/is/installed
cmake_minimum_required(VERSION 3.23)
project(restride_c_example LANGUAGES C)
find_package(restride 0.3 REQUIRED)

add_executable(planes planes.c)
target_link_libraries(planes PRIVATE restride::c)

enable_testing()
add_test(NAME planes COMMAND planes)

if(restride_exchange_FOUND)
  find_package(MPI REQUIRED COMPONENTS C)
  add_executable(slabs slabs.c)
  target_link_libraries(slabs PRIVATE restride::c_exchange MPI::MPI_C)
  add_test(NAME slabs COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:slabs>)
endif()

# A project of its own, in Fortran alone:
#   cmake -S examples/fortran -B build-fortran -DCMAKE_PREFIX_PATH=/where/restride/is/installed
cmake_minimum_required(VERSION 3.23)
project(restride_fortran_example LANGUAGES Fortran)
find_package(restride 0.3 REQUIRED COMPONENTS fortran)

add_executable(sections sections.f90)
target_link_libraries(sections PRIVATE restride::fortran)
if(CMAKE_Fortran_COMPILER_ID MATCHES Intel)
  # Beside a static C++ library CMake would link with the C++ driver, which lacks Intel's main().
  set_target_properties(sections PROPERTIES LINKER_LANGUAGE Fortran)
endif()

enable_testing()
add_test(NAME sections COMMAND sections)

if(restride_exchange_FOUND)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_executable(slabs slabs.f90)
  target_link_libraries(slabs PRIVATE restride::fortran_exchange MPI::MPI_Fortran)
  set_target_properties(slabs PROPERTIES LINKER_LANGUAGE Fortran)
  add_test(NAME slabs COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:slabs>)
endif()

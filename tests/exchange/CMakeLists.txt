restride_write_manual_test(manual_test.cpp ON README.md docs/exchange.md)
add_library(restride_exchange_plain_tests OBJECT c_test.cpp decomposition_test.cpp mistakes_test.cpp
                                                 runs_test.cpp scale_test.cpp world.cpp)
target_link_libraries(restride_exchange_plain_tests PRIVATE MPI::MPI_CXX restride::c_exchange)
add_executable(
  restride-exchange-tests
  $<TARGET_OBJECTS:restride_exchange_plain_tests> $<TARGET_OBJECTS:restride_test_support>
  ${CMAKE_CURRENT_BINARY_DIR}/manual_test.cpp main.cpp views_test.cpp)
target_link_libraries(restride-exchange-tests PRIVATE restride::c_exchange restride::exchange restride_test_spaces)
restride_use_kokkos(restride-exchange-tests)
restride_set_up_tests(restride_exchange_plain_tests restride-exchange-tests)

# Open MPI's switches for more ranks than cores, and for containers, where the user is root.
set(environment
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMP_NUM_THREADS=1)
function(restride_add_ranks_test name ranks labels program)
  add_test(NAME Exchange.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                         ${MPIEXEC_PREFLAGS} ${program} ${MPIEXEC_POSTFLAGS} ${ARGN})
  set_tests_properties(Exchange.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${labels}"
                                                   RUN_SERIAL ON TIMEOUT 600)
endfunction()

set(tests $<TARGET_FILE:restride-exchange-tests>)
set(usual --gtest_filter=-Large*:Scale*)
foreach(ranks RANGE 1 6)
  restride_add_ranks_test(On${ranks}Ranks ${ranks} mpi ${tests} ${usual})
endforeach()
restride_add_ranks_test(Scale 1 mpi ${tests} --gtest_filter=Scale*)
restride_add_ranks_test(Large 2 "mpi;large" ${tests} --gtest_filter=Large*)

if(RESTRIDE_ENABLE_FORTRAN)
  find_package(MPI COMPONENTS Fortran)
endif()
# The MPI's module may be for another compiler.
if(RESTRIDE_ENABLE_FORTRAN AND MPI_Fortran_HAVE_F90_MODULE)
  add_executable(restride-fortran-exchange-tests module_test.f90)
  target_link_libraries(restride-fortran-exchange-tests PRIVATE restride::fortran_exchange MPI::MPI_Fortran)
  set_target_properties(restride-fortran-exchange-tests PROPERTIES LINKER_LANGUAGE Fortran)
  restride_add_ranks_test(FromFortran 3 mpi $<TARGET_FILE:restride-fortran-exchange-tests>)
endif()
if(RESTRIDE_BUILD_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  list(APPEND environment PYTHONDONTWRITEBYTECODE=1)
  restride_add_ranks_test(FromPython 3 mpi ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider
                          ${CMAKE_CURRENT_SOURCE_DIR}/python_test.py)
  restride_add_ranks_test(PythonExample 3 mpi ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/examples/slabs.py)
  set_tests_properties(
    Exchange.FromPython Exchange.PythonExample
    PROPERTIES ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
endif()

# Rounds then use messages, as they do between nodes. These are the switches of Open MPI and MPICH.
list(APPEND environment OMPI_MCA_osc=^sm MPIR_CVAR_NOLOCAL=1)
restride_add_ranks_test(WithoutSharedMemory 3 mpi ${tests} ${usual})

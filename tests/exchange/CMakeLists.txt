restride_write_manual_test(manual_test.cpp ON README.md docs/exchange.md)
add_library(restride_exchange_plain_tests OBJECT decomposition_test.cpp mistakes_test.cpp runs_test.cpp
                                                 scale_test.cpp world.cpp)
target_link_libraries(restride_exchange_plain_tests PRIVATE MPI::MPI_CXX)
add_executable(
  restride-exchange-tests
  $<TARGET_OBJECTS:restride_exchange_plain_tests> $<TARGET_OBJECTS:restride_test_support>
  ${CMAKE_CURRENT_BINARY_DIR}/manual_test.cpp main.cpp views_test.cpp)
target_link_libraries(restride-exchange-tests PRIVATE restride::exchange restride_test_spaces)
restride_use_kokkos(restride-exchange-tests)
restride_set_up_tests(restride_exchange_plain_tests restride-exchange-tests)

# Open MPI's switches for more ranks than cores, and for containers, where the user is root.
set(environment
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMP_NUM_THREADS=1)
function(restride_add_ranks_test name ranks filter labels)
  add_test(NAME Exchange.${name}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                   $<TARGET_FILE:restride-exchange-tests> ${MPIEXEC_POSTFLAGS} --gtest_filter=${filter})
  set_tests_properties(Exchange.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${labels}"
                                                   RUN_SERIAL ON TIMEOUT 600)
endfunction()

foreach(ranks RANGE 1 6)
  restride_add_ranks_test(On${ranks}Ranks ${ranks} "-Large*:Scale*" mpi)
endforeach()
# Rounds then use messages, as they do between nodes. These are the switches of Open MPI and MPICH.
list(APPEND environment OMPI_MCA_osc=^sm MPIR_CVAR_NOLOCAL=1)
restride_add_ranks_test(WithoutSharedMemory 3 "-Large*:Scale*" mpi)
list(POP_BACK environment unused unused)
restride_add_ranks_test(Scale 1 "Scale*" mpi)
restride_add_ranks_test(Large 2 "Large*" "mpi;large")

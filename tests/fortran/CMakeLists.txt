add_executable(restride-fortran-tests module_test.f90)
target_link_libraries(restride-fortran-tests PRIVATE restride::fortran)
if(CMAKE_Fortran_COMPILER_ID MATCHES Intel)
  set_target_properties(restride-fortran-tests PROPERTIES LINKER_LANGUAGE Fortran)
endif()
# The results are exact, so the tests compare reals for equality.
target_compile_options(restride-fortran-tests PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-Wall>)

add_test(NAME Fortran.Module COMMAND restride-fortran-tests)
add_test(NAME Fortran.AnErrorWithoutStatEndsTheProgram COMMAND restride-fortran-tests stop)
set_tests_properties(Fortran.AnErrorWithoutStatEndsTheProgram
                     PROPERTIES PASS_REGULAR_EXPRESSION "extents differ" FAIL_REGULAR_EXPRESSION "went on")
set_tests_properties(Fortran.Module Fortran.AnErrorWithoutStatEndsTheProgram PROPERTIES LABELS fortran)

foreach(input EXPRESSION SUBSCRIPTS)
  set(name Fortran.ABatchRefusesAtCompileTime.${input})
  add_test(NAME ${name}
           COMMAND ${CMAKE_Fortran_COMPILER} -c -D${input} ${CMAKE_CURRENT_SOURCE_DIR}/not_kept.F90
                   -I$<TARGET_PROPERTY:restride_fortran,Fortran_MODULE_DIRECTORY>)
  set_tests_properties(${name} PROPERTIES LABELS fortran PASS_REGULAR_EXPRESSION "INTENT.*IN ?OUT")
endforeach()

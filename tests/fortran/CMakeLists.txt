add_executable(restride-fortran-tests module_test.f90)
target_link_libraries(restride-fortran-tests PRIVATE restride::fortran)
# The results are exact, so the tests compare reals for equality.
target_compile_options(restride-fortran-tests PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-Wall>)

add_test(NAME Fortran.Module COMMAND restride-fortran-tests)
add_test(NAME Fortran.AnErrorWithoutStatEndsTheProgram COMMAND restride-fortran-tests stop)
set_tests_properties(Fortran.AnErrorWithoutStatEndsTheProgram
                     PROPERTIES PASS_REGULAR_EXPRESSION "extents differ" FAIL_REGULAR_EXPRESSION "went on")
set_tests_properties(Fortran.Module Fortran.AnErrorWithoutStatEndsTheProgram PROPERTIES LABELS fortran)

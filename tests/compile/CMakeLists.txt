# Tests that run the compiler. Their targets are built by ctest, not with the rest.

get_target_property(headers restride HEADER_SET)
foreach(header IN LISTS headers)
  string(REGEX REPLACE ".*/restride/" "" name ${header})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <restride/${name}>\n")
  list(APPEND one_header_each ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endforeach()
add_library(restride_headers_alone OBJECT EXCLUDE_FROM_ALL ${one_header_each})

add_library(restride_mistakes OBJECT EXCLUDE_FROM_ALL mistakes.cpp)
target_compile_definitions(restride_mistakes PRIVATE RESTRIDE_TEST_MISTAKES)
target_compile_options(restride_mistakes PRIVATE $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-ferror-limit=0>)

# Its assertions are checked by compiling it, so it is built with the rest.
add_library(restride_half_types OBJECT half_types.cpp)

foreach(target restride_headers_alone restride_mistakes restride_half_types)
  target_link_libraries(${target} PRIVATE restride::restride)
  restride_use_kokkos(${target})
endforeach()
set_target_properties(restride_headers_alone restride_mistakes PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME Compile.EachHeaderAlone COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target
                                              restride_headers_alone --config $<CONFIG>)
add_test(
  NAME Compile.TypeMistakesAreStaticAsserts
  COMMAND
    ${CMAKE_COMMAND} -DBUILD_DIR=${CMAKE_BINARY_DIR} -DTARGET=restride_mistakes -DCONFIG=$<CONFIG>
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp -P
    ${CMAKE_CURRENT_SOURCE_DIR}/expect_messages.cmake)
set_tests_properties(Compile.EachHeaderAlone Compile.TypeMistakesAreStaticAsserts
                     PROPERTIES LABELS compile RESOURCE_LOCK build_tree)

add_test(NAME Compile.MissingKokkosIsNamed
         COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B without-kokkos -G ${CMAKE_GENERATOR}
                 -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
                 -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON)
set_tests_properties(Compile.MissingKokkosIsNamed
                     PROPERTIES LABELS compile PASS_REGULAR_EXPRESSION "restride needs Kokkos")

add_test(NAME Compile.AnOlderStandardIsNamed
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -I${PROJECT_SOURCE_DIR}/src -c array.hpp.cpp)
set_tests_properties(Compile.AnOlderStandardIsNamed
                     PROPERTIES LABELS compile PASS_REGULAR_EXPRESSION "restride needs C..20")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_test(NAME Compile.NoProductIsFused
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O3 -mavx2 -mfma -ffp-contract=off -S -o -
                   -I${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/unfused.cpp)
  set_tests_properties(Compile.NoProductIsFused PROPERTIES LABELS compile PASS_REGULAR_EXPRESSION vmul
                                                           FAIL_REGULAR_EXPRESSION "vfn?m")
endif()

function(restride_check_includes folder order)
  add_test(NAME Compile.IncludesGoOneWay.${folder}
           COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/${folder} -DORDER=${order} -P
                   ${CMAKE_CURRENT_SOURCE_DIR}/include_direction.cmake)
endfunction()
restride_check_includes(
  src "restride,core,ops,gpu,cpu/plan,cpu/kernels,batch,transfer,dispatch,runtime,exchange,c,fortran,python")

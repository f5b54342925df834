# Warnings are private to the project's own targets and never reach its users.
function(restride_enable_warnings target)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
  endif()
  target_compile_options(
    ${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-std=f2018>"
                      "$<$<COMPILE_LANG_AND_ID:C,GNU,Clang>:-Wall;-Wextra;-pedantic>")
endfunction()

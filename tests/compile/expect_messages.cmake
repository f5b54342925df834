# Builds TARGET in BUILD_DIR, which must fail with every message that SOURCE expects.
execute_process(
  COMMAND ${CMAKE_COMMAND} --build ${BUILD_DIR} --target ${TARGET} --config "${CONFIG}"
  RESULT_VARIABLE status
  OUTPUT_VARIABLE output
  ERROR_VARIABLE output)
file(STRINGS ${SOURCE} expectations REGEX "// expect: ")
if(status EQUAL 0 OR NOT expectations)
  message(FATAL_ERROR "${SOURCE} compiled, or expects nothing")
endif()
foreach(expectation IN LISTS expectations)
  string(REGEX REPLACE ".*// expect: " "" text "${expectation}")
  if(NOT output MATCHES "static.assert[^\n]*restride: [^\n]*${text}")
    message(FATAL_ERROR "No assertion said \"${text}\":\n${output}")
  endif()
endforeach()

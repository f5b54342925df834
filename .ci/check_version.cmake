# Checks which requests the package in PREFIX accepts, and that its shared library is versioned.
file(GLOB_RECURSE rule "${PREFIX}/*/restrideConfigVersion.cmake")

function(expect PACKAGE_FIND_VERSION accepted)
  include("${rule}")
  if(NOT PACKAGE_VERSION_COMPATIBLE STREQUAL accepted)
    message(FATAL_ERROR "${PACKAGE_VERSION} for ${PACKAGE_FIND_VERSION}: expected ${accepted}")
  endif()
endfunction()

include("${rule}")
expect(0.1 TRUE)
expect(${PACKAGE_VERSION} TRUE)
expect(${PACKAGE_VERSION}.1 FALSE)

file(GLOB_RECURSE library "${PREFIX}/*/librestride.so")
execute_process(COMMAND readelf --dynamic "${library}" OUTPUT_VARIABLE dynamic
                COMMAND_ERROR_IS_FATAL ANY)
if(NOT dynamic MATCHES "soname: .librestride.so.${PACKAGE_VERSION}")
  message(FATAL_ERROR "The soname does not name the release:\n${dynamic}")
endif()

include(CMakePackageConfigHelpers)

set(_restride_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/restride)

get_property(_restride_components GLOBAL PROPERTY RESTRIDE_COMPONENTS)
install(TARGETS restride ${_restride_components} EXPORT restrideTargets FILE_SET HEADERS)
install(EXPORT restrideTargets NAMESPACE restride:: DESTINATION ${_restride_package_dir})

configure_package_config_file(cmake/restrideConfig.cmake.in restrideConfig.cmake
                              INSTALL_DESTINATION ${_restride_package_dir})
# A program written for one release compiles and works with every later one.
write_basic_package_version_file(restrideConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/restrideConfig.cmake
              ${PROJECT_BINARY_DIR}/restrideConfigVersion.cmake cmake/RepairKokkosTarget.cmake
              cmake/UseKokkos.cmake
        DESTINATION ${_restride_package_dir})

install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/restride
        FILES_MATCHING PATTERN "*.cpp" PATTERN "*.c" PATTERN "*.f90" PATTERN "*.py" PATTERN CMakeLists.txt
        PATTERN "build*" EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  # The patterns meet absolute paths, and the checkout may itself lie in a folder named "build".
  string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" _restride_root "${PROJECT_SOURCE_DIR}")
  set(CPACK_SOURCE_IGNORE_FILES
      "^${_restride_root}/(build[^/]*/|dist/|spack[.]lock|[.]git/|[.]spack-env/|[.][a-z]+_cache/)"
      "/__pycache__/")
  include(CPack)
endif()

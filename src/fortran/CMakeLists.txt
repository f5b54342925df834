if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "restride's Fortran module needs gfortran 12 or later: gfortran "
                      "${CMAKE_Fortran_COMPILER_VERSION} can't hand its arrays to C.")
endif()

# A descriptor's layout is the Fortran compiler's own, so its header must be the one in use. It is
# copied, since the other headers beside it would hide those of a different C++ compiler.
file(REAL_PATH ${CMAKE_Fortran_COMPILER} compiler)
cmake_path(GET compiler PARENT_PATH compiler_folder)
set(folders ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES})
if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  # Other compilers link GCC's libraries, beside which lies gfortran's header.
  list(FILTER folders EXCLUDE REGEX "/lib[^/]*/gcc/")
  list(PREPEND folders ${compiler_folder}/..)
endif()
find_file(
  RESTRIDE_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h
  PATHS ${folders}
  PATH_SUFFIXES include include/flang ../include/flang opt/compiler/include
  NO_DEFAULT_PATH REQUIRED)
configure_file(${RESTRIDE_FORTRAN_BINDING_HEADER} binding/ISO_Fortran_binding.h COPYONLY)

restride_add_component(fortran restride.f90 descriptors.cpp)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/restride/fortran)
set_target_properties(restride_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(restride_fortran SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/binding)
target_include_directories(restride_fortran INTERFACE $<BUILD_INTERFACE:${modules}>
                                                      $<INSTALL_INTERFACE:${installed_modules}>)
target_include_directories(restride_fortran PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/src)
target_link_libraries(restride_fortran PRIVATE restride::c restride_link_only INTERFACE ${restride_driver})
restride_enable_warnings(restride_fortran)
if(RESTRIDE_INSTALL)
  install(FILES ${modules}/restride.mod DESTINATION ${installed_modules})
endif()

if(RESTRIDE_ENABLE_MPI)
  restride_add_component(fortran_exchange restride_mpi.f90 exchange.cpp)
  set_target_properties(restride_fortran_exchange PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
  target_include_directories(restride_fortran_exchange SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/binding)
  target_include_directories(restride_fortran_exchange PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(restride_fortran_exchange PUBLIC restride::fortran
                        PRIVATE restride::c_exchange restride_exchange_link_only)
  restride_enable_warnings(restride_fortran_exchange)
  if(RESTRIDE_INSTALL)
    install(FILES ${modules}/restride_mpi.mod DESTINATION ${installed_modules})
  endif()
endif()

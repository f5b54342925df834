# Installed programs find a shared librestride relative to themselves, so that the tree can be moved,
# and the other libraries where they were at build time.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH _restride_bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR}
         ${CMAKE_INSTALL_FULL_LIBDIR})
    list(PREPEND CMAKE_INSTALL_RPATH "$ORIGIN/${_restride_bin_to_lib}" "$ORIGIN")
  endif()
endif()

# CUDA's stub of the driver is for linking only. On the run path it could hide the real one.
if(TARGET CUDA::cuda_driver)
  get_target_property(_restride_driver CUDA::cuda_driver IMPORTED_LOCATION)
  if(_restride_driver MATCHES "^(.*/stubs)/[^/]+$")
    list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES ${CMAKE_MATCH_1})
  endif()
endif()

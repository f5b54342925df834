# Debian's Kokkos, built within Trilinos, names an include folder that does not exist in its
# target, and the right one only in Kokkos_INCLUDE_DIRS.
get_target_property(_restride_kokkos_imported Kokkos::kokkos IMPORTED)
get_target_property(_restride_kokkos_includes Kokkos::kokkos INTERFACE_INCLUDE_DIRECTORIES)
if(_restride_kokkos_imported AND _restride_kokkos_includes AND Kokkos_INCLUDE_DIRS)
  list(GET _restride_kokkos_includes 0 _restride_kokkos_includes)
  if(NOT EXISTS "${_restride_kokkos_includes}/Kokkos_Core.hpp")
    set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
                                                    "${Kokkos_INCLUDE_DIRS}")
  endif()
endif()
unset(_restride_kokkos_imported)
unset(_restride_kokkos_includes)

# restride_use_kokkos(<target>) is for each target whose sources include Kokkos.
#
# A Kokkos built with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE gives its flags only to sources whose
# language is CUDA or HIP. This makes the target's C++ sources so, even those that are added later in
# the calling directory. With any other Kokkos it does nothing.

# Kept globally, because a project that adds restride as a subdirectory can't see Kokkos's variables.
if(Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE)
  foreach(_restride_language CUDA HIP)
    if(Kokkos_ENABLE_${_restride_language})
      set_property(GLOBAL PROPERTY RESTRIDE_KOKKOS_LANGUAGE ${_restride_language})
      set_property(GLOBAL PROPERTY RESTRIDE_KOKKOS_ARCHITECTURES
                                   ${Kokkos_${_restride_language}_ARCHITECTURES})
    endif()
  endforeach()
endif()

# CMake can't enable a language inside a function, so these two are macros.
macro(_restride_enable_kokkos_language)
  get_property(_restride_language GLOBAL PROPERTY RESTRIDE_KOKKOS_LANGUAGE)
  if(_restride_language AND NOT CMAKE_${_restride_language}_COMPILER_LOADED)
    if(_restride_language STREQUAL "CUDA" AND CMAKE_VERSION VERSION_LESS 3.25.2)
      message(FATAL_ERROR "This Kokkos compiles as CMake's CUDA language, in which C++20 needs CMake "
                          "3.25.2 or later. This is CMake ${CMAKE_VERSION}.")
    endif()
    # Otherwise CMake looks for a GPU to ask, and build nodes have none.
    if(NOT DEFINED CMAKE_${_restride_language}_ARCHITECTURES)
      get_property(CMAKE_${_restride_language}_ARCHITECTURES GLOBAL
                   PROPERTY RESTRIDE_KOKKOS_ARCHITECTURES)
    endif()
    enable_language(${_restride_language})
  endif()
endmacro()

macro(restride_use_kokkos target)
  _restride_enable_kokkos_language()
  if(_restride_language)
    cmake_language(DEFER CALL _restride_set_language ${target})
  endif()
endmacro()

function(_restride_set_language target)
  get_property(language GLOBAL PROPERTY RESTRIDE_KOKKOS_LANGUAGE)
  get_property(architectures GLOBAL PROPERTY RESTRIDE_KOKKOS_ARCHITECTURES)
  if(architectures)
    set_property(TARGET ${target} PROPERTY ${language}_ARCHITECTURES ${architectures})
  endif()
  string(TOLOWER ${language}_std_20 standard)
  target_compile_features(${target} PRIVATE ${standard})

  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "[.](cpp|cxx|cc|C|cu|hip)$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY LANGUAGE ${language})
  endforeach()
endfunction()

# Targets that only link the library need the language too, for its run-time library.
_restride_enable_kokkos_language()

# Sets restride_kokkos_kernels to the name of Kokkos Kernels' target, which exists if it was found.
# It must have been built on the Kokkos in use, and the system's, from Trilinos, was not unless
# Kokkos comes from there too.
get_filename_component(_restride_beside_kokkos "${Kokkos_DIR}" DIRECTORY)
if(TARGET trilinos_kokkoscore)
  find_package(KokkosKernels QUIET PATHS ${_restride_beside_kokkos} NO_DEFAULT_PATH)
  set(restride_kokkos_kernels trilinos_kokkoskernels)
else()
  find_package(KokkosKernels QUIET HINTS ${_restride_beside_kokkos} NO_CMAKE_SYSTEM_PATH
               NO_SYSTEM_ENVIRONMENT_PATH)
  set(restride_kokkos_kernels Kokkos::kokkoskernels)
endif()
unset(_restride_beside_kokkos)

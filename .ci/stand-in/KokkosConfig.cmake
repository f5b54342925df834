# Stands in for a Kokkos whose back ends this machine can't run. It has headers and no library, so
# sources compile with it and nothing links. Its settings come from the command line, under the
# names that a real package gives them.
foreach(device IN LISTS Kokkos_DEVICES)
  set(Kokkos_ENABLE_${device} ON)
endforeach()
add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkos INTERFACE ${STAND_IN_HEADERS})
target_compile_options(Kokkos::kokkos INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-extended-lambda>)

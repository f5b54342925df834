# With a back end that the library has no kernels for, programs would compile and then fail to link.
function(restride_check_back_ends)
  # A Kokkos in the same build tree sets no Kokkos_DEVICES, only its options.
  set(others ${Kokkos_DEVICES})
  foreach(name HPX OPENACC OPENMPTARGET)
    if(Kokkos_ENABLE_${name})
      list(APPEND others ${name})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES others)
  # Kokkos 3.4 calls Threads PTHREAD.
  list(REMOVE_ITEM others SERIAL OPENMP THREADS PTHREAD CUDA HIP SYCL)
  if(others)
    list(JOIN others " or " others)
    message(FATAL_ERROR "restride has no kernels for ${others}, which this Kokkos enables. Use a "
                        "Kokkos with only these back ends: Serial, OpenMP, Threads, CUDA, HIP, SYCL.")
  endif()
endfunction()

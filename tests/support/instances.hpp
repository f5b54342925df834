#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>
#include <vector>

namespace restride::test {

/// Instances that may be used at the same time, or none if Kokkos can't provide them.
template <class Exec>
std::vector<Exec> separate_instances([[maybe_unused]] const Exec& exec,
                                     [[maybe_unused]] int count) {
#if KOKKOS_VERSION >= 40400
#ifdef KOKKOS_ENABLE_THREADS
  if (std::is_same_v<Exec, Kokkos::Threads>) return std::vector<Exec>(count);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  // Each OpenMP instance takes at least one of the pool's threads.
  if (std::is_same_v<Exec, Kokkos::OpenMP> && exec.concurrency() < count) return {};
#endif
  return Kokkos::Experimental::partition_space(exec, std::vector<int>(count, 1));
#else
#ifdef KOKKOS_ENABLE_SERIAL
  // A loop on Serial runs in its caller's thread, and shares no state with another.
  if (std::is_same_v<Exec, Kokkos::Serial>) return std::vector<Exec>(count);
#endif
  return {};
#endif
}

}  // namespace restride::test

// The execution and memory spaces of this build.
#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

#include <restride/array.hpp>

namespace restride::detail {

/// The accelerator's execution space, or the host's in a build without one.
using DeviceExec = Kokkos::DefaultExecutionSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;
inline constexpr bool has_device = !std::is_same_v<DeviceExec, HostExec>;

#ifdef KOKKOS_ENABLE_CUDA
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <class Space, class MemorySpace>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<Space, MemorySpace>::accessible;

template <class MemorySpace>
constexpr Memory memory_of() {
  if (!can_access<HostExec, MemorySpace>) return Memory::device;
  if (!has_device || !can_access<DeviceExec, MemorySpace>) return Memory::host;
  return std::is_same_v<typename MemorySpace::execution_space, DeviceExec> ? Memory::managed
                                                                           : Memory::pinned;
}

}  // namespace restride::detail

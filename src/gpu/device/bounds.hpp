// What a kernel promises the GPU's compiler.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>

#include <restride/options.hpp>

namespace restride::detail {

/// The threads that a multiprocessor of the target holds. A launch bound is part of a kernel's
/// type, so it can't be read from the device or depend on the compiler's pass.
inline constexpr int target_threads =
#if defined(KOKKOS_ARCH_PASCAL) || defined(KOKKOS_ARCH_VOLTA) || defined(KOKKOS_ARCH_AMPERE80) || \
    defined(KOKKOS_ARCH_HOPPER) || defined(KOKKOS_ARCH_BLACKWELL100)
    2048;
#elif defined(KOKKOS_ARCH_AMPERE) || defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120)
    1536;
#else
    1024;
#endif

/// For teams of up to `Largest` threads. The second bound caps a thread's registers so that
/// `Resident` threads fit on a multiprocessor, or all that it holds. HIP reads it as another thing.
template <int Resident, int Largest = std::min(Resident, max_team_size)>
#ifdef KOKKOS_ENABLE_CUDA
using Bounds = Kokkos::LaunchBounds<Largest, std::min(Resident, target_threads) / Largest>;
#else
using Bounds = Kokkos::LaunchBounds<Largest, 1>;
#endif

/// The most that any kernel asks for.
inline constexpr int max_resident_threads = 2048;

}  // namespace restride::detail

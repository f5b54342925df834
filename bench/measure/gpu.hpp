// What only a GPU build can do. gpu_cuda.cpp, gpu_kokkos.cpp (HIP and SYCL) and gpu_none.cpp each
// define it, but for `pick_gpu`.
#pragma once

#include <memory>
#include <optional>

#include "boxes.hpp"
#include "measure/peer_copy.hpp"
#include "measure/space.hpp"

namespace restride::bench {

bool built_for_gpu();

/// Those that this process can see. It may start the driver.
int gpu_count();

/// Picks GPU `wanted`, or else the one for this rank of the node, and returns its number. Throws,
/// with what to do about it, if it is missing or the build can't run on it. It comes before Kokkos
/// starts, since Kokkos would abort. Gives nothing in a build without a GPU.
std::optional<int> choose_gpu(std::optional<int> wanted, int local_rank);

/// The choice itself, among `count` GPUs. Throws `UsageError` if `wanted` is none of them.
int pick_gpu(std::optional<int> wanted, int local_rank, int count);

/// From boxes at their base to the native CUDA kernel that copies them all. Empty in any other
/// build.
std::function<Task(const Boxes&, std::byte*)> native_box_copier();

/// Empty unless the back end can copy between GPUs, as CUDA and HIP can.
PeerAllocator peer_allocator();

/// On Kokkos's default instance. `sharers` is as for the host.
std::unique_ptr<Space> make_gpu_space(int sharers);

}  // namespace restride::bench

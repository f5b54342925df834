// What only a CUDA build can do. gpu_cuda.cpp and gpu_none.cpp each define all of it.
#pragma once

#include <memory>
#include <optional>

#include "measure/space.hpp"

namespace restride::bench {

bool built_with_cuda();

/// Picks GPU `wanted`, or else the one for this rank of the node, and returns its number. Throws,
/// with what to do about it, if it is missing or the build can't run on it. It comes before Kokkos
/// starts, since Kokkos would abort. Gives nothing in a build without CUDA.
std::optional<int> choose_gpu(std::optional<int> wanted, int local_rank);

/// On the stream of Kokkos's default instance. `sharers` is as for the host.
std::unique_ptr<Space> make_gpu_space(int sharers);

}  // namespace restride::bench

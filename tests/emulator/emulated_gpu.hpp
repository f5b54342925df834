// An execution space that a build without a GPU takes for an H100. It runs the GPU's planner,
// kernels, batches and transfers, on host memory that the tests call `Memory::device`.
#pragma once

#include <Kokkos_Core.hpp>

#include <restride/detail/executor.hpp>

#include "gpu/planner/kernels.hpp"

namespace restride::test {

struct EmulatedGpu : Kokkos::DefaultExecutionSpace {
  using execution_space = EmulatedGpu;
  static const char* name() { return "EmulatedGpu"; }
};

}  // namespace restride::test

template <>
inline const restride::detail::SpaceTable&
restride::detail::space_table<restride::test::EmulatedGpu>() {
  static const SpaceTable table = [] {
    SpaceTable host = space_table<Kokkos::DefaultExecutionSpace>();
    host.kernels = &gpu_kernels;
    return host;
  }();
  return table;
}

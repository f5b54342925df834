// What happens once, before a GPU's first launch.
#pragma once

#include <restride/detail/executor.hpp>

#include "gpu/common/model.hpp"

namespace restride::detail {

/// The model of the GPU that a device instance runs on.
const GpuModel& model_of(const Executor& exec);

/// The first launch from each source file has Kokkos copy to the GPU, which no graph can capture.
/// The first call of this makes one from every file, so that any one call is a warm-up for all.
void warm_up(const Executor& exec);

}  // namespace restride::detail

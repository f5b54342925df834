// Estimates a kernel's time on a GPU, as a multiple of a plain copy's.
#pragma once

#include "core/problem.hpp"
#include "gpu/plan/banks.hpp"
#include "gpu/plan/model.hpp"
#include "gpu/plan/tile_shape.hpp"

namespace restride::detail {

float tiled_cost(const Problem& problem, const GpuModel& gpu, const TileShape& shape,
                 const BankUse& banks);
float rows_cost(const Problem& problem, const GpuModel& gpu);
float indexed_cost(const Problem& problem, const GpuModel& gpu);

}  // namespace restride::detail

// Estimates a kernel's time on a GPU, as a multiple of a plain copy's.
#pragma once

#include <initializer_list>

#include "core/problem.hpp"
#include "gpu/plan/banks.hpp"
#include "gpu/plan/model.hpp"
#include "gpu/plan/tile_shape.hpp"

namespace restride::detail {

/// The worst bound, raised a little by any that come close.
float worst_of(std::initializer_list<float> bounds);

/// The least that memory allows if the destination is dense: an input's gaps within sectors are
/// read too, and what it repeats is read once.
float input_sectors(const Problem& problem);

float tiled_cost(const Problem& problem, const GpuModel& gpu, const TileShape& shape,
                 const BankUse& banks);
float rows_cost(const Problem& problem, const GpuModel& gpu);

}  // namespace restride::detail

// Lists the tiles worth considering for a problem.
#pragma once

#include <functional>

#include <restride/options.hpp>

#include "core/problem.hpp"
#include "gpu/tiles/shape.hpp"

namespace restride::detail {

struct TileLimits {
  const GpuModel& gpu;
  Tile forced;  ///< In words. A side at zero is free.
  int team_size = 0;
};

/// Visits only shapes that fit in team scratch, each complete and ready for `make_tiling`.
void for_each_shape(const Problem& problem, const Chains& chains, const TileLimits& limits,
                    const std::function<void(const TileShape&)>& visit);

}  // namespace restride::detail

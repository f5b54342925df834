// A kernel family with its tiles and launch shape.
#pragma once

#include <string>
#include <variant>

#include <restride/options.hpp>

#include "gpu/bricks/plan.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/indexed/plan.hpp"
#include "gpu/rows/plan.hpp"
#include "gpu/squares/plan.hpp"
#include "gpu/tiles/plan.hpp"

namespace restride::detail {

struct GpuPlan {
  Grid grid;
  std::variant<Contiguous, Rows, Tiling, Squares, Bricks, Indexed> family;
};

Kernel kernel_of(const GpuPlan& plan);

/// In words.
Tile tile_of(const GpuPlan& plan);

std::string to_string(const GpuPlan& plan);

}  // namespace restride::detail

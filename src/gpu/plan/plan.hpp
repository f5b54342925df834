// A kernel family with its tiles and launch shape.
#pragma once

#include <string>
#include <variant>

#include <restride/options.hpp>

#include "gpu/plan/bricks.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/plan/indexed.hpp"
#include "gpu/plan/squares.hpp"
#include "gpu/plan/tiling.hpp"
#include "gpu/plan/untiled.hpp"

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

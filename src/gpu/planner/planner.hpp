// Chooses a kernel family and its tiles. A problem has at most `max_piece_words`.
#pragma once

#include <string>
#include <variant>
#include <vector>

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

/// Throws `Error` for an impossible override.
GpuPlan plan_for_gpu(const Problem& problem, const Request& request);

/// What else could do the work within the overrides, the most promising first.
std::vector<GpuPlan> gpu_candidates(const Problem& problem, const Request& request);

}  // namespace restride::detail

// Ranks the shapes of a brick.
#pragma once

#include <vector>

#include "gpu/bricks/shape.hpp"
#include "gpu/tiles/search.hpp"

namespace restride::detail {

struct RankedBrick {
  float cost;  ///< As in cost.hpp.
  BrickShape shape;
};

/// At least one, the cheapest first.
std::vector<RankedBrick> cheapest_bricks(const Problem& problem, const TileLimits& limits);

}  // namespace restride::detail

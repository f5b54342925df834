// Where rows and columns want the same short axes, which should have them depends on the shape.
#pragma once

#include "cpu/plan/blocking.hpp"

namespace restride::detail::cpu {

/// The outline with the grouping and tile that look fastest. `cells` is as in `group_axes`.
Blocking cheapest_tiles(const Problem& problem, const Blocking& outline, bool cells, Tile forced);

}  // namespace restride::detail::cpu

// Fits tiles to a plan's grouping.
#pragma once

#include "cpu/plan/blocking.hpp"

namespace restride::detail::cpu {

/// `forced` is in words; a side left at zero is chosen. Throws `Error` for an impossible tile.
void choose_tile(const Problem& problem, Blocking& plan, Tile forced);

/// Sets a tile of so many cells, cut down to the matrix. The plan is usable only if this is true.
bool try_tile(const Problem& problem, Blocking& plan, std::int64_t rows, std::int64_t columns);

}  // namespace restride::detail::cpu

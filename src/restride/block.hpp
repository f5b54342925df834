// Splits a global array over a grid of ranks.
#pragma once

#include <cstdint>
#include <vector>

#include <restride/axes.hpp>

namespace restride {

/// A box of a global array.
struct Block {
  std::vector<std::int64_t> first;  ///< The global index of its first element.
  std::vector<std::int64_t> extents;
};

/// The block of rank `rank` when each axis is cut into `grid[axis]` parts. Ranks count through the
/// grid with its last axis fastest, as in `MPI_Cart_create`. The first parts of an axis are one
/// longer where it doesn't divide, and some may be empty. A rank past the grid gets an empty block.
/// Throws `Error` for lists that don't fit.
Block block_of(const Axes& extents, const Axes& grid, std::int64_t rank);

}  // namespace restride

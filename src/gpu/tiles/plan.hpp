// What the tiled kernel is given: a tile's shape, with every division prepared.
#pragma once

#include <cstdint>

#include "core/problem.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"
#include "gpu/common/source.hpp"
#include "gpu/tiles/shape.hpp"

namespace restride::detail {

/// Lays a team over rows: some lanes along a row, and as many rows at once as that leaves room for.
struct Lanes {
  Divisor per_row;
  int rows = 0;
};

struct Tiling {
  TileShape shape;
  int source = src_operand;
  Addend addend = Addend::none;

  /// From a tile's number to the bytes before it in the destination and the source, and to its
  /// first i and j. The range of i takes two digits, so that tiles can run abreast.
  Radix<std::int64_t, 4, max_outer_axes + 3> tiles;
  /// From a source row's number to its bytes.
  Radix<std::int64_t, 1, max_chain_axes> src_rows;
  /// From a destination row's number to its bytes, its first word's bytes in the source, and its j.
  Radix<std::int64_t, 3, max_chain_axes + 1> dst_rows;
  /// From a word's place in a destination row to its source row, and its bytes within that.
  Radix<int, 2, max_chain_axes + 1> positions;

  Lanes load;
  Lanes store;
  Lanes heads;
  Lanes tails;
};

struct TiledOperands {
  std::byte* dst;
  Source src;
  Source addend;
  bool addend_aligned;  ///< As the destination is, modulo a pack.
};

/// `source` is the input that passes through the tile.
TiledOperands tiled_operands(const Problem& problem, const Pointers& pointers, int source);

/// Fills in the grid's groups, team size and scratch.
Tiling make_tiling(const Problem& problem, const GpuLimits& gpu, const Chains& chains,
                   const TileShape& shape, Grid& grid);

}  // namespace restride::detail

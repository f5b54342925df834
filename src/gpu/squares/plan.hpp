// The tiled family's short cut, for a transposing copy in which every run is made of whole sectors.
// A thread transposes a square of words, a pack wide, in its registers, so the team exchanges whole
// packs and needs no table.
#pragma once

#include <cstdint>
#include <optional>

#include "core/problem.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"
#include "gpu/tiles/frame.hpp"

namespace restride::detail {

/// One range of a frame without cores, counted in packs.
struct SquareRange {
  int extent = 0;
  Divisor count;  ///< In a tile.
  Divisor tiles;
  std::int64_t word_stride = 0;  ///< In the other operand, between the words of a pack
  Radix<std::int64_t, 1, max_chain_axes> packs;  ///< and to each pack.
};

struct Squares {
  int width = 0;  ///< Words in a pack.
  SquareRange i;
  SquareRange j;
  Radix<std::int64_t, 2, max_outer_axes> outer;
  int src_step = pack_bytes;    ///< From one pack of i to the next.
  std::int64_t origin[2] = {};  ///< Of the first square, in the destination and the source.
};

/// The frame without cores, if squares serve the problem and fill their tiles.
std::optional<TileFrame> square_frame(const Problem& problem, const GpuModel& gpu,
                                      const Chains& chains);

/// Fills in the grid's groups, team size and scratch. A team has a thread for each square.
Squares plan_squares(const Problem& problem, const GpuModel& gpu, const Chains& chains,
                     const TileFrame& frame, Grid& grid);

}  // namespace restride::detail

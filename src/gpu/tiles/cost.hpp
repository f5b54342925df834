// A tile's cost, and how a warp's gathers from its image meet in the banks of scratch.
#pragma once

#include "gpu/tiles/plan.hpp"

namespace restride::detail {

struct BankUse {
  float gather = 1;     ///< Turns that the banks take to serve one word to each thread,
  float positions = 1;  ///< and one entry of the table of positions.
  float changes = 0;    ///< The share of rows that are shifted differently from a thread's last.
};

/// From the shape's strides alone, in nanoseconds.
BankUse guess_bank_use(const TileShape& shape);

/// From the addresses that a few warps of the first tile would read, in a microsecond or two.
BankUse probe_bank_use(const Problem& problem, const GpuModel& gpu, const Chains& chains,
                       const TileShape& shape);

float tiled_cost(const Problem& problem, const GpuModel& gpu, const TileShape& shape,
                 const BankUse& banks);

}  // namespace restride::detail

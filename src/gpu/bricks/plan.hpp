// The tiled family's form for an add whose three operands lie in three layouts. A brick is a box
// of words that has runs in every operand.
//
// A team sweeps a brick three times, each in one operand's order: it puts each input into scratch,
// and stores their sums. Whatever would hang over an end is moved back to overlap its neighbour, so
// the kernel tests no bounds, and some sums are stored twice.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gpu/common/cost.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"

namespace restride::detail {

struct BrickShape {
  static constexpr int max_rank = 30;  ///< Of a piece.

  std::array<int, max_rank> counts{};   ///< Steps along each axis.
  std::array<int, max_rank> pitches{};  ///< Their bytes in scratch.
  int src_run = 0;                      ///< Words, up to the first axis that is cut.
  int dst_run = 0;
  int image_bytes = 0;  ///< Of one input in scratch.
  int team_size = 0;

  [[nodiscard]] int scratch_bytes() const { return 2 * image_bytes; }

  bool operator==(const BrickShape&) const = default;
};

bool suits_bricks(const Problem& problem);

/// At least one, the cheapest first.
std::vector<Ranked<BrickShape>> cheapest_bricks(const Problem& problem, const TileLimits& limits);

constexpr int words_in_sweep_item(int word) { return word <= 4 ? 16 : 64 / word; }

struct Bricks {
  /// A thread takes items, each of a few words that lie alike in all of them.
  struct Sweep {
    static constexpr int max_digits = 15;  ///< Each at least doubles what is in scratch.

    int items = 0;
    Radix<int, 2, max_digits> places;  ///< An item's bytes in the operand and in scratch,
    std::int64_t in_operand[words_in_sweep_item(1)] = {};  ///< and its words' from there.
    int in_scratch[words_in_sweep_item(1)] = {};
  };

  /// An axis with several bricks along it.
  struct Cut {
    Divisor bricks;
    int count;       ///< Steps in each,
    int last_start;  ///< and before the last.
    std::int64_t stride[max_operands];
  };

  BrickShape shape;
  Sweep sweeps[max_operands];
  int cut_count = 0;
  Cut cuts[BrickShape::max_rank];
};

/// Fills in the grid's groups, team size and scratch.
Bricks plan_bricks(const Problem& problem, const GpuModel& gpu, const BrickShape& shape,
                   Grid& grid);

}  // namespace restride::detail

// How a tile divides a problem's axes. docs/architecture.md draws it.
//
// An operand's chain is its axes from the fastest on, for as long as each continues the last in
// memory. The source's may run backward, repeat words, or leave gaps of less than a sector. A tile
// holds the first few axes of each chain whole: the two cores. The source chain's next axes are
// flattened into one index, i, and the destination chain's next into j, and the tile takes a range
// of each. So on each side it is a set of equal runs, a core times a range long. Where one axis
// continues both chains the frame is fused: j lengthens the runs of both sides.
#pragma once

#include <cstdint>
#include <optional>

#include "core/geometry.hpp"
#include "core/portable.hpp"
#include "gpu/common/model.hpp"

namespace restride::detail {

/// So that the kernels' arguments stay small, a tile takes this many axes of a chain at most, and
/// leaves this many outside.
inline constexpr int max_chain_axes = 12;
inline constexpr int max_outer_axes = 20;

/// How a tiled add reaches the input that is not the tile's source.
enum class Addend { none, like_dst, like_src };

struct Chains {
  int source = src_operand;
  Addend addend = Addend::none;
  AxisList src_order;  ///< Every axis, by the source's stride.
  int src_length = 0;
  int src_unit = 0;
  float input_sectors = 1;
  int dst_length = 0;  ///< The destination's order is the problem's own.
};

/// Empty if one pass through tiles can't serve the problem.
std::optional<Chains> find_chains(const Problem& problem);

struct TileSide {
  int core_axes = 0;   ///< How many of the chain's axes are in the core,
  int range_axes = 0;  ///< and how many more are flattened into the range.
  AxisSet core = 0;
  AxisSet range = 0;
  int core_words = 1;
  int rows = 1;       ///< Runs for each step of the other side's range: the other core's own axes.
  int extent = 1;     ///< Of the range.
  int step = 0;       ///< Bytes for each step of the range, as if the source repeated no word.
  int alignment = 0;  ///< Of the start of a whole range, up to a sector,
  int in_bursts = 0;  ///< and up to a burst.
  /// The steps of the other side's range that the tiles take, before they reach the range that
  /// follows this one in memory.
  float neighbour = 0;
};

struct TileFrame {
  TileSide src;
  TileSide dst;
  bool fused = false;
  bool loads_addend = false;  ///< Beside each store.
  int src_unit = 0;           ///< Bytes from one word of a source run to the next.
  int src_span = 0;           ///< Bytes that the source's core lies within,
  int src_back = 0;           ///< and those of them before its first word.
  int src_stride = 0;         ///< The source's along i, or along j if fused.
  float input_sectors = 1;    ///< As in common/cost.hpp.

  /// Bytes along a source run between the words that start two adjacent packs of the destination.
  /// Zero if they are in different runs, and odd if the distance varies.
  int lane_stride = 0;

  /// How many consecutive destination rows are evenly spaced, and so repeat their alignments.
  int even_rows = 0;

  [[nodiscard]] int core_words() const { return src.core_words * src.rows; }

  /// Bytes of a source run of so many steps that lie before its first word.
  [[nodiscard]] RESTRIDE_FUNCTION int behind(int steps) const {
    return src_back + (src_stride < 0 ? (1 - steps) * src_stride : 0);
  }

  [[nodiscard]] RESTRIDE_FUNCTION int run_bytes(int steps) const {
    return src_span + (steps - 1) * (src_stride < 0 ? -src_stride : src_stride);
  }
};

/// Empty if the cores are too large for a tile, or if a longer core gives the same axes.
std::optional<TileFrame> make_frame(const Problem& problem, const GpuModel& gpu,
                                    const Chains& chains, int src_core_axes, int dst_core_axes);

/// Visits the axes that a tile has no part of, taking the fastest of each side in turn. Tiles that
/// run at the same time are then neighbours on both sides, and share memory pages.
template <class Visit>
void for_each_outer_axis(const Problem& problem, const Chains& chains, const TileFrame& frame,
                         const Visit& visit) {
  AxisSet done = frame.src.core | frame.dst.core | frame.src.range | frame.dst.range;
  for (int k = 0; k < problem.rank; ++k) {
    for (const int axis : {k, chains.src_order[k]}) {
      if ((done & only(axis)) == 0) visit(problem.axes[axis]);
      done |= only(axis);
    }
  }
}

}  // namespace restride::detail

// What the tiled kernel is given: a frame with its two ranges chosen, the sizes that follow from
// them, and every division prepared.
#pragma once

#include <cstdint>

#include "core/portable.hpp"
#include "core/problem.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"
#include "gpu/common/source.hpp"
#include "gpu/tiles/frame.hpp"

namespace restride::detail {

inline constexpr int row_entry_bytes = 16;

/// Where the table of positions keeps its entries. A thread reads a pack's worth at once, and for
/// narrow words a few threads' worth would fill a line of banks. So each line is followed by a copy
/// of the next one's start: a thread stays in one line, and an odd length staggers the lines.
struct PositionTable {
  static constexpr int entry_bytes = 2;
  static constexpr unsigned line_entries = bank_line_bytes / entry_bytes;

  int width;  ///< Words in a pack.

  [[nodiscard]] RESTRIDE_FUNCTION constexpr bool in_pairs() const { return width >= 8; }
  [[nodiscard]] RESTRIDE_FUNCTION constexpr int spare_bytes() const {
    return in_pairs() ? (width + 2) * entry_bytes : 0;
  }
  [[nodiscard]] RESTRIDE_FUNCTION constexpr int place(unsigned index) const {
    return static_cast<int>(index * entry_bytes + index / line_entries * spare_bytes());
  }
  [[nodiscard]] RESTRIDE_FUNCTION constexpr bool is_repeated(unsigned index) const {
    return index >= line_entries &&
           static_cast<int>(index % line_entries) < spare_bytes() / entry_bytes;
  }
};

struct TileShape {
  TileFrame frame;
  int i_count = 1;  ///< Steps of each range in a tile.
  int j_count = 1;

  /// Steps of j in a destination row. A fused tile cuts its long runs into several rows, so that
  /// all of them can share one short table of positions.
  int row_steps = 1;
  int row_words = 0;
  int row_packs = 0;
  int dst_rows = 0;

  /// Rows with different shifts read different source rows at once. For narrow words, those of a
  /// warp are then taken 4 bytes apart in the image, which puts them in different banks.
  bool interleaved = false;
  int dst_entries = 0;  ///< In the table: the rows, rounded up to whole packs if interleaved.
  /// Threads may also start their gathers at different quarters of the pack, which two bits of
  /// their ranks name, from this one up. Only for narrow words that keep their width, unswizzled.
  static constexpr int no_rotation = 24;
  int rotation = no_rotation;

  /// Shifted rows start and end on the sector boundary at or after their nominal ends, so that no
  /// two teams write one sector. The overhang is how many more words a row may need for that.
  bool shifted = true;
  int overhang = 0;
  int shift_period = 1;  ///< Evenly spaced rows this far apart have the same shift.
  bool ragged = false;   ///< Some rows have words outside their whole sectors.

  int src_rows = 0;
  int src_steps = 0;  ///< Of i, or of j and its overhang if fused.
  int src_packs = 0;  ///< That hold a source row, at its worst alignment.
  int pitch = 0;      ///< Bytes between source rows in scratch.
  int image_bytes = 0;
  int scratch_bytes = 0;

  /// The packs in each line of banks are reordered by the address bits this far above.
  static constexpr int no_swizzle = 24;
  int swizzle = no_swizzle;

  // Set by the search.
  int team_size = 0;
  int store_lanes = 0;  ///< Threads that share a destination row.
  int i_block = 0;      ///< Tiles run along j, this many abreast.

  [[nodiscard]] int positions() const { return row_words + overhang; }
  [[nodiscard]] int words() const { return frame.core_words() * i_count * j_count; }

  /// Neighbouring threads read source rows that are a pack's `width` words apart. A spare pack
  /// after that many rows puts them in different banks.
  [[nodiscard]] RESTRIDE_FUNCTION int in_image(int src_row, int width) const {
    return src_row * pitch + src_row / width * pack_bytes;
  }

  [[nodiscard]] RESTRIDE_FUNCTION bool is_rotated() const { return rotation != no_rotation; }
  [[nodiscard]] RESTRIDE_FUNCTION int quarter(int thread) const { return thread >> rotation & 3; }
  [[nodiscard]] RESTRIDE_FUNCTION bool is_swizzled() const { return swizzle != no_swizzle; }

  /// Reorders the packs within each line of banks.
  [[nodiscard]] RESTRIDE_FUNCTION int swizzled(int at) const {
    return at ^ (at >> swizzle & (bank_line_bytes - pack_bytes));
  }

  void interleave(bool wanted, int src_word) {
    const int rows_in_pack = pack_bytes / src_word;
    interleaved = wanted && src_word < bank_bytes && dst_rows >= rows_in_pack;
    dst_entries = interleaved ? round_up(dst_rows, rows_in_pack) : dst_rows;
  }

  /// Interleaving transposes the rows of each pack, as a matrix with one line for each bank.
  [[nodiscard]] RESTRIDE_FUNCTION int dst_row(int entry, int src_word) const {
    if (src_word >= bank_bytes || !interleaved) return entry;
    const int rows_in_bank = bank_bytes / src_word;
    const int within = entry & (4 * rows_in_bank - 1);
    return entry - within + (within & 3) * rows_in_bank + (within >> 2);
  }
};

/// The counts must be within the frame's extents and make a tile of less than 2^20 words. Only a
/// fused frame uses `row_steps`.
TileShape make_shape(const Problem& problem, const Chains& chains, const TileFrame& frame,
                     int i_count, int j_count, int row_steps);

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
Tiling make_tiling(const Problem& problem, const GpuModel& gpu, const Chains& chains,
                   const TileShape& shape, Grid& grid);

}  // namespace restride::detail

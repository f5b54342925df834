// A frame with its two ranges chosen, and the sizes that follow from them.
#pragma once

#include "core/portable.hpp"
#include "core/problem.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/plan/tile_frame.hpp"

namespace restride::detail {

/// Bytes in an entry of either row table, and of the table of positions.
inline constexpr int row_entry_bytes = 16;
inline constexpr int position_entry_bytes = 2;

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
  /// Between odd pitches the shifts undo that. Each of four rows then starts its gathers at another
  /// quarter of the pack.
  bool rotated = false;
  int dst_entries = 0;  ///< In the table: the rows, rounded up to whole packs if interleaved.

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

  /// If not zero, the packs in each line of banks are reordered by the address bits this far above.
  int swizzle = 0;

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

  /// Reorders the packs within each line of banks.
  [[nodiscard]] RESTRIDE_FUNCTION int scramble(int at) const {
    return at ^ (at >> swizzle & (bank_line_bytes - pack_bytes));
  }
  [[nodiscard]] RESTRIDE_FUNCTION int swizzled(int at) const {
    return swizzle > 0 ? scramble(at) : at;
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

}  // namespace restride::detail

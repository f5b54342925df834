// Sizes that the planner and the kernels must agree on.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/integers.hpp"

namespace restride::detail::cpu {

inline constexpr std::int64_t kib = 1024;
inline constexpr std::int64_t mib = kib * kib;

inline constexpr int line_bytes = 64;

/// The part of a vector register within which shuffles are cheap on every instruction set.
inline constexpr int lane_bytes = 16;

/// The bytes that a tile without a buffer reads of a column at a time, for vectors of this size.
constexpr int through_lane(int vector_bytes, int cell_bytes) {
  return vector_bytes < line_bytes ? lane_bytes : std::min(lane_bytes * cell_bytes, line_bytes);
}

/// Cells of three bytes or three halves, which a transposition pads to four.
constexpr bool is_triple(std::int64_t cell_bytes) { return cell_bytes == 3 || cell_bytes == 6; }

/// The width of a block of them.
inline constexpr int triples_bytes = 2 * lane_bytes / 4 * 3;

/// Byte shuffles build this many stripes of a tile together, if it has them.
inline constexpr int joint_stripes = 4;

/// A stripe is a row, or this many bytes of short ones, since its last vector is partly wasted.
inline constexpr std::int64_t stripe_bytes = 4 * line_bytes;

/// Working a stripe's shuffles out takes as long as gathering this many.
inline constexpr std::int64_t stripes_per_work_out = 64;

/// A window of a byte shuffle takes as long as gathering this many cells one by one. A cell of an
/// odd size takes two moves, and wide ones are few enough to keep up with memory. Two lanes spend
/// half their loads on tables, which joint stripes share.
constexpr double cells_for_window(int vector_bytes, std::int64_t cell_bytes, std::int64_t stripes) {
  const bool shared = vector_bytes == 2 * lane_bytes && stripes >= joint_stripes && cell_bytes <= 2;
  const double cells = shared ? 1.5 : vector_bytes > lane_bytes ? 3 : 2;
  if (!std::has_single_bit(static_cast<std::uint64_t>(cell_bytes))) return cells / 2;
  return cell_bytes < 8 ? cells : 2 * cells;
}

/// A tile's buffer and offset tables live in its thread's scratch.
inline constexpr int buffer_bytes = 96 * 1024;
inline constexpr int max_side = 2048;
inline constexpr int max_listed_words = buffer_bytes / sizeof(std::int64_t);

/// A row of this many bytes that all come from one word of the source is written as a fill is.
inline constexpr int long_repeat = 4 * line_bytes;

/// The most fields in a record that `Reorder::split` and `Reorder::zip` take.
inline constexpr int max_fields = 4;

inline int line_offset(const void* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % line_bytes);
}

/// The columns that a tile may need besides its own, to start each row on a cache line.
constexpr std::int64_t spare_columns(std::int64_t dst_cell_bytes) {
  return ceil_div(line_bytes, dst_cell_bytes) + 1;
}

/// Bytes from row to row of a buffer. An odd number of lines spreads a column over the cache's
/// sets.
constexpr std::int64_t padded_pitch(std::int64_t row_bytes) {
  if (row_bytes < line_bytes) return round_up(row_bytes, lane_bytes);
  return (ceil_div(row_bytes, line_bytes) | 1) * line_bytes;
}

}  // namespace restride::detail::cpu

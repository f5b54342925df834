// Picks how each source of a tile gets into the destination's order, and whether that needs a
// buffer.
#pragma once

#include <bit>
#include <cstdint>

#include "cpu/plan/blocking.hpp"
#include "cpu/plan/limits.hpp"

namespace restride::detail::cpu {

/// Scattered rows of this many bytes are written nearly as fast as long ones.
inline constexpr std::int64_t dst_run = 256;

/// Misaligned rows are longer, since each buffers up to a line that it doesn't write.
inline constexpr std::int64_t ragged_dst_run = 1024;

/// Whether square blocks of such cells can be transposed in registers.
constexpr bool is_block_cell(std::int64_t bytes) {
  return bytes < lane_bytes && std::has_single_bit(static_cast<std::uint64_t>(bytes));
}

bool copies_to_dense_rows(const Problem& problem);

/// Whether a line has so few words that fetching each beats moving cells through a buffer.
bool has_wide_words(const Problem& problem, const Grouping& groups);

/// Whether a tile that is transposed might do without the buffer, whatever its size.
bool can_go_through(const Problem& problem, const Blocking& plan);

/// For a plan whose tile has its size.
void choose_reorders(const Problem& problem, Blocking& plan);

}  // namespace restride::detail::cpu

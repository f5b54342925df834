// The steps that plan a tiled walk: reorders.cpp, tiling.cpp, estimate.cpp and search.cpp.
#pragma once

#include <bit>
#include <cstdint>

#include "cpu/plan/blocking.hpp"

namespace restride::detail::cpu {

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

/// `forced` is in words; a side left at zero is chosen. Throws `Error` for an impossible tile.
void choose_tile(const Problem& problem, Blocking& plan, Tile forced);

/// Sets a tile of so many cells, cut down to the matrix. The plan is usable only if this is true.
bool try_tile(const Problem& problem, Blocking& plan, std::int64_t rows, std::int64_t columns);

/// The cycles that bringing a line of a source into the buffer takes, roughly.
double reorder_cycles(const Problem& problem, const Blocking& plan, int operand, Reorder reorder);

/// Whether the cells of a gather seem to lie close enough together for byte shuffles.
bool shuffles_pay(const Problem& problem, const Blocking& plan, int operand);

/// Roughly what a plan with tiles spends on each line. Good only for comparing plans of one
/// Problem.
double cycles_per_line(const Problem& problem, const Blocking& plan);

/// The outline with the grouping and tile that look fastest. `cells` is as in `group_axes`.
Blocking cheapest_tiles(const Problem& problem, const Blocking& outline, bool cells, Tile forced);

}  // namespace restride::detail::cpu

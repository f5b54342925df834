// Records of a few fields to and from one row for each field. A square block would be mostly
// empty here. These are loops of fixed length, which compilers turn into shuffles.
#pragma once

#include "cpu/kernels/simd/vector.hpp"

namespace restride::detail::cpu {

template <class Isa, int Cell, int Fields>
class Records {
 public:
  /// The source is dense, and the tile has `Fields` rows.
  static void split(const TileMove& move, Prefetcher& shared) {
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    for (std::int64_t column = 0; s.columns >= batch && column < s.columns; column += batch) {
      const std::int64_t j = last_start<Isa>(column, batch, s.columns);
      std::byte* to = s.buffer + j * Cell;
      split_batch(to, to + s.pitch, Fields > 2 ? to + 2 * s.pitch : nullptr,
                  Fields > 3 ? to + 3 * s.pitch : nullptr, s.src + j * record);
      prefetcher.advance(batch * record);
    }
    for (std::int64_t j = 0; s.columns < batch && j < s.columns; ++j) {
      for (std::int64_t i = 0; i < Fields; ++i) {
        std::memcpy(s.buffer + i * s.pitch + j * Cell, s.src + j * record + i * Cell, Cell);
      }
    }
    shared = prefetcher;
  }

  /// The buffer is dense, and the tile has `Fields` columns.
  static void zip(const TileMove& move, Prefetcher& shared) {
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    for (std::int64_t row = 0; s.rows >= batch && row < s.rows; row += batch) {
      const std::int64_t i = last_start<Isa>(row, batch, s.rows);
      const std::byte* from = s.src + i * Cell;
      zip_batch(s.buffer + i * record, from + s.across[0], from + s.across[1],
                Fields > 2 ? from + s.across[2] : nullptr,
                Fields > 3 ? from + s.across[3] : nullptr);
      prefetcher.advance(batch * record);
    }
    for (std::int64_t i = 0; s.rows < batch && i < s.rows; ++i) {
      for (std::int64_t j = 0; j < Fields; ++j) {
        std::memcpy(s.buffer + i * record + j * Cell, s.src + s.across[j] + i * Cell, Cell);
      }
    }
    shared = prefetcher;
  }

 private:
  static_assert(Fields >= 2 && Fields <= max_fields && max_fields == 4);
  static constexpr std::int64_t record = std::int64_t{Fields} * Cell;
  static constexpr std::int64_t batch = line_bytes / Cell;

  [[gnu::always_inline]] static void move_cell(std::byte* to, const std::byte* from) {
    Word<Cell> cell;
    std::memcpy(&cell, from, Cell);
    std::memcpy(to, &cell, Cell);
  }

  // Inlining would lose `__restrict`, and unrolling would hide the loop from the vectorizer.
  [[gnu::noinline]] static void split_batch(std::byte* __restrict x, std::byte* __restrict y,
                                            std::byte* __restrict z, std::byte* __restrict w,
                                            const std::byte* __restrict from) {
#pragma GCC unroll 1
    for (std::int64_t k = 0; k < batch; ++k) {
      move_cell(x + k * Cell, from + k * record);
      move_cell(y + k * Cell, from + k * record + Cell);
      if constexpr (Fields > 2) move_cell(z + k * Cell, from + k * record + 2 * Cell);
      if constexpr (Fields > 3) move_cell(w + k * Cell, from + k * record + 3 * Cell);
    }
  }

  [[gnu::noinline]] static void zip_batch(std::byte* __restrict to, const std::byte* x,
                                          const std::byte* y, const std::byte* z,
                                          const std::byte* w) {
#pragma GCC unroll 1
    for (std::int64_t k = 0; k < batch; ++k) {
      move_cell(to + k * record, x + k * Cell);
      move_cell(to + k * record + Cell, y + k * Cell);
      if constexpr (Fields > 2) move_cell(to + k * record + 2 * Cell, z + k * Cell);
      if constexpr (Fields > 3) move_cell(to + k * record + 3 * Cell, w + k * Cell);
    }
  }
};

}  // namespace restride::detail::cpu

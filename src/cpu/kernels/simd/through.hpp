// Transposes a tile straight from the registers into the destination, a line of each row at a time.
// Stores retire in order, so those to a buffer would wait for the slow ones instead of overlapping
// them.
#pragma once

#include "cpu/kernels/simd/block.hpp"

namespace restride::detail::cpu {

template <class Isa, int Cell, bool Streaming>
class Through {
 public:
  static void whole_lines(const TileMove& move, const std::int64_t* dst_rows,
                          const RowCuts& /*cuts*/, Prefetcher& shared) {
    constexpr int blocks = line_bytes / Isa::bytes;
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    for (std::int64_t row = 0; row < s.rows; row += side) {
      const std::int64_t i = last_start<Isa>(row, side, s.rows);
      const std::byte* top = s.src + i * Cell;
      for (std::int64_t column = 0; column < s.columns; column += blocks * width) {
        const std::int64_t j =
            Streaming ? column : last_start<Isa>(column, blocks * width, s.columns);
        Square line[blocks];  // NOLINT(modernize-avoid-c-arrays): std::array is not of this Isa.
#pragma GCC unroll 4
        for (int b = 0; b < blocks; ++b) line[b] = Square(top, s.across + j + b * width);
#pragma GCC unroll 16
        for (int k = 0; k < side; ++k) {
          if (Streaming && i + k < row) continue;
          std::byte* to = s.buffer + dst_rows[i + k] + j * Cell;
#pragma GCC unroll 4
          for (int b = 0; b < blocks; ++b) store(to + b * Isa::bytes, line[b][k]);
        }
        prefetcher.advance(2 * side * line_bytes);
      }
    }
    shared = prefetcher;
  }

  /// For vectors of a whole line. A row's aligned line is picked from its vectors of this block and
  /// of the one before, so only lines at the ends of a row are written in part.
  static void realigned(const TileMove& move, const std::int64_t* dst_rows, const RowCuts& cuts,
                        Prefetcher& shared) {
    // NOLINTBEGIN(modernize-avoid-c-arrays): std::array is not of this Isa.
    std::int64_t last_columns[width];
    Row rows[side];
    Line before[side] = {};
    Line now[side];
    // NOLINTEND(modernize-avoid-c-arrays)
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    const std::int64_t rest = s.columns / width * width;
    for (int k = 0; k < width; ++k)
      last_columns[k] = s.across[last_start<Isa>(rest + k, 1, s.columns)];
    for (std::int64_t row = 0; row < s.rows; row += side) {
      const std::int64_t i = last_start<Isa>(row, side, s.rows);
      const std::byte* top = s.src + i * Cell;
      std::int64_t all_from = 0;
      std::int64_t all_to = std::numeric_limits<std::int64_t>::max();
      std::int64_t end = 0;
      for (int k = 0; k < side; ++k) {
        std::byte* dst = s.buffer + dst_rows[i + k];
        const int lead = line_offset(dst - 1) + 1;
        const Row& next =
            rows[k] = {dst - lead, lead + cuts.from(dst), lead + cuts.to(dst), line_bytes - lead};
        all_from = next.from > all_from ? next.from : all_from;
        all_to = next.to < all_to ? next.to : all_to;
        end = next.to > end ? next.to : end;
      }
      const std::int64_t done = row - i;
      for (std::int64_t j = 0, at = 0; at < end; j += width, at += line_bytes) {
        const Square block(top, j < rest ? s.across + j : last_columns);
        if (at >= all_from && at + line_bytes <= all_to) {
#pragma GCC unroll 16
          for (int k = 0; k < side; ++k) {
            if (k >= done) store(rows[k].line + at, Isa::join(before[k], block[k], rows[k].skip));
            before[k] = block[k];
          }
        } else {
#pragma GCC unroll 16
          for (int k = 0; k < side; ++k) now[k] = block[k];
#pragma GCC unroll 1
          for (std::int64_t k = done; k < side; ++k) {
            store_within(rows[k], at, Isa::join(before[k], now[k], rows[k].skip));
            before[k] = now[k];
          }
        }
        if (j < s.columns) prefetcher.advance(2 * side * line_bytes);
      }
    }
    shared = prefetcher;
  }

 private:
  static constexpr int lane = through_lane(Isa::bytes, Cell);
  using Square = Block<Isa, Cell, 1, Isa::bytes / lane, lane>;
  using Line = typename Square::Row;
  static constexpr std::int64_t side = Square::side;
  static constexpr std::int64_t width = Square::width;

  struct Row {
    std::byte* line;    ///< The last that starts before the row.
    std::int64_t from;  ///< From there to the bytes that are written,
    std::int64_t to;    ///< and to their end.
    std::int64_t skip;  ///< The bytes of a block that belong to the line before.
  };

  [[gnu::always_inline]] static void store(std::byte* to, Line value) {
    if constexpr (Streaming) {
      Isa::store_streaming(to, value);
    } else {
      Simd<Isa, std::uint8_t>::store(to, value);
    }
  }

  [[gnu::always_inline]] static void store_within(const Row& row, std::int64_t at, Line value) {
    constexpr std::uint64_t all = ~std::uint64_t{0};
    const std::int64_t from = row.from - at;
    const std::int64_t to = row.to - at;
    if (from <= 0 && to >= line_bytes) return store(row.line + at, value);
    if (from >= line_bytes || to <= 0) return;
    Isa::store_some(row.line + at, value,
                    (from > 0 ? all << from : all) & ~(to < line_bytes ? all << to : 0));
  }
};

template <class Isa>
ThroughKernel select_through(int cell_bytes, bool streaming, bool whole_lines) {
  return with_constant<1, 2, 4, 8>(cell_bytes, [&](auto cell) -> ThroughKernel {
    using Streamed = Through<Isa, cell(), true>;
    using Cached = Through<Isa, cell(), false>;
    if constexpr (Isa::bytes == line_bytes) {
      if (!whole_lines) return streaming ? &Streamed::realigned : &Cached::realigned;
    }
    // Narrower vectors have too few registers for whole lines of bytes.
    if constexpr (Isa::bytes == line_bytes || cell() > 1) {
      if (whole_lines) return streaming ? &Streamed::whole_lines : &Cached::whole_lines;
    }
    return nullptr;
  });
}

}  // namespace restride::detail::cpu

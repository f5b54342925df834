// Transposes a tile in square blocks, each side one 16-byte lane long.
#pragma once

#include "cpu/kernels/simd/vector.hpp"

namespace restride::detail::cpu {

/// A vector of two lanes holds two blocks: one below the other if `Down` is 2, and side by side if
/// `Across` is.
template <class Isa, int Cell, int Down, int Across>
class BlockTransposer {
 public:
  static constexpr std::int64_t side = lane_bytes / Cell;
  static constexpr std::int64_t height = Down * side;
  static constexpr std::int64_t width = Across * side;

  /// A ragged edge moves its block back to overlap the one before. A tile narrower than a block
  /// repeats its last column, whose surplus the next row overwrites.
  static void run(const TileMove& move, Prefetcher& shared) {
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    for (std::int64_t column = 0; column < s.columns; column += width) {
      const std::int64_t j = last_start(column, width, s.columns);
      Columns from;
#pragma GCC unroll 32
      for (int k = 0; k < width; ++k) from[k] = s.src + s.across[last_start(j + k, 1, s.columns)];
      std::byte* to = s.buffer + j * Cell;
      if (s.rows < height) {
        block<true>(to, s.pitch, from, 0, s.rows);
        prefetcher.advance(s.rows * width * Cell);
        continue;
      }
      for (std::int64_t row = 0; row < s.rows; row += height) {
        const std::int64_t i = last_start(row, height, s.rows);
        block<false>(to + i * s.pitch, s.pitch, from, i * Cell, height);
        prefetcher.advance(height * width * Cell);
      }
    }
    shared = prefetcher;
  }

  /// Writes the destination straight from the registers, a line of each row at a time. Stores
  /// retire in order, so those to a buffer would wait for the slow ones instead of overlapping
  /// them.
  template <bool Streaming>
  static void through(const TileMove& move, const std::int64_t* dst_rows, Prefetcher& shared) {
    constexpr int blocks = line_bytes / Isa::bytes;
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    for (std::int64_t row = 0; row < s.rows; row += side) {
      const std::int64_t i = last_start(row, side, s.rows);
      const std::byte* top = s.src + i * Cell;
      for (std::int64_t column = 0; column < s.columns; column += blocks * width) {
        const std::int64_t j = Streaming ? column : last_start(column, blocks * width, s.columns);
        Block line[blocks];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 4
        for (int b = 0; b < blocks; ++b) {
          Columns from;
#pragma GCC unroll 32
          for (int k = 0; k < width; ++k) from[k] = top + s.across[j + b * width + k];
          load_transposed(line[b], from, 0);
        }
#pragma GCC unroll 16
        for (int k = 0; k < side; ++k) {
          if (Streaming && i + k < row) continue;
          std::byte* to = s.buffer + dst_rows[i + k] + j * Cell;
#pragma GCC unroll 4
          for (int b = 0; b < blocks; ++b) {
            if constexpr (Streaming) {
              Isa::store_streaming(to + b * Isa::bytes,
                                   reinterpret_cast<Vector<std::uint8_t, Isa::bytes>>(line[b][k]));
            } else {
              Wide::store(to + b * Isa::bytes, line[b][k]);
            }
          }
        }
        prefetcher.advance(2 * side * line_bytes);
      }
    }
    shared = prefetcher;
  }

 private:
  using Wide = Simd<Isa, Word<Cell>, Down * Across * lane_bytes>;

  /// Alternates the cells of one half of each lane of two vectors.
  template <int Half>
  struct Interleave {
    static constexpr int source(int k) {
      return k % 2 * Wide::size + k / side * side + Half * side / 2 + k % side / 2;
    }
  };

  [[gnu::always_inline]] static std::int64_t last_start(std::int64_t start, std::int64_t length,
                                                        std::int64_t extent) {
    const std::int64_t last = extent > length ? extent - length : 0;
    return start < last ? start : last;
  }

  // NOLINTBEGIN(modernize-avoid-c-arrays): std::array is not of this Isa.
  using Block = typename Wide::Type[side];
  using Columns = const std::byte* [width];
  // NOLINTEND(modernize-avoid-c-arrays)

  [[gnu::always_inline]] static void load_transposed(Block& v, const Columns& from,
                                                     std::int64_t offset) {
    Block mixed;
#pragma GCC unroll 16
    for (int k = 0; k < side; ++k) {
      if constexpr (Across == 2) {
        v[k] = reinterpret_cast<typename Wide::Type>(
            Isa::load_lanes(from[k] + offset, from[k + side] + offset));
      } else {
        v[k] = Wide::load(from[k] + offset);
      }
    }
    // Each perfect shuffle rotates the bits of a cell's index by one, so these swap row and column.
    constexpr int rounds = std::countr_zero(unsigned{side});
#pragma GCC unroll 4
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 8
      for (int k = 0; k < side / 2; ++k) {
        mixed[2 * k] = Wide::template shuffle<Interleave<0>>(v[k], v[k + side / 2]);
        mixed[2 * k + 1] = Wide::template shuffle<Interleave<1>>(v[k], v[k + side / 2]);
      }
#pragma GCC unroll 16
      for (int k = 0; k < side; ++k) v[k] = mixed[k];
    }
  }

  template <bool Partial>
  [[gnu::always_inline]] static void block(std::byte* to, std::int64_t pitch, const Columns& from,
                                           std::int64_t offset, std::int64_t rows) {
    Block v;
    load_transposed(v, from, offset);
#pragma GCC unroll 32
    for (int k = 0; k < height; ++k) {
      if (Partial && k >= rows) break;
      if constexpr (Down == 2) {
        Isa::store_lane(to, reinterpret_cast<Vector<std::uint8_t, Isa::bytes>>(v[k % side]),
                        k / side);
      } else {
        Wide::store(to, v[k]);
      }
      to += pitch;
    }
  }
};

template <class Isa, int Cell>
void transpose(const TileMove& move, Prefetcher& prefetcher) {
  if constexpr (Isa::bytes == 2 * lane_bytes) {
    using Tall = BlockTransposer<Isa, Cell, 2, 1>;
    using Broad = BlockTransposer<Isa, Cell, 1, 2>;
    // Broad blocks take fewer stores. But of small cells they read more columns at once than the
    // cache has ways, which thrashes when the columns lie a power of two apart.
    const bool tall = move.rows >= Tall::height;
    const bool broad = move.columns >= Broad::width;
    if (broad && (Cell >= 4 || !tall)) return Broad::run(move, prefetcher);
    if (tall) return Tall::run(move, prefetcher);
  }
  BlockTransposer<Isa, Cell, 1, 1>::run(move, prefetcher);
}

}  // namespace restride::detail::cpu

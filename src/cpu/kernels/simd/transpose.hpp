// Transposes a tile into its buffer, in square blocks.
#pragma once

#include "cpu/kernels/simd/block.hpp"

namespace restride::detail::cpu {

template <class Isa, int Cell, int Down, int Across>
class BlockTransposer {
 public:
  using Square = Block<Isa, Cell, Down, Across>;
  static constexpr std::int64_t height = Square::height;
  static constexpr std::int64_t width = Square::width;

  /// A ragged edge moves its block back to overlap the one before. A tile narrower than a block
  /// repeats its last column, whose surplus the next row overwrites.
  static void run(const TileMove& move, Prefetcher& shared) {
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    std::int64_t few[width];  // NOLINT(modernize-avoid-c-arrays): std::array is not of this Isa.
    const std::int64_t* across = s.across;
    if (s.columns < width) {
      for (int k = 0; k < width; ++k) few[k] = s.across[last_start<Isa>(k, 1, s.columns)];
      across = few;
    }
    for (std::int64_t column = 0; column < s.columns; column += width) {
      const std::int64_t j = last_start<Isa>(column, width, s.columns);
      const std::int64_t* from = across + j;
      std::byte* to = s.buffer + j * Cell;
      if (s.rows < height) {
        // Rows that are known not to be wanted drop out of the shuffles.
        if (Cell == 1 && s.rows <= height / 4) {
          store<height / 4>(to, s.pitch, Square(s.src, from), s.rows);
        } else if (Cell <= 2 && s.rows <= height / 2) {
          store<height / 2>(to, s.pitch, Square(s.src, from), s.rows);
        } else {
          store<height>(to, s.pitch, Square(s.src, from), s.rows);
        }
        prefetcher.advance(s.rows * width * Cell);
        continue;
      }
      // A copy can stay in registers.
      std::int64_t columns[width];  // NOLINT(modernize-avoid-c-arrays): as above.
#pragma GCC unroll 32
      for (int k = 0; k < width; ++k) columns[k] = from[k];
      for (std::int64_t row = 0; row < s.rows; row += height) {
        const std::int64_t i = last_start<Isa>(row, height, s.rows);
        store<height>(to + i * s.pitch, s.pitch, Square(s.src + i * Cell, columns), height);
        prefetcher.advance(height * width * Cell);
      }
    }
    shared = prefetcher;
  }

 private:
  template <int Most>
  [[gnu::always_inline]] static void store(std::byte* to, std::int64_t pitch, const Square& block,
                                           std::int64_t rows) {
#pragma GCC unroll 32
    for (int k = 0; k < Most; ++k) {
      if (k >= rows) break;
      if constexpr (Down == 2) {
        Isa::store_lane(to, block[k % Square::side], k / Square::side);
      } else {
        Simd<Isa, std::uint8_t, Across * lane_bytes>::store(to, block[k]);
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

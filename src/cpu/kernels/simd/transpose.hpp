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
    for (std::int64_t column = 0; column < s.columns; column += width) {
      const std::int64_t j = last_start<Isa>(column, width, s.columns);
      const std::byte* from[width];  // NOLINT(modernize-avoid-c-arrays): not of this Isa.
#pragma GCC unroll 32
      for (int k = 0; k < width; ++k)
        from[k] = s.src + s.across[last_start<Isa>(j + k, 1, s.columns)];
      std::byte* to = s.buffer + j * Cell;
      if (s.rows < height) {
        store<true>(to, s.pitch, Square(0, from), s.rows);
        prefetcher.advance(s.rows * width * Cell);
        continue;
      }
      for (std::int64_t row = 0; row < s.rows; row += height) {
        const std::int64_t i = last_start<Isa>(row, height, s.rows);
        store<false>(to + i * s.pitch, s.pitch, Square(i * Cell, from), height);
        prefetcher.advance(height * width * Cell);
      }
    }
    shared = prefetcher;
  }

 private:
  template <bool Partial>
  [[gnu::always_inline]] static void store(std::byte* to, std::int64_t pitch, const Square& block,
                                           std::int64_t rows) {
#pragma GCC unroll 32
    for (int k = 0; k < height; ++k) {
      if (Partial && k >= rows) break;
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

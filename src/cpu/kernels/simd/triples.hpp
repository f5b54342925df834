// Transposes cells of three bytes or three halves, such as pixels, into a tile's buffer. Each is
// padded to four on its way into a square block, and loses the padding on its way out.
#pragma once

#include "cpu/kernels/simd/block.hpp"

namespace restride::detail::cpu {

/// For vectors of two lanes.
template <class Isa, int Cell>
class Triples {
 public:
  /// No store passes the cells, so the pitch may be negative.
  static void transpose(const TileMove& move, Prefetcher& shared) {
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    for (std::int64_t column = 0; s.columns >= width && column < s.columns; column += width) {
      const std::int64_t j = last_start<Isa>(column, width, s.columns);
      // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array is not of this Isa.
      std::int64_t columns[width];
#pragma GCC unroll 8
      for (int k = 0; k < width; ++k) columns[k] = s.across[j + k];
      for (std::int64_t row = 0; row < s.rows; row += side) {
        const std::int64_t i = last_start<Isa>(row, side, s.rows);
        const Square block(s.src + i * Cell, columns);
#pragma GCC unroll 4
        for (int k = 0; k < side; ++k) {
          if (k < s.rows) store(s.buffer + (i + k) * s.pitch + j * Cell, block[k]);
        }
        prefetcher.advance(side * width * Cell);
      }
    }
    for (std::int64_t j = 0; s.columns < width && j < s.columns; ++j) {
      for (std::int64_t i = 0; i < s.rows; ++i)
        std::memcpy(s.buffer + i * s.pitch + j * Cell, s.src + s.across[j] + i * Cell, Cell);
    }
    shared = prefetcher;
  }

 private:
  static constexpr int padded = Cell / 3 * 4;
  using Square = Block<Isa, padded, 1, 2, lane_bytes, Cell>;
  using Row = typename Square::Row;
  using Quads = Simd<Isa, std::uint32_t>;
  static constexpr std::int64_t side = Square::side;
  static constexpr std::int64_t width = Square::width;

  /// Moves each lane's cells together, into its first 12 bytes.
  struct Unpadded {
    static constexpr int source(int k) {
      const int at = k % lane_bytes % (side * Cell);
      return k / lane_bytes * lane_bytes + at / Cell * padded + at % Cell;
    }
  };

  /// The first 16 of those 24 bytes, and the last 16.
  struct Overlapped {
    static constexpr int source(int k) {
      const int quad = k < 4 ? k : k - 2;
      return quad + quad / 3;
    }
  };

  [[gnu::always_inline]] static void store(std::byte* to, Row row) {
    const auto quads = reinterpret_cast<typename Quads::Type>(
        Simd<Isa, std::uint8_t>::template shuffle<Unpadded>(row, row));
    const auto lanes = reinterpret_cast<Row>(Quads::template shuffle<Overlapped>(quads, quads));
    Isa::store_lane(to, lanes, 0);
    Isa::store_lane(to + triples_bytes - lane_bytes, lanes, 1);
  }
};

}  // namespace restride::detail::cpu

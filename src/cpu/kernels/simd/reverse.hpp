// Cells in reverse order, for a source that runs backward.
#pragma once

#include "cpu/kernels/simd/vector.hpp"

namespace restride::detail::cpu {

template <class Isa, int Cell>
class Reverser {
 public:
  /// The tile's rows are dense in the source.
  static void rows(const TileMove& move, Prefetcher& shared) {
    const TileMove s = move;
    Prefetcher prefetcher = shared;
    const std::int64_t bytes = s.columns * Cell;
    for (std::int64_t i = 0; i < s.rows; ++i) {
      std::byte* to = s.buffer + i * s.pitch;
      const std::byte* end = s.src + s.down[i] + Cell;
      std::int64_t at = 0;
      for (; at + line_bytes <= bytes; at += line_bytes) {
        line(to + at, end - at - line_bytes);
        prefetcher.advance(line_bytes);
      }
      for (; at < bytes; at += Cell) std::memcpy(to + at, end - at - Cell, Cell);
    }
    shared = prefetcher;
  }

  static void in_place(std::byte* low, std::int64_t bytes) {
    std::byte held[line_bytes];  // NOLINT(modernize-avoid-c-arrays): std::array is not of this Isa.
    std::byte* high = low + bytes;
    for (; high - low >= 2 * line_bytes; low += line_bytes, high -= line_bytes) {
      line(held, low);
      line(low, high - line_bytes);
      std::memcpy(high - line_bytes, held, line_bytes);
    }
    for (; high - low >= 2 * Cell; low += Cell, high -= Cell) {
      std::memcpy(held, low, Cell);
      std::memcpy(low, high - Cell, Cell);
      std::memcpy(high - Cell, held, Cell);
    }
  }

 private:
  using Cells = Simd<Isa, Word<Cell>>;

  struct Backward {
    static constexpr int source(int k) { return Cells::size - 1 - k; }
  };

  [[gnu::always_inline]] static void line(std::byte* to, const std::byte* from) {
#pragma GCC unroll 4
    for (int at = 0; at < line_bytes; at += Isa::bytes) {
      const auto cells = Cells::load(from + line_bytes - Isa::bytes - at);
      Cells::store(to + at, Cells::template shuffle<Backward>(cells, cells));
    }
  }
};

}  // namespace restride::detail::cpu

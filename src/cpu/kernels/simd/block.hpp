// Transposes square blocks of cells in registers.
#pragma once

#include "cpu/kernels/simd/vector.hpp"

namespace restride::detail::cpu {

/// Each side of a block is a lane of `Lane` bytes. A vector holds `Down` blocks one below the
/// other, or `Across` side by side. The source's cells have `Given` bytes, and are padded to
/// `Cell`.
template <class Isa, int Cell, int Down, int Across, int Lane = lane_bytes, int Given = Cell>
struct Block {
  static constexpr std::int64_t side = Lane / Cell;
  static constexpr std::int64_t height = Down * side;
  static constexpr std::int64_t width = Across * side;
  using Wide = Simd<Isa, Word<Cell>, Down * Across * Lane>;
  using Row = Vector<std::uint8_t, Down * Across * Lane>;

  /// Column k starts at `top + columns[k]`.
  template <class Top, class Column>
  [[gnu::always_inline]] Block(Top top, const Column* columns) {
#pragma GCC unroll 16
    for (int k = 0; k < side; ++k) {
      if constexpr (Across == 4) {
        rows_[k] = reinterpret_cast<Cells>(
            Isa::load_lanes(top + columns[k], top + columns[k + side], top + columns[k + 2 * side],
                            top + columns[k + 3 * side]));
      } else if constexpr (Across == 2) {
        rows_[k] =
            reinterpret_cast<Cells>(Isa::load_lanes(top + columns[k], top + columns[k + side]));
      } else {
        rows_[k] = Wide::load(top + columns[k]);
      }
      if constexpr (Given < Cell) {
        using Bytes = Simd<Isa, std::uint8_t, sizeof(Row)>;
        rows_[k] = reinterpret_cast<Cells>(Bytes::template shuffle<Padded>((*this)[k], (*this)[k]));
      }
    }
    // Each perfect shuffle rotates the bits of a cell's index by one, so these swap row and column.
    constexpr int rounds = std::countr_zero(unsigned{side});
#pragma GCC unroll 4
    for (int round = 0; round < rounds; ++round) {
      Rows mixed;
#pragma GCC unroll 8
      for (int k = 0; k < side / 2; ++k) {
        mixed[2 * k] = Wide::template shuffle<Interleave<0>>(rows_[k], rows_[k + side / 2]);
        mixed[2 * k + 1] = Wide::template shuffle<Interleave<1>>(rows_[k], rows_[k + side / 2]);
      }
#pragma GCC unroll 16
      for (int k = 0; k < side; ++k) rows_[k] = mixed[k];
    }
  }

  Block() = default;

  [[gnu::always_inline]] Row operator[](int k) const { return reinterpret_cast<Row>(rows_[k]); }

 private:
  using Cells = typename Wide::Type;
  using Rows = Cells[side];  // NOLINT(modernize-avoid-c-arrays): std::array is not of this Isa.

  /// Alternates the cells of one half of each lane of two vectors.
  template <int Half>
  struct Interleave {
    static constexpr int source(int k) {
      return k % 2 * Wide::size + k / side * side + Half * side / 2 + k % side / 2;
    }
  };

  struct Padded {
    static constexpr int source(int k) { return k - k % Lane / Cell * (Cell - Given); }
  };

  Rows rows_;
};

}  // namespace restride::detail::cpu

// Fills and empties a tile's buffer cell by cell, at any offsets.
#include <algorithm>

#include "cpu/kernels/kernels.hpp"

namespace restride::detail::cpu {
namespace {

/// A cell of exactly `Piece` bytes, or of more, whose last piece overlaps the one before.
template <int Piece, bool Exact>
void move_cell(std::byte* to, const std::byte* from, std::int64_t bytes) {
  std::memcpy(to, from, Piece);
  if constexpr (!Exact) {
    const std::int64_t last = bytes - Piece;
    if constexpr (Piece > lane_bytes) {
      for (std::int64_t at = Piece; at < last; at += Piece) std::memcpy(to + at, from + at, Piece);
    }
    std::memcpy(to + last, from + last, Piece);
  }
}

/// With `Loose`, a cell is moved as one `Piece` that is longer, and the next overwrites the
/// surplus.
template <int Piece, bool Exact, bool Loose = false>
void gather(const TileMove& move, Prefetcher& shared) {
  constexpr std::int64_t batch = Piece >= lane_bytes ? 4 : 16;
  const TileMove s = move;
  Prefetcher prefetcher = shared;
  const std::int64_t cell = Exact && !Loose ? Piece : s.cell_bytes;

  // The inner loop goes along rows unless they are too short to fill a batch.
  const bool by_row = Loose || s.columns >= batch || s.columns >= s.rows;
  const std::int64_t lines = by_row ? s.rows : s.columns;
  const std::int64_t count = by_row ? s.columns : s.rows;
  const std::int64_t step = by_row ? cell : s.pitch;
  const std::int64_t* offsets = by_row ? s.across : s.down;
  for (std::int64_t line = 0; line < lines; ++line) {
    std::byte* to = s.buffer + line * (by_row ? s.pitch : cell);
    const std::byte* from = s.src + (by_row ? s.down : s.across)[line];
    std::int64_t k = 0;
    for (; k + batch <= count; k += batch) {
#pragma GCC unroll 16
      for (std::int64_t n = 0; n < batch; ++n) {
        move_cell<Piece, Exact>(to + (k + n) * step, from + offsets[k + n], cell);
      }
      prefetcher.advance(batch * cell);
    }
    prefetcher.advance((count - k) * cell);
    for (; k < count; ++k) move_cell<Piece, Exact>(to + k * step, from + offsets[k], cell);
  }
  shared = prefetcher;
}

template <int Piece, bool Exact>
void scatter(std::byte* dst, std::span<const std::int64_t> offsets, const std::byte* buffer,
             std::int64_t bytes, Prefetcher& shared) {
  Prefetcher prefetcher = shared;
  for (const std::int64_t offset : offsets) {
    move_cell<Piece, Exact>(dst + offset, buffer, bytes);
    buffer += bytes;
    prefetcher.advance(bytes);
  }
  shared = prefetcher;
}

template <class Use>
auto with_piece(int cell_bytes, const Use& use) {
  const auto floor = static_cast<int>(std::bit_floor(static_cast<unsigned>(cell_bytes)));
  return with_constant<1, 2, 4, 8, 16, 32>(std::min(floor, 32), use);
}

}  // namespace

BufferKernel gather_kernel(const TileMove& move, bool may_overread) {
  const auto cell_bytes = static_cast<int>(move.cell_bytes);
  const auto longer = static_cast<int>(std::bit_ceil(static_cast<unsigned>(cell_bytes)));
  if (may_overread && cell_bytes < longer && longer <= lane_bytes && move.columns >= 8) {
    return with_constant<4, 8, 16>(
        longer, [](auto piece) -> BufferKernel { return &gather<piece(), true, true>; });
  }
  return with_piece(cell_bytes, [&](auto piece) -> BufferKernel {
    return piece() == cell_bytes ? &gather<piece(), true> : &gather<piece(), false>;
  });
}

void scatter_rows(std::byte* dst, std::span<const std::int64_t> offsets, const std::byte* buffer,
                  int row_bytes, Prefetcher& prefetcher) {
  with_piece(row_bytes, [&](auto piece) {
    const auto kernel = piece() == row_bytes ? &scatter<piece(), true> : &scatter<piece(), false>;
    kernel(dst, offsets, buffer, row_bytes, prefetcher);
  });
}

}  // namespace restride::detail::cpu

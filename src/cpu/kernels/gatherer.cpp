#include "cpu/kernels/gatherer.hpp"

#include <algorithm>
#include <utility>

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
/// surplus. That gains 25% on a Zen 5.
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

bool has_short_rows(const TileMove& move) {
  return move.pitch == move.columns * move.cell_bytes && move.pitch < stripe_bytes;
}

std::int64_t least_stripe_rows(const TileMove& move) {
  return has_short_rows(move) ? stripe_bytes / move.pitch : 1;
}

/// The fewest rows, of those that are enough, after which the rows' offsets repeat.
std::int64_t stripe_rows_of(const TileMove& move) {
  for (std::int64_t rows = least_stripe_rows(move); 2 * rows <= move.rows; ++rows) {
    std::int64_t i = rows;
    while (i < move.rows && move.down[i] - move.down[i - i % rows] == move.down[i % rows]) ++i;
    if (i == move.rows) return rows;
  }
  return 1;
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

void Gatherer::fill(const KernelSet& kernels, const TileMove& move, const Window& down,
                    const Window& across, bool may_overread, Prefetcher& prefetcher) {
  const BufferKernel gather = gather_kernel(move, may_overread);
  const std::int64_t most_cells = kernels.shuffle_bytes / move.cell_bytes;
  if (kernels.shuffle == nullptr || !may_overread ||
      cells_for_window(kernels.shuffle_bytes, move.cell_bytes, 1) >
          static_cast<double>(most_cells)) {
    return gather(move, prefetcher);
  }
  Stripes stripes{{}, across.pattern(), 0, move.columns};
  if (has_short_rows(move)) {
    stripes.down = down.pattern();
    stripes.rows = move.rows;
  }
  if (!known_.serves(stripes)) {
    if (!wanted_.serves(stripes)) {
      wanted_ = stripes;
      waited_ = 0;
    }
    waited_ += move.rows;
    if (waited_ < stripes_to_wait_ * least_stripe_rows(move)) return gather(move, prefetcher);
    known_ = stripes;
    wanted_ = {};
    const bool paid =
        std::exchange(served_, 0) >= 4 * stripes_per_work_out * least_stripe_rows(move);
    if (!paid) stripes_to_wait_ *= 2;
    work_out(move, kernels.shuffle_bytes, kernels.window_bytes);
  }
  if (stripe_rows_ == 0) return gather(move, prefetcher);
  served_ += move.rows;

  // In a narrower tile, the vector that holds the end would read cells that may not exist.
  const std::int64_t bytes = stripe_rows_ * move.columns * move.cell_bytes;
  const bool whole = move.columns == known_.columns;
  const std::int64_t vectors =
      whole ? ceil_div(bytes, kernels.shuffle_bytes) : bytes / kernels.shuffle_bytes;
  kernels.shuffle(move, {windows_.data(), picks_.data(), vectors, stripe_rows_}, prefetcher);
  TileMove rest = move;
  if (whole) {
    rest.rows %= stripe_rows_;
    rest.buffer += (move.rows - rest.rows) * move.pitch;
    rest.down += move.rows - rest.rows;
  } else {
    const std::int64_t done = vectors * kernels.shuffle_bytes / move.cell_bytes;
    rest.buffer += done * move.cell_bytes;
    rest.across += done;
    rest.columns -= done;
  }
  if (rest.rows > 0 && rest.columns > 0) gather(rest, prefetcher);
}

/// Each window starts at the lowest byte that its lane still lacks.
void Gatherer::work_out(const TileMove& move, int vector_bytes, int window_bytes) {
  constexpr std::int64_t taken = std::numeric_limits<std::int64_t>::max();
  const std::int64_t rows = has_short_rows(move) ? stripe_rows_of(move) : 1;
  const auto most = std::min<std::int64_t>(
      static_cast<std::int64_t>(rows * move.columns /
                                cells_for_window(vector_bytes, move.cell_bytes, move.rows / rows)),
      max_picks / vector_bytes);
  stripe_rows_ = 0;
  std::int64_t count = 0;
  for (std::int64_t i = 0, j = 0, byte = 0; i < rows;) {
    std::array<std::int64_t, line_bytes> places;
    places.fill(taken);
    std::array lowest{taken, taken};
    for (int k = 0; k < vector_bytes && i < rows; ++k) {
      places[k] = move.down[i] + move.across[j] + byte;
      std::int64_t& low = lowest[k < window_bytes ? 0 : 1];
      low = std::min(low, places[k]);
      if (++byte < move.cell_bytes) continue;
      byte = 0;
      if (++j < move.columns) continue;
      j = 0;
      ++i;
    }
    for (bool last = false; !last; ++count) {
      if (count == most) return;
      // A lane that is complete reads the other's window, and takes nothing of it.
      const std::array starts{lowest[lowest[0] == taken ? 1 : 0],
                              lowest[lowest[1] == taken ? 0 : 1]};
      std::uint8_t* picks = picks_.data() + count * vector_bytes;
      for (int lane = 0, k = 0; k < vector_bytes; ++lane) {
        std::int64_t low = taken;
        for (const int end = k + window_bytes; k < end; ++k) {
          const bool within = places[k] < starts[lane] + window_bytes;
          picks[k] =
              within ? static_cast<std::uint8_t>(places[k] - starts[lane]) : ShuffleMove::elsewhere;
          places[k] = within ? taken : places[k];
          low = std::min(low, places[k]);
        }
        lowest[lane] = low;
      }
      last = lowest[0] == taken && lowest[1] == taken;
      windows_[count] = {starts[0], starts[1], last};
    }
  }
  stripe_rows_ = rows;
}

}  // namespace restride::detail::cpu

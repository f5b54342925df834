#include "cpu/kernels/gatherer.hpp"

namespace restride::detail::cpu {
namespace {

/// A stripe's last vector is partly wasted, so it should have a few.
constexpr std::int64_t stripe_bytes = 4 * line_bytes;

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

void Gatherer::fill(const KernelSet& kernels, const TileMove& move, const Window& down,
                    const Window& across, bool may_overread, Prefetcher& prefetcher) {
  const BufferKernel gather = gather_kernel(static_cast<int>(move.cell_bytes));
  const std::int64_t most_cells = kernels.shuffle_bytes / move.cell_bytes;
  if (kernels.shuffle == nullptr || !may_overread ||
      cells_for_window(kernels.shuffle_bytes, move.cell_bytes) > static_cast<double>(most_cells)) {
    return gather(move, prefetcher);
  }
  Shape shape{{}, across.pattern(), 0, move.columns};
  if (has_short_rows(move)) {
    shape.down = down.pattern();
    shape.rows = move.rows;
  }
  if (!known_.serves(shape)) {
    if (!wanted_.serves(shape)) {
      wanted_ = shape;
      waited_ = 0;
    }
    waited_ += move.rows;
    if (waited_ < stripes_to_wait_ * least_stripe_rows(move)) return gather(move, prefetcher);
    known_ = shape;
    wanted_ = {};
    stripes_to_wait_ *= 2;
    work_out(move, kernels.shuffle_bytes);
  }
  if (stripe_rows_ == 0) return gather(move, prefetcher);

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

/// Each window starts at the lowest byte that its vector still lacks.
void Gatherer::work_out(const TileMove& move, int vector_bytes) {
  constexpr std::int64_t taken = std::numeric_limits<std::int64_t>::max();
  const std::int64_t rows = has_short_rows(move) ? stripe_rows_of(move) : 1;
  const auto most = std::min<std::int64_t>(
      static_cast<std::int64_t>(rows * move.columns /
                                cells_for_window(vector_bytes, move.cell_bytes)),
      max_picks / vector_bytes);
  stripe_rows_ = 0;
  std::int64_t count = 0;
  for (std::int64_t i = 0, j = 0, byte = 0; i < rows;) {
    std::array<std::int64_t, line_bytes> places;
    places.fill(taken);
    std::int64_t lowest = taken;
    for (int k = 0; k < vector_bytes && i < rows; ++k) {
      places[k] = move.down[i] + move.across[j] + byte;
      lowest = std::min(lowest, places[k]);
      if (++byte < move.cell_bytes) continue;
      byte = 0;
      if (++j < move.columns) continue;
      j = 0;
      ++i;
    }
    for (; lowest != taken; ++count) {
      if (count == most) return;
      const std::int64_t start = std::exchange(lowest, taken);
      std::uint8_t* picks = picks_.data() + count * vector_bytes;
      for (int k = 0; k < vector_bytes; ++k) {
        const bool within = places[k] < start + vector_bytes;
        picks[k] = within ? static_cast<std::uint8_t>(places[k] - start) : ShuffleMove::elsewhere;
        places[k] = within ? taken : places[k];
        lowest = std::min(lowest, places[k]);
      }
      windows_[count] = {start, lowest == taken};
    }
  }
  stripe_rows_ = rows;
}

}  // namespace restride::detail::cpu

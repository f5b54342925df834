#include "cpu/kernels/gatherer.hpp"

#include <utility>

namespace restride::detail::cpu {
namespace {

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
  const BufferKernel gather = gather_kernel(move, may_overread);
  const std::int64_t most_cells = kernels.shuffle_bytes / move.cell_bytes;
  if (kernels.shuffle == nullptr || !may_overread ||
      cells_for_window(kernels.shuffle_bytes, move.cell_bytes, 1) >
          static_cast<double>(most_cells)) {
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

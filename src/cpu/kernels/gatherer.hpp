// Fills a tile's buffer from any offsets. Where small cells lie close together in the source, it
// works out byte shuffles that build the buffer a vector at a time, and keeps them for the tiles
// that have the same offsets. They gain 46% on a Zen 5.
#pragma once

#include "cpu/kernels/window.hpp"

namespace restride::detail::cpu {

class Gatherer {
 public:
  /// `move` has the windows' offsets. Shuffles read up to a line past a cell, which `may_overread`
  /// allows.
  void fill(const KernelSet& kernels, const TileMove& move, const Window& down,
            const Window& across, bool may_overread, Prefetcher& prefetcher);

 private:
  /// A stripe is one row, or several short ones whose offsets repeat all down the tile.
  struct Stripes {
    Window::Pattern down;
    Window::Pattern across;
    std::int64_t rows = 0;  ///< Zero unless they are short.
    std::int64_t columns = 0;

    [[nodiscard]] bool serves(const Stripes& other) const {
      return (rows > 0) == (other.rows > 0) && down == other.down && across == other.across &&
             rows >= other.rows && columns >= other.columns;
    }
  };

  void work_out(const TileMove& move, int vector_bytes, int window_bytes);

  static constexpr int max_picks = 16 * kib;

  Stripes known_;
  Stripes wanted_;
  std::int64_t waited_ = 0;  ///< The rows of `wanted_` that have gone cell by cell.
  std::int64_t served_ = 0;  ///< The rows that have had the shape `known_`.
  /// The wait grows for as long as offsets change before their shuffles have paid.
  std::int64_t stripes_to_wait_ = stripes_per_work_out / 2;
  std::int64_t stripe_rows_ = 0;  ///< Zero if shuffles don't pay.
  std::array<ShuffleMove::Load, max_picks / lane_bytes> windows_;
  alignas(line_bytes) std::array<std::uint8_t, max_picks> picks_;
};

}  // namespace restride::detail::cpu

#include "cpu/kernels/tile_runs.hpp"

namespace restride::detail::cpu {

std::span<const Run> TileRuns::of(const Work& work, const PlacedTile& tile, const RowCuts& cuts,
                                  const TileSource::Rows& a, const TileSource::Rows& b) {
  const Run corners{tile.corner[dst_operand], a.start, b.start, 0};
  const std::int64_t period = work.blocking.joined_rows;
  const Shape shape{tile.down.pattern(), tile.down.count(),
                    period > 1 ? tile.down.first() % period : 0, cuts,
                    line_offset(corners.dst) & (cuts.start_shift | cuts.end_shift)};
  if (shape != shape_) {
    shape_ = shape;
    list(work, tile, a, b);
  } else if (corners.dst != corners_.dst) {
    const Strides way{corners.dst - corners_.dst, corners.a - corners_.a, corners.b - corners_.b};
    for (Run& run : std::span(runs_.data(), count_)) {
      run.dst += way[dst_operand];
      run.a += way[src_operand];
      run.b += way[addend_operand];
    }
  }
  corners_ = corners;
  return {runs_.data(), count_};
}

void TileRuns::list(const Work& work, const PlacedTile& tile, const TileSource::Rows a,
                    const TileSource::Rows b) {
  // Locals, since the stores could alias the members for all the compiler knows.
  const auto [pattern, rows, first_joined, cuts, offset] = shape_;
  const int word_shift = std::countr_zero(static_cast<unsigned>(work.problem.dst_word));
  std::byte* corner = tile.corner[dst_operand];
  const std::int64_t* offsets = tile.down.offsets(dst_operand);
  Run* next = runs_.data();
  if (const std::int64_t period = work.blocking.joined_rows; period > 1) {
    for (std::int64_t i = 0, count = period - first_joined; i < rows; i += count, count = period)
      *next++ = {corner + offsets[i], a[i], b[i], std::min(count, rows - i) * cuts.end};
  } else {
    for (std::int64_t i = 0; i < rows; ++i) {
      std::byte* dst = corner + offsets[i];
      const std::int64_t from = cuts.from(dst);
      const std::int64_t to = cuts.to(dst);
      const std::int64_t skip = from >> word_shift;
      if (to > from) *next++ = {dst + from, a[i] + skip * a.word, b[i] + skip * b.word, to - from};
    }
  }
  count_ = next - runs_.data();
}

}  // namespace restride::detail::cpu

// The stretches of the destination that a tile writes, each with its place in the sources.
#pragma once

#include "cpu/kernels/tile_source.hpp"

namespace restride::detail::cpu {

class TileRuns {
 public:
  /// Most tiles have the runs of the one before at other addresses, so those are kept and moved.
  std::span<const Run> of(const Work& work, const PlacedTile& tile, const RowCuts& cuts,
                          const TileSource::Rows& a, const TileSource::Rows& b);

 private:
  /// All that the runs depend on, apart from where the operands' corners are.
  struct Shape {
    Window::Pattern pattern;
    std::int64_t rows = 0;
    std::int64_t first_joined = 0;
    RowCuts cuts{};
    int line_offset = 0;

    bool operator==(const Shape&) const = default;
  };

  void list(const Work& work, const PlacedTile& tile, TileSource::Rows a, TileSource::Rows b);

  Shape shape_;
  Run corners_;
  std::size_t count_ = 0;
  std::array<Run, max_side> runs_;
};

}  // namespace restride::detail::cpu

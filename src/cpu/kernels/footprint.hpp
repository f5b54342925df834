// The memory that a tile covers in one operand, as few ranges as possible, for prefetching.
#pragma once

#include "cpu/kernels/window.hpp"

namespace restride::detail::cpu {

using TileLines = PrefetchList<max_side>;

class Footprint {
 public:
  void reset(const Problem& problem, const Grouping& groups, int operand);
  [[nodiscard]] int operand() const { return operand_; }

  /// False if it has kept its shape.
  bool update(const Window& down, const Window& across);

  /// Adds nothing if the tile is so sparse that its list would cost more than it gains.
  void list(const std::byte* corner, TileLines& list) const;

 private:
  /// A side's ranges are kept for as long as its window has the same offsets.
  struct Side {
    const AxisList* group;
    Window::Pattern pattern;
    std::int64_t positions;
    std::int64_t unit;  ///< The bytes that each position stands for.
    std::int64_t longest;
    std::int64_t count;
    std::array<ByteRange, max_side + spare_columns(1)> ranges;
  };

  bool update(Side& side, const Window& window, std::int64_t unit) const;

  const Problem* problem_;
  int operand_;
  std::int64_t cell_;
  bool down_is_inner_;
  Side inner_;  ///< The side with the operand's fastest axis.
  Side outer_;
};

/// All that the next tile will read. The list is kept and moved while the tiles have one shape.
class Lookahead {
 public:
  void reset(const Job& job);

  /// What is added to the result is dropped by the next call.
  TileLines& of(const PlacedTile& tile);

 private:
  struct Listed {
    Footprint footprint;
    const std::byte* corner;
    std::size_t end;  ///< Of its stretches in the list.
  };

  std::array<Listed, max_operands> parts_;
  std::size_t count_;
  TileLines list_;
};

}  // namespace restride::detail::cpu

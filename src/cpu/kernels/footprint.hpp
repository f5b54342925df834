// The memory that a tile covers in one operand, as few ranges as possible, for prefetching.
#pragma once

#include "cpu/kernels/window.hpp"

namespace restride::detail::cpu {

class Footprint {
 public:
  using List = PrefetchList<max_side>;

  void reset(const Problem& problem, const Grouping& groups, int operand);

  /// Adds nothing if the tile is so sparse that its list would cost more than it gains.
  void list(const std::byte* corner, const Window& down, const Window& across, List& list);

 private:
  /// A side's ranges are kept for as long as its window has the same offsets.
  struct Side {
    const Group* group;
    Window::Pattern pattern;
    std::int64_t positions;
    std::int64_t unit;  ///< The bytes that each position stands for.
    std::int64_t longest;
    std::int64_t count;
    std::array<ByteRange, max_side + spare_columns(1)> ranges;
  };

  void update(Side& side, const Window& window, std::int64_t unit) const;

  const Problem* problem_;
  int operand_;
  std::int64_t cell_;
  bool down_is_inner_;
  Side inner_;  ///< The side with the operand's fastest axis.
  Side outer_;
};

}  // namespace restride::detail::cpu

// A brick is a box of words that has runs in every operand.
#pragma once

#include <array>

#include "core/problem.hpp"
#include "gpu/common/model.hpp"

namespace restride::detail {

struct BrickShape {
  static constexpr int max_rank = 30;  ///< Of a piece.

  std::array<int, max_rank> counts{};   ///< Steps along each axis.
  std::array<int, max_rank> pitches{};  ///< Their bytes in scratch.
  int src_run = 0;                      ///< Words, up to the first axis that is cut.
  int dst_run = 0;
  int image_bytes = 0;  ///< Of one input in scratch.
  int team_size = 0;

  [[nodiscard]] int scratch_bytes() const { return 2 * image_bytes; }

  bool operator==(const BrickShape&) const = default;
};

/// An operand's axes from the fastest on, and last those along which it is broadcast.
class SweepOrder {
 public:
  SweepOrder(const Problem& problem, int operand);

  [[nodiscard]] const int* begin() const { return axes_.data(); }
  [[nodiscard]] const int* end() const { return axes_.data() + rank_; }

 private:
  std::array<int, BrickShape::max_rank> axes_{};
  int rank_;
};

bool suits_bricks(const Problem& problem);

/// Doubles the shortest run for as long as the brick's words stay within `bytes`. The destination's
/// run may be `dst_weight` times as long as the others. Leaves the team's size open.
BrickShape grow_brick(const Problem& problem, const GpuLimits& gpu, int bytes, int dst_weight);

}  // namespace restride::detail

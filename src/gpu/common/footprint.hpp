// How much memory a box of a problem's words touches.
#pragma once

#include <array>

#include "core/problem.hpp"

namespace restride::detail {

/// Steps along each axis. A box that cuts a digit has a fraction of them.
using Box = std::array<float, max_axes>;

/// In all the units of this many bytes, a power of two, that hold a word of the operand.
float touched_bytes(const Problem& problem, int operand, int unit);

class Footprint {
 public:
  Footprint(const Problem& problem, int operand);

  /// The axes from the operand's fastest on. Those along which it is broadcast come first.
  [[nodiscard]] int axis(int k) const { return order_[k]; }

  struct Cover {
    float runs;
    float units;  ///< In all the runs, at their average alignment.
  };

  /// In units of this many bytes, a power of two. A gap of less than one is part of a run.
  [[nodiscard]] Cover cover(const Box& box, int unit) const;

 private:
  const Problem& problem_;
  int operand_;
  std::array<int, max_axes> order_;
};

}  // namespace restride::detail

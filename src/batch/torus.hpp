// Finds the pairs of boxes that meet, where each side of a box is an arc of a circle.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace restride::detail {

struct Arc {
  std::int64_t start;   ///< Less than the circle's length.
  std::int64_t length;  ///< It may pass the circle's end, or go all the way round.
};

struct Torus {
  std::vector<std::int64_t> circles;  ///< Their lengths.
  std::vector<Arc> arcs;              ///< Box after box, one on each circle.
};

/// Visits each box of `a` with each of `b` that it meets, some pairs more than once, and shuffles
/// both lists. On d circles that takes n log^d n steps at most, besides the visits. False if it
/// stopped early, since `steps_left` fell below zero or a visit returned false.
bool for_each_meeting(const Torus& torus, std::span<int> a, std::span<int> b,
                      std::int64_t& steps_left, const std::function<bool(int, int)>& visit);

}  // namespace restride::detail

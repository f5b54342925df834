// Kernels count in 32 bits and address in 64, so a larger problem runs as several launches.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/problem.hpp"
#include "core/simplify.hpp"

namespace restride::detail {

/// Half the range of an `int`, so that kernels can round a count up or step past its end.
inline constexpr std::int64_t max_piece_words = std::int64_t{1} << 30;

/// The axis whose halves leave the longest runs in every operand.
inline int axis_to_cut(const Problem& problem) {
  int best = 0;
  std::int64_t longest = -1;
  for (int k = 0; k < problem.rank; ++k) {
    const Axis& axis = problem.axes[k];
    std::int64_t stride = axis.stride[dst_operand];
    for (int operand = src_operand; operand < problem.operands(); ++operand) {
      if (axis.stride[operand] != 0) stride = std::min(stride, axis.pace(operand));
    }
    if (stride * axis.extent > longest) {
      longest = stride * axis.extent;
      best = k;
    }
  }
  return best;
}

/// So many steps of one axis, from `first` on.
inline Problem slice_of(Problem problem, int axis, std::int64_t first, std::int64_t steps) {
  problem.advance(problem.axes[axis], first);
  problem.axes[axis].extent = steps;
  simplify(problem);
  return problem;
}

/// Calls `visit(piece)` on parts that cover the problem. It is halved along `cut(piece)` for as
/// long as that is an axis.
template <class Cut, class Visit>
void halve_until(const Problem& problem, const Cut& cut, const Visit& visit) {
  const int axis = cut(problem);
  if (axis < 0) return visit(problem);
  // A round number keeps both halves as well aligned as the whole.
  constexpr std::int64_t round = 256;
  const std::int64_t extent = problem.axes[axis].extent;
  const std::int64_t first = extent / 2 >= round ? extent / 2 / round * round : extent / 2;
  halve_until(slice_of(problem, axis, 0, first), cut, visit);
  halve_until(slice_of(problem, axis, first, extent - first), cut, visit);
}

/// The same for parts of at most `limit` words.
template <class Visit>
void for_each_piece(const Problem& problem, std::int64_t limit, const Visit& visit) {
  halve_until(
      problem,
      [&](const Problem& piece) { return piece.words() > limit ? axis_to_cut(piece) : -1; }, visit);
}

}  // namespace restride::detail

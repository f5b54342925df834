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

/// Calls `visit(piece)` on parts of at most `limit` words that cover the problem.
template <class Visit>
void for_each_piece(const Problem& problem, std::int64_t limit, const Visit& visit) {
  if (problem.words() <= limit) {
    visit(problem);
    return;
  }
  const int cut = axis_to_cut(problem);
  const Axis& axis = problem.axes[cut];
  // A round number keeps both halves as well aligned as the whole.
  constexpr std::int64_t round = 256;
  const std::int64_t half = axis.extent / 2;
  const std::int64_t first = half >= round ? half / round * round : half;

  for (const std::int64_t start : {std::int64_t{0}, first}) {
    Problem piece = problem;
    piece.axes[cut].extent = start == 0 ? first : axis.extent - first;
    piece.advance(axis, start);
    simplify(piece);
    for_each_piece(piece, limit, visit);
  }
}

}  // namespace restride::detail

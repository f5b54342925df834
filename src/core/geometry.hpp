// How a problem's axes lie in an operand: in which order, in what runs, and over how much memory.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "core/problem.hpp"

namespace restride::detail {

template <class Int>
constexpr Int lowest_bit(Int bits) {
  return bits & -bits;
}

/// Some of a problem's axes, fastest first, counted through as one index.
struct AxisList {
  int rank = 0;
  std::array<std::uint8_t, max_axes> axes{};
  std::int64_t extent = 1;

  [[nodiscard]] int operator[](int k) const { return axes[k]; }
  [[nodiscard]] const std::uint8_t* begin() const { return axes.data(); }
  [[nodiscard]] const std::uint8_t* end() const { return axes.data() + rank; }

  void push(const Problem& problem, int axis) {
    axes[rank++] = static_cast<std::uint8_t>(axis);
    extent *= problem.axes[axis].extent;
  }
};

/// In the destination's order, which is the problem's own.
inline AxisList axes_from(const Problem& problem, int first = 0) {
  AxisList list;
  for (int axis = first; axis < problem.rank; ++axis) list.push(problem, axis);
  return list;
}

/// All the axes, from the least `key(axis)` on. Equals keep their order.
template <class Key>
AxisList axes_by(const Problem& problem, const Key& key) {
  AxisList list = axes_from(problem);
  for (int axis = 1; axis < problem.rank; ++axis) {
    for (int at = axis; at > 0 && key(list[at - 1]) > key(axis); --at) {
      std::swap(list.axes[at], list.axes[at - 1]);
    }
  }
  return list;
}

/// From the operand's fastest axis on. One along which it is broadcast comes first, or last if it
/// is longer than `longest_first`.
AxisList order_of(const Problem& problem, int operand,
                  std::int64_t longest_first = std::numeric_limits<std::int64_t>::max());

/// The first axes of a list that an operand goes through without a break.
struct AxisRun {
  int axes = 0;
  std::int64_t steps = 1;
  std::int64_t bytes = 0;  ///< That they span.
};

/// For as long as the steps lie exactly `step` bytes apart.
AxisRun even_run(const Problem& problem, int operand, const AxisList& list, std::int64_t step);

/// Of words, in the destination's order.
inline AxisRun dense_run(const Problem& problem, int operand) {
  return even_run(problem, operand, axes_from(problem), problem.word(operand));
}

/// For as long as no gap is longer than this, in a box of `count(axis)` steps along each axis.
template <class Count>
AxisRun near_run(const Problem& problem, int operand, const AxisList& list,
                 std::int64_t longest_gap, const Count& count) {
  AxisRun run{.bytes = problem.word(operand)};
  for (const int axis : list) {
    const std::int64_t pace = problem.axes[axis].pace(operand);
    if (pace > run.bytes + longest_gap) break;
    run = {run.axes + 1, run.steps * count(axis), run.bytes + (count(axis) - 1) * pace};
  }
  return run;
}

/// Steps along each axis. The average box of several may have a fraction of them.
using Box = std::array<float, max_axes>;

struct Cover {
  float runs;
  float units;  ///< In all the runs, at their average alignment.
};

/// What a box touches of an operand whose `order_of` this is, in units of so many bytes, a power of
/// two. A gap of less than one is part of a run.
Cover cover(const Problem& problem, int operand, const AxisList& order, const Box& box, int unit);

/// In all such units that hold a word of the operand.
float touched_bytes(const Problem& problem, int operand, int unit);

}  // namespace restride::detail

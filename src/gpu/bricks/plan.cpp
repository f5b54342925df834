#include "gpu/bricks/plan.hpp"

#include <algorithm>
#include <tuple>

namespace restride::detail {
namespace {

/// Items along each axis of a brick. An item's words are that many steps apart.
using Items = std::array<int, BrickShape::max_rank>;

/// Gives an item its words from one axis or two, so that there are fewest items, but leaves a
/// warp's threads on the operand's run.
Items fewest_items(const BrickShape& shape, const AxisList& order, int words, int warp_size) {
  Items fewest_on_run{};
  for (int lanes = 1; const int axis : order) {
    fewest_on_run[axis] = std::min(shape.counts[axis], ceil_div(warp_size, lanes));
    lanes *= shape.counts[axis];
  }
  const auto along = [&](int axis, int taken) {
    return std::max(fewest_on_run[axis], ceil_div(shape.counts[axis], taken));
  };
  Items best = shape.counts;
  float least = 1;
  for (const int first : order) {
    for (const int second : order) {
      for (int taken = 1; taken * taken <= words && first != second; ++taken) {
        Items items = shape.counts;
        items[first] = along(first, taken);
        items[second] = along(second, words / taken);
        const float share = static_cast<float>(items[first] * items[second]) /
                            static_cast<float>(shape.counts[first] * shape.counts[second]);
        if (share <= least) std::tie(least, best) = std::tie(share, items);
      }
    }
  }
  return best;
}

Bricks::Sweep plan_sweep(const Problem& problem, const BrickShape& shape, int operand,
                         int warp_size) {
  const AxisList order = order_of(problem, operand, 0);
  const int words = words_in_sweep_item(problem.dst_word);
  const Items items = fewest_items(shape, order, words, warp_size);
  Bricks::Sweep sweep;
  sweep.items = 1;
  int faster_words = 1;
  for (const int axis : order) {
    const std::int64_t stride = problem.axes[axis].stride[operand];
    sweep.places.push(items[axis], {stride, shape.pitches[axis]});
    sweep.items *= items[axis];
    const int taken = ceil_div(shape.counts[axis], items[axis]);
    for (int k = 0; k < words; ++k) {
      const int steps =
          std::min(k / faster_words % taken * items[axis], shape.counts[axis] - items[axis]);
      sweep.in_operand[k] += steps * stride;
      sweep.in_scratch[k] += steps * shape.pitches[axis];
    }
    faster_words *= taken;
  }
  return sweep;
}

/// Neighbours along the axes that end the runs, or that repeat an input, share sectors, and should
/// find them in L2. So those axes come first, from the one with the fewest bricks on. Returns the
/// number of bricks.
int list_cuts(const Problem& problem, Bricks& plan) {
  const auto bricks_along = [&](int axis) {
    return static_cast<int>(ceil_div(problem.axes[axis].extent, plan.shape.counts[axis]));
  };
  AxisSet ends = 0;
  for (int k = 0; k < max_operands; ++k) {
    const AxisList order = order_of(problem, k, 0);
    const auto* end =
        std::find_if(order.begin(), order.end(), [&](int axis) { return bricks_along(axis) > 1; });
    if (end != order.end()) ends |= only(*end);
    for (int axis = 0; axis < problem.rank; ++axis) {
      if (problem.axes[axis].stride[k] == 0) ends |= only(axis);
    }
  }
  const auto key = [&](int axis) {
    return (ends & only(axis)) != 0 ? bricks_along(axis) : std::numeric_limits<int>::max();
  };
  int bricks = 1;
  for (const int axis : axes_by(problem, key)) {
    if (bricks_along(axis) == 1) continue;
    const auto& [extent, stride] = problem.axes[axis];
    const int count = plan.shape.counts[axis];
    plan.cuts[plan.cut_count++] = {Divisor(bricks_along(axis)),
                                   count,
                                   static_cast<int>(extent - count),
                                   {stride[0], stride[1], stride[2]}};
    bricks *= bricks_along(axis);
  }
  return bricks;
}

}  // namespace

Bricks plan_bricks(const Problem& problem, const GpuModel& gpu, const BrickShape& shape,
                   Grid& grid) {
  Bricks plan{};
  plan.shape = shape;
  for (int k = 0; k < max_operands; ++k)
    plan.sweeps[k] = plan_sweep(problem, shape, k, gpu.limits.warp_size);
  grid.groups = list_cuts(problem, plan);
  grid.team_size = shape.team_size;
  grid.scratch_bytes = shape.scratch_bytes();
  return plan;
}

}  // namespace restride::detail

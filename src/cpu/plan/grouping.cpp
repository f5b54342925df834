#include "cpu/plan/grouping.hpp"

#include <algorithm>
#include <limits>

#include "cpu/plan/limits.hpp"

namespace restride::detail::cpu {
namespace {

/// Steps shorter than this share the lines that they read.
constexpr std::int64_t near_stride = 2 * line_bytes;

/// A broadcast axis counts as the slowest, since it reads nothing new, unless it fills long rows.
std::int64_t pace(const Problem& problem, int k, int operand) {
  const Axis& axis = problem.axes[k];
  const bool fills_rows = k == 0 && axis.extent * problem.dst_word >= long_repeat;
  return axis.pace(operand) > 0 || fills_rows ? axis.pace(operand)
                                              : std::numeric_limits<std::int64_t>::max();
}

constexpr int no_axis = -1;

/// Hands out each axis once.
class AxisPool {
 public:
  AxisPool(const Problem& problem, int first)
      : problem_(problem), free_((1U << problem.rank) - (1U << first)) {}

  void give(AxisList& group, int axis) {
    group.push(problem_, axis);
    free_ &= ~(1U << axis);
  }

  [[nodiscard]] int fastest(int operand) const {
    int best = no_axis;
    for (int k = 0; k < problem_.rank; ++k) {
      if (!is_free(k)) continue;
      if (best == no_axis || pace(problem_, k, operand) < pace(problem_, best, operand)) {
        best = k;
      }
    }
    return best;
  }

  /// The bytes of an operand that a group runs through; negative if backward.
  [[nodiscard]] std::int64_t length(const AxisList& group, int operand) const {
    return group.extent * problem_.axes[group[0]].stride[operand];
  }

  /// The free axis that goes on where a group ends in an operand.
  [[nodiscard]] int sequel(const AxisList& group, int operand) const {
    if (group.rank == 0) return no_axis;
    const std::int64_t stride = length(group, operand);
    for (int k = 0; k < problem_.rank; ++k) {
      if (is_free(k) && problem_.axes[k].stride[operand] == stride) return k;
    }
    return no_axis;
  }

 private:
  [[nodiscard]] bool is_free(int axis) const { return ((free_ >> axis) & 1U) != 0; }

  const Problem& problem_;
  unsigned free_;
};

void grow_by_rule(const Problem& problem, AxisPool& pool, Grouping& groups, int reserved) {
  AxisList& across = groups.across;
  AxisList& down = groups.down;
  const int lead = groups.lead;
  // Rows come first, since a partial line costs more to write than to read. But only very short
  // ones take the source's fastest axis.
  constexpr std::int64_t long_row = 1024;
  for (int next = pool.sequel(across, dst_operand); next != no_axis;
       next = pool.sequel(across, dst_operand)) {
    const std::int64_t length = pool.length(across, dst_operand);
    if (length >= long_row) break;
    if (next == reserved && length * problem.axes[next].extent >= long_row / 2) break;
    pool.give(across, next);
  }
  if (const int axis = pool.fastest(lead); axis != no_axis) pool.give(down, axis);

  // Then the shorter side grows, for as long as either can.
  for (;;) {
    const int row_axis = pool.sequel(across, dst_operand);
    const int column_axis = pool.sequel(down, lead);
    const std::int64_t row = row_axis != no_axis ? pool.length(across, dst_operand) : long_side;
    const std::int64_t column =
        column_axis != no_axis ? std::abs(pool.length(down, lead)) : long_side;
    if (row >= long_side && column >= long_side) break;
    if (row <= column) {
      pool.give(across, row_axis);
    } else {
      pool.give(down, column_axis);
    }
  }
}

void grow_to(const Problem& problem, AxisPool& pool, Grouping& groups, Shares shares) {
  AxisList& across = groups.across;
  AxisList& down = groups.down;
  while (across.rank < shares.row_axes && pool.sequel(across, dst_operand) != no_axis)
    pool.give(across, pool.sequel(across, dst_operand));
  for (int axis = pool.fastest(groups.lead); axis != no_axis;
       axis = pool.sequel(down, groups.lead)) {
    if (down.rank >= shares.column_axes && pace(problem, axis, groups.lead) >= near_stride) break;
    pool.give(down, axis);
  }
}

}  // namespace

int fastest_axis(const Problem& problem, int operand, int first) {
  return AxisPool(problem, first).fastest(operand);
}

bool is_crossed(const Problem& problem, int source, int first) {
  return fastest_axis(problem, source, first) > first;
}

int crossed_source(const Problem& problem, int first) {
  for (int o = src_operand; o < problem.operands(); ++o) {
    if (is_crossed(problem, o, first)) return o;
  }
  return dst_operand;
}

std::int64_t longest_period(const Problem& problem, const AxisList& group, std::int64_t most) {
  std::int64_t period = 1;
  for (int k = 0; k + 1 < group.rank && period * problem.axes[group[k]].extent <= most; ++k)
    period *= problem.axes[group[k]].extent;
  return period;
}

double share_refilled(const Problem& problem, const AxisList& group, std::int64_t side) {
  std::int64_t period = 1;
  for (int k = 0; k + 1 < group.rank && side < group.extent; ++k) {
    period *= problem.axes[group[k]].extent;
    if (side % period != 0)
      return std::min(1.0, 4.0 * static_cast<double>(side) / static_cast<double>(period));
  }
  return 0;
}

int row_alignment(const Problem& problem, const Grouping& grouping) {
  std::int64_t strides = line_bytes;
  for (const AxisList* group : {&grouping.down, &grouping.outer}) {
    for (const int k : *group) strides |= problem.axes[k].stride[dst_operand];
  }
  return static_cast<int>(lowest_bit(strides));
}

Grouping group_axes(const Problem& problem, bool cells, std::optional<Shares> shares) {
  constexpr std::int64_t small_matrix = 4 * kib;

  Grouping result;
  AxisList& across = result.across;
  AxisList& down = result.down;
  const int first = cells ? 1 : 0;
  if (cells) result.cell = static_cast<int>(problem.axes[0].extent);
  const int crossed = shares ? shares->lead : crossed_source(problem, first);
  const int lead = result.lead = crossed != dst_operand ? crossed : src_operand;
  AxisPool pool(problem, first);

  // Cells with gaps between them in the destination make rows of one cell.
  if (!cells || problem.axes[1].stride[dst_operand] == problem.dst_word * result.cell) {
    pool.give(across, first);
  }

  if (shares) {
    grow_to(problem, pool, result, *shares);
  } else {
    grow_by_rule(problem, pool, result, fastest_axis(problem, lead, first));
  }

  result.sheet = down;
  for (int axis = pool.fastest(lead); axis != no_axis; axis = pool.fastest(lead)) {
    // An axis that moves within the source's lines joins the columns even across a gap, or those
    // lines would be fetched again for each matrix.
    if (pace(problem, axis, lead) >= near_stride) break;
    pool.give(down, axis);
  }
  // Small matrices share a tile, and the cost of placing it.
  result.near = down.extent;
  for (int axis = pool.fastest(lead); axis != no_axis; axis = pool.fastest(lead)) {
    const bool joins =
        shares ? down.rank < shares->column_axes
               : across.extent * down.extent * result.cell_bytes(problem) < small_matrix;
    pool.give(joins ? down : result.outer, axis);
  }
  return result;
}

}  // namespace restride::detail::cpu

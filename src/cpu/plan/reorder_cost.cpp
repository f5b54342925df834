#include "cpu/plan/reorder_cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "cpu/plan/grouping.hpp"
#include "cpu/plan/limits.hpp"

namespace restride::detail::cpu {
namespace {

// Cycles, measured with those in estimate.cpp.
constexpr double per_sheet = 200;
constexpr double per_shuffled_line = 16;
constexpr double per_zipped_line = 11;
constexpr double per_gathered_cell = 4;

/// The windows of the source that a vector of the buffer takes its cells from.
double windows_per_vector(const Problem& problem, const Blocking& plan, int operand, int bytes,
                          double cell) {
  double cells = bytes / cell;
  double windows = 1;
  double span = cell;
  for (const Group* group : {&plan.grouping.across, &plan.grouping.down}) {
    for (int k = 0; k < group->rank && cells > 1; ++k) {
      const Axis& axis = problem.axes[group->axes[k]];
      const double steps = std::min(static_cast<double>(axis.extent), cells);
      if (axis.pace(operand) < bytes) {
        span += (steps - 1) * static_cast<double>(axis.pace(operand));
      } else {
        windows *= steps;
      }
      cells /= steps;
    }
    if (!plan.packed) break;
  }
  return windows * std::ceil(span / bytes) * std::max(cells, 1.0);
}

/// What a line of the buffer costs by byte shuffles, in cells gathered one by one.
double shuffle_cost(const Problem& problem, const Blocking& plan, int operand, double cell) {
  const int window = plan.isa == Isa::avx512 ? line_bytes : lane_bytes;
  const int vector = vector_bytes(plan.isa);
  const auto row = static_cast<std::int64_t>(cell) * plan.columns;
  const std::int64_t stripes = plan.rows / (plan.packed ? ceil_div(stripe_bytes, row) : 1);
  return windows_per_vector(problem, plan, operand, window, cell) *
         cells_for_window(vector, 1, cell <= 2 ? stripes : 1) * line_bytes / vector;
}

}  // namespace

bool shuffles_pay(const Problem& problem, const Blocking& plan, int operand) {
  const double cell = plan.grouping.cell * problem.word(operand);
  return shuffle_cost(problem, plan, operand, cell) < line_bytes / cell;
}

double reorder_cycles(const Problem& problem, const Blocking& plan, int operand, Reorder reorder) {
  const std::int64_t cell = std::int64_t{plan.grouping.cell} * problem.word(operand);
  if (reorder == Reorder::gather) {
    const auto size = static_cast<double>(cell);
    const double singly = line_bytes / size;
    // Shuffles are worked out again for each band, unless its offsets stay.
    const double again = share_refilled(problem, plan.grouping.across, plan.columns) * 2 *
                         stripes_per_work_out / (plan.rows * plan.band);
    return per_gathered_cell *
           std::min(singly, shuffle_cost(problem, plan, operand, size) + again * singly);
  }
  const std::int64_t rows = std::min<std::int64_t>(plan.rows, plan.grouping.sheet.extent);
  const auto cells = static_cast<double>(rows * plan.columns);
  const bool sheets = reorder != Reorder::direct && plan.grouping.sheet.extent < plan.rows;
  const double start = sheets ? per_sheet * line_bytes / static_cast<double>(cell) / cells : 0;
  if (reorder != Reorder::transpose) return start + per_zipped_line;
  const std::int64_t side = lane_bytes / std::bit_ceil(static_cast<unsigned>(cell));
  // A block that is mostly empty still has its loads, but fewer shuffles.
  const std::int64_t height = rows < side ? (side + rows) / 2 : round_up(rows, side);
  return start +
         per_shuffled_line * static_cast<double>(height * round_up(plan.columns, side)) / cells;
}

}  // namespace restride::detail::cpu

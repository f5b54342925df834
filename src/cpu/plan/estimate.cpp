#include "cpu/plan/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/plan/limits.hpp"

namespace restride::detail::cpu {
namespace {

// Cycles.
constexpr std::int64_t per_tile = 300;
constexpr std::int64_t per_sheet = 40;
constexpr std::int64_t per_src_run = 30;
constexpr std::int64_t per_aligned_dst_run = 20;
constexpr std::int64_t per_ragged_dst_run = 80;
constexpr std::int64_t per_table_entry = 30;
constexpr std::int64_t per_shuffled_line = 16;
constexpr double per_gathered_cell = 3;

/// The source bytes that one tile, or a few in a row, read without a gap.
std::int64_t src_run(const Problem& problem, const Blocking& plan) {
  const Grouping& groups = plan.grouping;
  std::array<std::int64_t, max_axes> covered{};
  const auto cover = [&](const Group& group, std::int64_t cells) {
    for (int k = 0; k < group.rank; ++k) {
      const std::int64_t extent = problem.axes[group.axes[k]].extent;
      covered[group.axes[k]] = std::min(cells, extent);
      cells = ceil_div(cells, extent);
    }
  };
  cover(groups.down, std::int64_t{plan.rows} * plan.band);
  cover(groups.across, plan.columns);

  std::int64_t run = std::int64_t{groups.cell} * problem.word(groups.lead);
  for (int pass = 0; pass < problem.rank; ++pass) {
    for (int k = 0; k < problem.rank; ++k) {
      if (covered[k] > 1 && problem.axes[k].pace(groups.lead) == run) run *= covered[k];
    }
  }
  return run;
}

/// A side's table of offsets is rebuilt around each wrap of the first axis that it doesn't span in
/// whole turns.
double new_entries(const Problem& problem, const Group& group, std::int64_t side) {
  std::int64_t period = 1;
  for (int k = 0; k + 1 < group.rank && side < group.extent; ++k) {
    period *= problem.axes[group.axes[k]].extent;
    if (side % period == 0) continue;
    return static_cast<double>(side) *
           std::min(1.0, 4.0 * static_cast<double>(side) / static_cast<double>(period));
  }
  return 0;
}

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
  return windows_per_vector(problem, plan, operand, window, cell) * cells_for_window(vector, 1) *
         line_bytes / vector;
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
    return per_gathered_cell *
           std::min(line_bytes / size, shuffle_cost(problem, plan, operand, size));
  }
  if (reorder != Reorder::transpose) return per_shuffled_line;
  const std::int64_t side = lane_bytes / cell;
  const std::int64_t rows = std::min<std::int64_t>(plan.rows, plan.grouping.sheet.extent);
  // A block that is mostly empty still has its loads, but fewer shuffles.
  const std::int64_t height = rows < side ? (side + rows) / 2 : round_up(rows, side);
  const std::int64_t start =
      plan.grouping.sheet.extent < plan.rows ? per_sheet * line_bytes / cell : 0;
  return static_cast<double>(start + per_shuffled_line * height * round_up(plan.columns, side)) /
         static_cast<double>(rows * plan.columns);
}

double cycles_per_line(const Problem& problem, const Blocking& plan) {
  const Grouping& groups = plan.grouping;
  const std::int64_t cell = std::int64_t{groups.cell} * problem.word(groups.lead);
  const auto bytes = static_cast<double>(plan.rows * plan.columns * cell);

  const double entries = new_entries(problem, groups.down, plan.rows) +
                         new_entries(problem, groups.across, plan.columns) / plan.band;
  const double tile = per_tile + entries * per_table_entry;

  const std::int64_t dst_run = plan.joined_rows * groups.across.extent * cell;
  const auto per_dst_run =
      static_cast<double>(dst_run % line_bytes == 0 ? per_aligned_dst_run : per_ragged_dst_run);
  return reorder_cycles(problem, plan, groups.lead, plan.reorder[groups.lead]) +
         line_bytes *
             (tile / bytes + per_dst_run / static_cast<double>(dst_run) +
              static_cast<double>(per_src_run) / static_cast<double>(src_run(problem, plan)));
}

}  // namespace restride::detail::cpu

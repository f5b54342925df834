#include "cpu/plan/estimate.hpp"

#include <algorithm>

#include "cpu/plan/limits.hpp"

namespace restride::detail::cpu {
namespace {

// Cycles.
constexpr std::int64_t per_tile = 300;
constexpr std::int64_t per_src_run = 30;
constexpr std::int64_t per_aligned_dst_run = 20;
constexpr std::int64_t per_ragged_dst_run = 80;
constexpr std::int64_t per_table_entry = 8;
constexpr std::int64_t per_shuffled_line = 16;
constexpr std::int64_t per_gathered_cell = 3;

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

/// A side's table of offsets is rebuilt for each tile, unless it spans whole turns of the group's
/// inner axes or seldom leaves the first.
std::int64_t new_entries(const Problem& problem, const Group& group, std::int64_t side) {
  if (group.rank < 2) return 0;
  const std::int64_t period = group.extent / problem.axes[group.axes[group.rank - 1]].extent;
  return side % period == 0 || problem.axes[group.axes[0]].extent > 4 * side ? 0 : side;
}

double reorder_cycles(const Blocking& plan, std::int64_t cell) {
  const std::int64_t side = std::max<std::int64_t>(lane_bytes / cell, 1);
  switch (plan.reorder[plan.grouping.lead]) {
    case Reorder::gather:
      return static_cast<double>(per_gathered_cell * plan.rows * plan.columns);
    case Reorder::transpose:
      return static_cast<double>(round_up(plan.rows, side) * round_up(plan.columns, side) * cell *
                                 per_shuffled_line) /
             line_bytes;
    default:
      return static_cast<double>(plan.rows * plan.columns * cell * per_shuffled_line) / line_bytes;
  }
}

}  // namespace

double cycles_per_line(const Problem& problem, const Blocking& plan) {
  const Grouping& groups = plan.grouping;
  const std::int64_t cell = std::int64_t{groups.cell} * problem.word(groups.lead);
  const auto bytes = static_cast<double>(plan.rows * plan.columns * cell);

  const std::int64_t entries = new_entries(problem, groups.down, plan.rows) +
                               new_entries(problem, groups.across, plan.columns) / plan.band;
  const double tile =
      reorder_cycles(plan, cell) + static_cast<double>(per_tile + entries * per_table_entry);

  std::int64_t dst_run = groups.across.extent * cell;
  if (plan.joined) dst_run *= problem.axes[groups.down.axes[0]].extent;
  const auto per_dst_run =
      static_cast<double>(dst_run % line_bytes == 0 ? per_aligned_dst_run : per_ragged_dst_run);
  return line_bytes *
         (tile / bytes + per_dst_run / static_cast<double>(dst_run) +
          static_cast<double>(per_src_run) / static_cast<double>(src_run(problem, plan)));
}

}  // namespace restride::detail::cpu

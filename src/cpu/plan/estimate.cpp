// A rough count of the cycles that a tiled walk takes.
#include <algorithm>
#include <bit>
#include <cmath>

#include "cpu/plan/grouping.hpp"
#include "cpu/plan/tiling.hpp"

namespace restride::detail::cpu {
namespace {

/// What so many tiles in turn cover of an operand without skipping a line.
AxisRun reach(const Problem& problem, const Blocking& plan, int operand, std::int64_t tiles) {
  const Grouping& groups = plan.grouping;
  std::array<std::int64_t, max_axes> counts;
  counts.fill(1);
  counts[0] = groups.cell;
  const auto cover = [&](const AxisList& group, std::int64_t cells) {
    for (const int k : group) {
      counts[k] = std::clamp<std::int64_t>(cells, 1, problem.axes[k].extent);
      cells = ceil_div(cells, problem.axes[k].extent);
    }
  };
  cover(groups.down, plan.rows * std::min<std::int64_t>(tiles, plan.band));
  cover(groups.across, plan.columns * std::max<std::int64_t>(tiles / plan.band, 1));
  if (std::int64_t{plan.rows} * plan.band >= groups.down.extent)
    cover(groups.outer, tiles / plan.band / ceil_div(groups.across.extent, plan.columns));
  return near_run(problem, operand, order_of(problem, operand), line_bytes - 1,
                  [&](int k) { return counts[k]; });
}

double bytes_in(const AxisRun& run, int word) { return static_cast<double>(run.steps * word); }

/// How much longer a group would be in whole tiles.
double padding(const AxisList& group, std::int64_t side) {
  return static_cast<double>(round_up(group.extent, side)) / static_cast<double>(group.extent);
}

/// The share of tiles whose columns differ from those before, at either end of a row.
double share_at_edges(const Problem& problem, const Blocking& plan) {
  const Grouping& groups = plan.grouping;
  const std::int64_t tiles = ceil_div(groups.across.extent, plan.columns);
  const bool alike =
      groups.across.extent % plan.columns == 0 && row_alignment(problem, groups) == line_bytes;
  return tiles == 1 || alike ? 0 : 2 / static_cast<double>(tiles * plan.band);
}

std::int64_t tile_bytes(const Problem& problem, const Blocking& plan) {
  const Grouping& groups = plan.grouping;
  return std::int64_t{plan.rows} * plan.columns * groups.cell_bytes(problem, groups.lead);
}

/// For finding each tile, its offsets, and the rows and lines that it covers.
double placing_cycles(const Problem& problem, const Blocking& plan) {
  const Cycles& per = plan.model->per;
  const Grouping& groups = plan.grouping;
  const double entries =
      plan.rows * share_refilled(problem, groups.down, plan.rows) +
      plan.columns * share_refilled(problem, groups.across, plan.columns) / plan.band;
  const bool lists_rows = !plan.through || plan.reorder[groups.lead] == Reorder::gather;
  const double listed = lists_rows ? (plan.rows + plan.columns) * share_at_edges(problem, plan) : 0;
  const double tile = per.tile + per.table_entry * entries + per.listed_row * listed;
  const double missing = padding(groups.down, plan.rows) * padding(groups.across, plan.columns) - 1;
  return tile * line_bytes / static_cast<double>(tile_bytes(problem, plan)) +
         per.missing_line * missing;
}

/// Memory gains from longer runs well past the length at which they cost nothing to start.
double scatter(const Problem& problem, const Blocking& plan, int operand) {
  const std::int64_t tiles =
      std::max<std::int64_t>(plan.model->recent_bytes / tile_bytes(problem, plan), 1);
  return std::sqrt(line_bytes /
                   bytes_in(reach(problem, plan, operand, tiles), problem.word(operand)));
}

double memory_cycles(const Problem& problem, const Blocking& plan) {
  const Cycles& per = plan.model->per;
  const Grouping& groups = plan.grouping;
  const AxisRun band = reach(problem, plan, groups.lead, plan.band);
  const std::int64_t dst_run = plan.joined_rows * groups.across.extent * groups.cell_bytes(problem);
  const double per_dst_run = dst_run % line_bytes == 0 ? per.aligned_dst_run : per.ragged_dst_run;
  return (per.src_run * line_bytes + per.fetched_line * band.bytes) /
             bytes_in(band, problem.word(groups.lead)) +
         per_dst_run * line_bytes / static_cast<double>(dst_run) +
         (plan.through ? per.written_line : per.buffered_line) +
         per.scattered_read * scatter(problem, plan, groups.lead) +
         per.scattered_write * scatter(problem, plan, dst_operand);
}

/// For an input that the columns don't follow. A tile may use little of each line that it touches.
double unfollowed_cycles(const Problem& problem, const Blocking& plan, int operand) {
  const Cycles& per = plan.model->per;
  const AxisRun tile = reach(problem, plan, operand, 1);
  return per.touched_line * (tile.bytes + line_bytes) / bytes_in(tile, problem.word(operand)) +
         per.scattered_read * scatter(problem, plan, operand);
}

/// For a gather by a table of words. That of joined rows has an entry for each word of the tile.
double listing_cycles(const Problem& problem, const Blocking& plan) {
  const Cycles& per = plan.model->per;
  const double refilled =
      share_refilled(problem, plan.grouping.down, plan.rows) + share_at_edges(problem, plan);
  return (per.listed_word + (plan.joined_rows > 1 ? per.word_entry * refilled : 0)) * line_bytes /
         problem.src_word;
}

/// Whether a gather, which comes back to a line for each of its cells, finds it evicted each time.
/// Avoiding such plans gains 14% on a Zen 5.
bool columns_collide(const Problem& problem, const Blocking& plan, int operand) {
  const Grouping& groups = plan.grouping;
  const Axis& first = problem.axes[groups.across[0]];
  const std::int64_t pace = first.pace(operand);
  return groups.cell_bytes(problem, operand) < lane_bytes && pace > 0 &&
         plan.model->lines_per_set(std::min<std::int64_t>(first.extent, plan.columns), pace) >
             plan.model->ways;
}

double reordering_cycles(const Problem& problem, const Blocking& plan, int operand) {
  const Reorder reorder = plan.reorder[operand];
  const bool gathers = reorder == Reorder::gather;
  const double cycles = gathers && plan.through ? listing_cycles(problem, plan)
                                                : reorder_cycles(problem, plan, operand, reorder);
  return cycles * (gathers && columns_collide(problem, plan, operand) ? 3 : 1);
}

/// The windows of the source that a vector of the buffer takes its cells from.
double windows_per_vector(const Problem& problem, const Blocking& plan, int operand, int bytes,
                          double cell) {
  double cells = bytes / cell;
  double windows = 1;
  double span = cell;
  for (const AxisList* group : {&plan.grouping.across, &plan.grouping.down}) {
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

double cycles_per_line(const Problem& problem, const Blocking& plan) {
  double cycles = placing_cycles(problem, plan) + memory_cycles(problem, plan);
  for (int o = src_operand; o < problem.operands(); ++o) {
    cycles += reordering_cycles(problem, plan, o);
    if (o != plan.grouping.lead) cycles += unfollowed_cycles(problem, plan, o);
  }
  return cycles;
}

bool shuffles_pay(const Problem& problem, const Blocking& plan, int operand) {
  const double cell = plan.grouping.cell * problem.word(operand);
  return shuffle_cost(problem, plan, operand, cell) < line_bytes / cell;
}

double reorder_cycles(const Problem& problem, const Blocking& plan, int operand, Reorder reorder) {
  const Cycles& per = plan.model->per;
  const std::int64_t cell = plan.grouping.cell_bytes(problem, operand);
  if (reorder == Reorder::gather) {
    const auto size = static_cast<double>(cell);
    const double singly = line_bytes / size;
    // Shuffles are worked out again for each band, unless its offsets stay.
    const double again = share_refilled(problem, plan.grouping.across, plan.columns) * 2 *
                         stripes_per_work_out / (plan.rows * plan.band);
    return per.gathered_cell *
           std::min(singly, shuffle_cost(problem, plan, operand, size) + again * singly);
  }
  const std::int64_t rows = std::min<std::int64_t>(plan.rows, plan.grouping.sheet.extent);
  const auto cells = static_cast<double>(rows * plan.columns);
  const bool sheets = reorder != Reorder::direct && plan.grouping.sheet.extent < plan.rows;
  const double start = sheets ? per.sheet * line_bytes / static_cast<double>(cell) / cells : 0;
  if (reorder != Reorder::transpose) return start + per.zipped_line;
  const std::int64_t side = lane_bytes / std::bit_ceil(static_cast<unsigned>(cell));
  // A block that is mostly empty still has its loads, but fewer shuffles.
  const std::int64_t height = rows < side ? (side + rows) / 2 : round_up(rows, side);
  return start +
         per.shuffled_line * static_cast<double>(height * round_up(plan.columns, side)) / cells;
}

}  // namespace restride::detail::cpu

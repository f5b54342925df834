// Picks how each source of a tile gets into the destination's order, and whether that needs a
// buffer.
#include <algorithm>

#include "cpu/plan/grouping.hpp"
#include "cpu/plan/tiling.hpp"

namespace restride::detail::cpu {
namespace {

class Chooser {
 public:
  Chooser(const Problem& problem, Blocking& plan) : problem_(problem), plan_(plan) {}

  void choose() {
    const std::int64_t columns = plan_.columns;
    const bool whole = columns == groups_.across.extent &&
                       problem_.axes[0].stride[dst_operand] == problem_.dst_word;
    plan_.joined_rows = whole ? rows_that_follow(dst_operand, dst_cell_) : 1;
    plan_.packed = plan_.joined_rows > 1 || (whole && columns * dst_cell_ < line_bytes);
    for (int o = src_operand; o < problem_.operands(); ++o) choose_reorder(o);
    const Reorder reorder = plan_.reorder[src_operand];
    plan_.through = reorder == Reorder::transpose
                        ? !plan_.turned[src_operand] && can_go_through(problem_, plan_)
                        : reorder == Reorder::gather && lists_words();
  }

 private:
  /// Whether a gather goes by a table of its words' offsets, which takes the buffer's place. Joined
  /// rows need an entry for each word of the tile. It gains 23% on a Zen 5.
  [[nodiscard]] bool lists_words() const {
    const bool joined = plan_.joined_rows > 1;
    const std::int64_t cells =
        joined ? plan_.rows * plan_.columns : plan_.columns + spare_columns(dst_cell_);
    if (cells * groups_.cell > max_listed_words || (plan_.packed && !joined)) return false;
    return has_wide_words(problem_, groups_) ||
           (copies_to_dense_rows(problem_) && groups_.cell == 1 && !joined &&
            !shuffles_pay(problem_, plan_, src_operand));
  }

  /// So many whole rows in turn each start where the one before ends.
  [[nodiscard]] std::int64_t rows_that_follow(int operand, std::int64_t cell) const {
    return even_run(problem_, operand, groups_.down, groups_.across.extent * cell).steps;
  }

  void choose_reorder(int o) {
    const Reorder reorder = plan_.reorder[o] = reorder_for(o);
    const AxisList& along = reorder == Reorder::split ? groups_.across : groups_.down;
    plan_.turned[o] =
        (reorder == Reorder::transpose || reorder == Reorder::split || reorder == Reorder::zip) &&
        problem_.axes[along[0]].stride[o] < 0 && !is_triple(groups_.cell_bytes(problem_, o));
  }

  /// Over what would serve in their place, on a Zen 5, triples gain 41%, `split` 32%, `reverse`
  /// 28%, sources that run backward 19% and `zip` 7 to 16%.
  [[nodiscard]] Reorder reorder_for(int o) const {
    const std::int64_t cell = groups_.cell_bytes(problem_, o);
    const auto evenly_spaced = [&](const AxisList& group, std::int64_t step) {
      return even_run(problem_, o, group, step).axes == group.rank;
    };
    const auto spaced = [&](const AxisList& group, std::int64_t step) {
      return evenly_spaced(group, step) || evenly_spaced(group, -step);
    };
    const std::int64_t written_together = !plan_.packed           ? 1
                                          : plan_.joined_rows > 1 ? plan_.joined_rows
                                                                  : groups_.down.extent;
    if (evenly_spaced(groups_.across, cell) && rows_that_follow(o, cell) % written_together == 0) {
      return Reorder::direct;
    }
    const AxisList& sheet = groups_.sheet;
    const bool triples =
        is_triple(cell) && plan_.isa != Isa::portable && plan_.columns * cell >= triples_bytes;
    if (!is_block_cell(cell) && !triples) return Reorder::gather;
    const bool long_rows = !triples && plan_.columns * cell >= line_bytes;
    if (long_rows && evenly_spaced(groups_.across, -cell)) return Reorder::reverse;
    const std::int64_t rows = std::min<std::int64_t>(plan_.rows, sheet.extent);
    if (rows == 1 || plan_.columns == 1 || !spaced(sheet, cell)) return Reorder::gather;
    // Records are moved a line at a time.
    if (!triples && plan_.columns <= max_fields && plan_.packed && rows * cell >= line_bytes)
      return Reorder::zip;
    if (rows <= max_fields && long_rows && plan_.rows % sheet.extent == 0 &&
        spaced(groups_.across, rows * cell))
      return Reorder::split;
    const bool shuffles = reorder_cycles(problem_, plan_, o, Reorder::gather) <
                          reorder_cycles(problem_, plan_, o, Reorder::transpose);
    return shuffles ? Reorder::gather : Reorder::transpose;
  }

  const Problem& problem_;
  Blocking& plan_;
  const Grouping& groups_ = plan_.grouping;
  std::int64_t dst_cell_ = groups_.cell_bytes(problem_);
};

}  // namespace

bool copies_to_dense_rows(const Problem& problem) {
  return problem.moves_bits() && problem.axes[0].stride[dst_operand] == problem.dst_word;
}

bool has_wide_words(const Problem& problem, const Grouping& groups) {
  const int word = problem.dst_word;
  return copies_to_dense_rows(problem) && (word >= 8 || (word == 4 && groups.cell <= 4));
}

bool can_go_through(const Problem& problem, const Blocking& plan) {
  const CpuModel& cpu = *plan.model;
  const Grouping& groups = plan.grouping;
  const std::int64_t cell = groups.cell_bytes(problem);
  const bool ragged = plan.streaming && row_alignment(problem, groups) != line_bytes;
  if (!copies_to_dense_rows(problem) || !is_block_cell(cell) || groups.down.rank == 0 ||
      groups.sheet.rank < groups.down.rank) {
    return false;
  }
  const int lane = through_lane(vector_bytes(plan.isa), static_cast<int>(cell));
  if (groups.down.extent * cell < lane) return false;
  if (vector_bytes(plan.isa) == line_bytes) {
    // Only a buffer's rows can complete each other's partial lines.
    if (ragged && (cell == 1 || groups.across.extent * cell < cpu.ragged_dst_run / 2)) return false;
    if (cell > 1) return true;
  } else {
    // Streaming half a line to several rows in turn is slow if they fall into the same sets.
    const std::int64_t pitch = problem.axes[groups.down[0]].stride[dst_operand];
    if (ragged || cell == 1 || (plan.streaming && pitch % (cpu.way_bytes / 2) == 0)) return false;
  }
  // Each source line is read in four visits, and must survive in the first-level cache between
  // them. Columns a multiple of a way's size apart all compete for one set.
  std::int64_t rivals = 1;
  std::int64_t columns = cpu.dst_run / cell;
  for (int k = 0; k < groups.across.rank && columns > 1; ++k) {
    const Axis& axis = problem.axes[groups.across[k]];
    rivals *= cpu.lines_per_set(std::min(axis.extent, columns), axis.stride[src_operand]);
    columns = ceil_div(columns, axis.extent);
  }
  // Cached stores need ways too.
  return rivals <= (plan.streaming ? cpu.ways : cpu.ways / 2);
}

void choose_reorders(const Problem& problem, Blocking& plan) { Chooser(problem, plan).choose(); }

}  // namespace restride::detail::cpu

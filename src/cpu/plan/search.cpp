// Where rows and columns want the same short axes, which should have them depends on the shape.
#include <algorithm>
#include <vector>

#include "cpu/plan/grouping.hpp"
#include "cpu/plan/tiling.hpp"

namespace restride::detail::cpu {
namespace {

/// Whether rows are too short for streaming to fill most of their lines. Cached stores then gain
/// 25% on a Zen 5.
bool writes_scraps(const Problem& problem, const Blocking& plan) {
  const Grouping& groups = plan.grouping;
  const std::int64_t run = plan.joined_rows * groups.across.extent * groups.cell_bytes(problem);
  return run < 4 * line_bytes && run % line_bytes != 0;
}

Blocking tiled(const Problem& problem, Blocking plan, const Grouping& groups, Tile forced) {
  plan.grouping = groups;
  choose_tile(problem, plan, forced);
  if (plan.streaming && writes_scraps(problem, plan)) {
    plan.streaming = false;
    choose_tile(problem, plan, forced);
  }
  return plan;
}

/// Adds each way to share the axes out, until a side is long.
void list_groupings(const Problem& problem, bool cells, int lead, std::vector<Grouping>& all) {
  for (int row_axes = 1; row_axes < problem.rank; ++row_axes) {
    Grouping groups = group_axes(problem, cells, Shares{row_axes, 1, lead});
    if (row_axes > std::max(groups.across.rank, 1) || groups.down.rank == 0) break;
    const std::int64_t cell = groups.cell_bytes(problem);
    for (;; groups = group_axes(problem, cells, Shares{row_axes, groups.down.rank + 1, lead})) {
      if (groups.across.extent * groups.down.extent * cell >= kib) all.push_back(groups);
      if (groups.outer.rank == 0 || groups.down.extent * cell >= long_side) break;
    }
    if (groups.across.extent * cell >= long_side) break;
  }
}

/// Where both inputs are crossed, the columns may follow either, which gains 27% on a Zen 5.
std::vector<Grouping> other_groupings(const Problem& problem, bool cells, int usual_lead) {
  std::vector<Grouping> all;
  for (int o = src_operand; o < problem.operands(); ++o) {
    if (o == usual_lead || is_crossed(problem, o, cells ? 1 : 0))
      list_groupings(problem, cells, o, all);
  }
  return all;
}

/// Long rows may give up whole lines for whole turns of their short axes, so that one table of
/// offsets serves every tile. That gains 7 to 14% on a Zen 5.
Blocking in_whole_turns(const Problem& problem, const Blocking& plan) {
  constexpr std::int64_t long_row = 512;
  const Grouping& groups = plan.grouping;
  const std::int64_t period = longest_period(problem, groups.across, plan.columns);
  const std::int64_t columns = plan.columns / period * period;
  Blocking other = plan;
  const bool better =
      columns < plan.columns && columns * groups.cell_bytes(problem) >= long_row &&
      try_tile(problem, other, plan.rows, columns) &&
      cycles_per_line(problem, other) < plan.model->clearly_better * cycles_per_line(problem, plan);
  return better ? other : plan;
}

}  // namespace

Blocking cheapest_tiles(const Problem& problem, const Blocking& outline, bool cells, Tile forced) {
  Blocking best = tiled(problem, outline, group_axes(problem, cells), forced);
  if (problem.words() < outline.model->search_words || forced.src > 0 || forced.dst > 0)
    return best;
  best = in_whole_turns(problem, best);
  double to_beat = outline.model->clearly_better * cycles_per_line(problem, best);
  const std::vector<Grouping> others = other_groupings(problem, cells, best.grouping.lead);
  // A call that has more than a dozen for that many words compares a sample.
  const std::int64_t compared = problem.words() / (outline.model->search_words / 12);
  const std::int64_t step = ceil_div(std::ssize(others), compared);
  for (std::int64_t k = 0; k < std::ssize(others); k += step) {
    const Blocking plan = in_whole_turns(problem, tiled(problem, outline, others[k], {}));
    if (const double cycles = cycles_per_line(problem, plan); cycles < to_beat) {
      to_beat = cycles;
      best = plan;
    }
  }
  return best;
}

}  // namespace restride::detail::cpu

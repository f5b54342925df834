#include "cpu/plan/search.hpp"

#include <algorithm>

#include "cpu/plan/estimate.hpp"
#include "cpu/plan/grouping.hpp"
#include "cpu/plan/limits.hpp"
#include "cpu/plan/tiling.hpp"

namespace restride::detail::cpu {
namespace {

/// From this many words on, comparing a dozen plans takes a small part of the call's time.
constexpr std::int64_t search_words = 1 << 17;

/// The estimate is rough, so another plan must take no more than this share of the usual one's
/// time.
constexpr double clearly_better = 0.9;

/// Long rows may give up whole lines for whole turns of their short axes, so that one table of
/// offsets serves every tile.
Blocking in_whole_turns(const Problem& problem, const Blocking& plan) {
  constexpr std::int64_t long_row = 512;
  const Grouping& groups = plan.grouping;
  const std::int64_t period = longest_period(problem, groups.across, plan.columns);
  const std::int64_t columns = plan.columns / period * period;
  Blocking other = plan;
  const bool better =
      columns * groups.cell * problem.dst_word >= long_row &&
      try_tile(problem, other, plan.rows, columns) &&
      cycles_per_line(problem, other) < clearly_better * cycles_per_line(problem, plan);
  return better ? other : plan;
}

}  // namespace

Blocking cheapest_tiles(const Problem& problem, const Blocking& outline, bool cells, Tile forced) {
  const auto with = [&](RowPriority priority) {
    Blocking plan = outline;
    plan.grouping = group_axes(problem, cells, priority);
    choose_tile(problem, plan, forced);
    return plan;
  };
  // Past this length, a side's ragged ends no longer matter.
  constexpr int long_side = 16384;
  RowPriority priority{1024, 512, long_side};
  Blocking best = with(priority);
  if (problem.words() < search_words || forced.src > 0 || forced.dst > 0) {
    return best;
  }
  double to_beat = clearly_better * cycles_per_line(problem, best);
  const auto consider = [&](RowPriority other) {
    const Blocking plan = with(other);
    if (const double cycles = cycles_per_line(problem, plan); cycles < to_beat) {
      to_beat = cycles;
      best = plan;
      priority = other;
    }
  };
  if (problem.rank < 3) return in_whole_turns(problem, best);
  for (const int over_others : {1024, 256, 64, 0}) {
    for (const int over_fastest : {4096, 128, 0}) consider({over_others, over_fastest, long_side});
  }
  // Sides of fewer axes more often keep their tables from tile to tile.
  for (const int side : {2048, 1024, 384})
    consider({std::min(priority.over_others, side), priority.over_fastest, side});
  // A row's table may change at every tile across, and an entry costs more than so short a column.
  const Grouping& groups = best.grouping;
  if (groups.down.extent * groups.cell * problem.word(groups.lead) < lane_bytes &&
      groups.across.rank > 1 && best.columns < groups.across.extent) {
    priority.stacks = true;
    best = with(priority);
  }
  return in_whole_turns(problem, best);
}

}  // namespace restride::detail::cpu

// Chooses the walk, the threads and the kind of store.
#include <algorithm>

#include "core/text.hpp"
#include "cpu/plan/grouping.hpp"
#include "cpu/plan/tiling.hpp"

namespace restride::detail {
namespace cpu {
namespace {

/// The bytes that a call drags through the caches, counting the gaps that share lines with words.
std::int64_t traffic(const Problem& problem) {
  const std::int64_t words = problem.words();
  std::int64_t bytes = 0;
  for (int o = 0; o < problem.operands(); ++o) {
    const std::int64_t span = problem.span(o);
    const std::int64_t step = problem.axes[fastest_axis(problem, o, 0)].pace(o);
    bytes += std::min(span, words * std::clamp<std::int64_t>(step, problem.word(o), line_bytes));
  }
  return bytes;
}

/// Short rows that all operands share are moved as cells.
bool has_cells(const Problem& problem, const CpuModel& cpu) {
  const std::int64_t word = std::max({problem.dst_word, problem.src_word, problem.addend_word});
  return problem.rank > 1 && problem.dense_rows() && problem.axes[0].extent * word < cpu.cell_limit;
}

/// Whether all that a walk along rows reads comes in long runs, of one row or of several. A
/// destination is read unless it is streamed.
bool reads_long_runs(const Problem& problem, bool streaming, const CpuModel& cpu) {
  for (int o = streaming ? src_operand : dst_operand; o < problem.operands(); ++o) {
    if (dense_run(problem, o).bytes < cpu.long_run) return false;
  }
  return true;
}

/// Whether a gather without a buffer reads a few long columns, or rows of words at one step.
bool reads_few_streams(const Problem& problem, const Blocking& plan) {
  const Grouping& groups = plan.grouping;
  if (!plan.through || plan.reorder[src_operand] != Reorder::gather) return false;
  if (crossed_source(problem, groups.first_axis()) == dst_operand)
    return groups.across.rank == 1 && groups.cell == 1;
  return plan.columns <= plan.model->few_streams &&
         groups.sheet.extent * groups.cell * problem.src_word >= plan.model->long_run;
}

/// Whether prefetching is better left to the hardware.
bool hardware_prefetches(const Problem& problem, const Blocking& plan) {
  if (plan.walk == Walk::runs) return reads_long_runs(problem, plan.streaming, *plan.model);
  if (!plan.model->follows_steps) return false;
  if (plan.walk == Walk::tiles) return reads_few_streams(problem, plan);
  // The stores of a few whole rows keep enough lines in flight.
  return problem.dense_rows() && problem.axes[0].extent * problem.dst_word >= 4 * line_bytes;
}

/// Whether the destination comes in runs too short for streaming to fill most of their lines.
bool has_short_runs(const Problem& problem, const CpuModel& cpu) {
  const AxisRun run = dense_run(problem, dst_operand);
  return run.axes < problem.rank && run.bytes < cpu.short_run;
}

/// Whether a few planes of wide words go into records with gaps between them. Nothing can be
/// streamed then, and a buffer would only add stores: going word by word gains 28% on a Zen 5.
bool zips_into_gaps(const Problem& problem, const CpuModel& cpu) {
  const Axis& row = problem.axes[0];
  if (problem.rank < 2 || problem.dst_word < 8 || row.extent > cpu.few_streams) return false;
  for (int o = src_operand; o < problem.operands(); ++o) {
    if (fastest_axis(problem, o, 0) > 1) return false;
  }
  return problem.axes[1].stride[dst_operand] != row.extent * problem.dst_word;
}

Walk choose_walk(const Problem& problem, const CpuModel& cpu, bool large) {
  const Axis& row = problem.axes[0];
  const bool cells = has_cells(problem, cpu);
  if (problem.dense_rows() && !cells) return Walk::runs;
  const bool long_rows = row.extent * problem.dst_word >= line_bytes;
  // A repeated word is written as a fill is, 3.5 times as fast on a Zen 5.
  const bool repeats = problem.moves_bits() && row.stride[src_operand] == 0 &&
                       row.stride[dst_operand] == problem.dst_word;
  if (repeats && row.extent * problem.dst_word >= long_repeat) return Walk::runs;
  const bool crossed = crossed_source(problem, cells ? 1 : 0) != dst_operand;
  // The hardware follows a long row of words that are close together, twice as fast on a Zen 5.
  const bool stepped =
      !problem.dense_rows() && long_rows && row.stride[dst_operand] < line_bytes / 2;
  if (problem.moves_bits() && !crossed && problem.rank > 1 && has_short_runs(problem, cpu) &&
      !stepped)
    return Walk::cells;
  // A cursor takes longer over a row of a line or two than memory does: twice as long on a Zen 5.
  const bool gathers =
      crossed || (row.extent * problem.dst_word <= 2 * line_bytes && !has_short_runs(problem, cpu));
  if (cells && long_rows && !(gathers && large)) return Walk::runs;
  if (problem.words() < cpu.few_words || (!cells && zips_into_gaps(problem, cpu)))
    return Walk::strided;
  if (crossed) return Walk::tiles;
  // Gathering into a dense destination lets it be streamed, and the arithmetic use vectors.
  const bool dense_dst = dense_run(problem, dst_operand).axes > (long_rows ? 0 : 1);
  // Halves and reversed rows then go twice as fast on a Zen 5 even in a small call.
  const bool halves = !problem.moves_bits() && std::min(problem.dst_word, problem.src_word) == 2;
  const bool reversed = row.stride[src_operand] == -problem.src_word;
  return dense_dst && (large || halves || reversed) ? Walk::tiles : Walk::strided;
}

}  // namespace
}  // namespace cpu

Blocking plan_blocking(const Problem& problem, int threads, Tile forced, std::int64_t parts,
                       const cpu::CpuModel& model) {
  using namespace cpu;
  if (forced.src < 0 || forced.dst < 0) {
    fail("a tile of ", forced.src, " x ", forced.dst, " has a negative side");
  }
  const std::int64_t bytes = traffic(problem);
  Blocking plan;
  plan.model = &model;
  plan.isa = model.isa;
  plan.threads = static_cast<int>(std::clamp<std::int64_t>(bytes / model.thread_bytes, 1, threads));
  plan.prefetch = parts * bytes > plan.threads * model.private_cache;
  plan.streaming =
      parts * bytes > model.shared_cache && plan.prefetch && !has_short_runs(problem, model);
  const bool tiled = (forced.src > 0 || forced.dst > 0) && problem.operation.inputs > 0;
  plan.walk = tiled ? Walk::tiles : choose_walk(problem, model, plan.prefetch);
  if (plan.walk == Walk::tiles)
    plan = cheapest_tiles(problem, plan, has_cells(problem, model), forced);
  if (plan.walk == Walk::strided) plan.streaming = plan.prefetch = false;
  plan.prefetch = plan.prefetch && !hardware_prefetches(problem, plan);
  return plan;
}

Tile tile_of(const Blocking& blocking) {
  return {blocking.rows * blocking.grouping.cell, blocking.columns * blocking.grouping.cell};
}

std::string to_string(const Blocking& blocking) {
  constexpr std::array reorders{"direct", "transpose", "split", "zip", "gather", "reverse"};
  std::string text =
      std::array{"runs", "strided", "cells", "tiles"}[static_cast<std::size_t>(blocking.walk)];
  if (blocking.walk == cpu::Walk::tiles) {
    text = "tiles of " + std::to_string(blocking.rows) + " x " + std::to_string(blocking.columns);
    const int cell = blocking.grouping.cell;
    if (cell > 1) text += " cells of " + std::to_string(cell) + " words";
    text += std::string(" by ") +
            reorders[static_cast<std::size_t>(blocking.reorder[blocking.grouping.lead])];
    if (blocking.through) text += " without a buffer";
  }
  if (blocking.walk == cpu::Walk::runs || blocking.walk == cpu::Walk::tiles) {
    text += std::array{", 16-byte vectors", ", AVX2", ", AVX-512"}[static_cast<int>(blocking.isa)];
  }
  if (blocking.prefetch) text += ", prefetch";
  if (blocking.streaming) text += ", streaming stores";
  return text + ", " + std::to_string(blocking.threads) +
         (blocking.threads == 1 ? " thread" : " threads");
}

std::vector<Blocking> blocking_candidates(const Problem& problem, int threads) {
  const Blocking first = plan_blocking(problem, threads, {});
  std::vector<Blocking> candidates{first};
  if (first.walk == cpu::Walk::strided) return candidates;
  candidates.push_back(first);
  candidates.back().prefetch = !first.prefetch;
  if (first.walk == cpu::Walk::cells) return candidates;
  candidates.push_back(first);
  candidates.back().streaming = !first.streaming;
  if (first.walk != cpu::Walk::tiles) return candidates;

  const auto sides = [](int side) { return std::array{(side + 1) / 2, side, 2 * side}; };
  for (const std::int64_t rows : sides(first.rows)) {
    for (const std::int64_t columns : sides(first.columns)) {
      Blocking plan = first;
      const auto same = [&](const Blocking& other) {
        return other.rows == plan.rows && other.columns == plan.columns;
      };
      if (cpu::try_tile(problem, plan, rows, columns) &&
          std::none_of(candidates.begin(), candidates.end(), same)) {
        candidates.push_back(plan);
      }
    }
  }
  return candidates;
}

}  // namespace restride::detail

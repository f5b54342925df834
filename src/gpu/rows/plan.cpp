#include "gpu/rows/plan.hpp"

#include <algorithm>

#include <restride/options.hpp>

#include "gpu/common/cost.hpp"

namespace restride::detail {

bool suits_contiguous(const Problem& problem) {
  const Operation& operation = problem.operation;
  if (problem.rank != 1 || operation.form > (operation.inputs == 2 ? Form::packed : Form::plain))
    return false;
  for (int operand = src_operand; operand < problem.operands(); ++operand) {
    if ((problem.misalignment[operand] - problem.misalignment[dst_operand]) % pack_bytes != 0) {
      return false;
    }
  }
  return problem.dense_rows();
}

Contiguous plan_contiguous(const Problem& problem, const GpuModel& gpu, Grid& grid) {
  const int word = problem.moves_bits() ? 1 : problem.dst_word;
  const std::int64_t bytes = problem.words() * problem.dst_word;
  const std::int64_t head =
      std::min<std::int64_t>(bytes, -problem.misalignment[dst_operand] & (sector_bytes - 1));
  const Contiguous plan{static_cast<int>(head / word),
                        static_cast<int>((bytes - head) / pack_bytes),
                        static_cast<int>((bytes - head) % pack_bytes / word)};
  // The largest teams gain 0.5% on an H100, but take longer to start and to drain. A fill waits
  // for no load, so the starts of small teams would set its pace.
  const int many_packs = gpu.all.largest_teams_waves * gpu.limits.wave();
  const int usual = problem.operands() > 1 ? range_team_size : gpu.all.team_size;
  size_grid(gpu.limits, grid, plan.packs, 1, plan.packs >= many_packs ? max_team_size : usual);
  return plan;
}

Rows plan_rows(const Problem& problem, const GpuModel& gpu, Grid& grid) {
  const int word = problem.dst_word;
  const int pack_words = pack_bytes / word;
  const std::int64_t row = problem.axes[0].extent;
  const bool whole_packs =
      row % pack_words == 0 && problem.alignment(dst_operand, first_axes(1)) >= pack_bytes;

  // Joining rows lets a sector that two of them share be written at once. Only a copy blends two
  // rows in one pack; a row shorter than a pack would need more than two.
  Rows plan;
  const auto [inner, run, run_bytes] = problem.moves_bits() && row >= pack_words
                                           ? dense_run(problem, dst_operand)
                                           : AxisRun{1, row, row * word};
  for (int k = 1; k < problem.rank; ++k) {
    const auto& [extent, stride] = problem.axes[k];
    if (k < inner) plan.rows.push(extent, {stride[src_operand]});
    if (k >= inner) plan.runs.push(extent, {stride[0], stride[1], stride[2]});
  }
  plan.straddles = inner > 1 && !whole_packs;
  plan.run_words = static_cast<int>(run);
  plan.row_words = Divisor(row);

  // Threads 2n and 2n + 1 share a sector, unless that would leave too many of them idle.
  plan.window = run_bytes >= 4 * sector_bytes ? sector_bytes : pack_bytes;
  const int lead = std::max(0, plan.window - problem.alignment(dst_operand, first_axes(inner)));
  const auto windows = ceil_div(lead + run_bytes, plan.window);
  plan.packs_per_run = Divisor(windows * plan.window / pack_bytes);
  plan.packs = static_cast<int>(problem.words() / run * plan.packs_per_run.value());

  for (int operand = src_operand; operand < problem.operands(); ++operand) {
    const int needed = std::min(pack_bytes, pack_words * problem.src_word);
    plan.aligned[operand] = whole_packs && problem.alignment(operand, first_axes(1)) >= needed;
  }
  size_grid(gpu.limits, grid, plan.packs, Rows::packs_per_thread, gpu.all.team_size);
  return plan;
}

float rows_cost(const Problem& problem, const GpuModel& gpu) {
  const std::int64_t row = problem.axes[0].extent * problem.dst_word;
  const bool aligned = problem.alignment(src_operand, only(0)) == sector_bytes;
  const RowsPolicy& policy = gpu.rows;
  const float exposed = problem.operands() > 2 ? policy.visits_in_an_add : 1;
  const float visits =
      aligned && row >= policy.long_row_bytes
          ? 0
          : exposed * ratio(aligned ? policy.aligned_visit_bytes : policy.visit_bytes, row);
  const float idle_lanes = row < 2 * pack_bytes ? ratio(policy.idle_lane_bytes, row) : 0;
  const AxisRun run = problem.moves_bits() ? dense_run(problem, dst_operand)
                                           : AxisRun{1, problem.axes[0].extent, row};
  const int alignment = problem.alignment(dst_operand, first_axes(run.axes));
  // A pack that hangs over an end of its run is stored word by word.
  const bool overhangs = (alignment | run.bytes) % pack_bytes != 0;
  const float edges =
      overhangs ? ratio(policy.edge_stores * pack_bytes / problem.dst_word, run.bytes) : 0;
  return input_sectors(problem) + repeats_from_memory(problem, gpu) + visits + idle_lanes + edges +
         partial_sectors(gpu, alignment, run.bytes);
}

}  // namespace restride::detail

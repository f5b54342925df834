#include "gpu/rows/plan.hpp"

#include <algorithm>
#include <cmath>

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

bool suits_rows(const Problem& problem) {
  return problem.dense_rows() && problem.rank <= Rows::max_axes &&
         problem.operation.form <= Form::packed;
}

Contiguous plan_contiguous(const Problem& problem, const GpuModel& gpu, Grid& grid) {
  const int word = problem.moves_bits() ? 1 : problem.dst_word;
  const std::int64_t bytes = problem.words() * problem.dst_word;
  const std::int64_t head =
      std::min<std::int64_t>(bytes, -problem.misalignment[dst_operand] & (sector_bytes - 1));
  const Contiguous plan{static_cast<int>(head / word),
                        static_cast<int>((bytes - head) / pack_bytes),
                        static_cast<int>((bytes - head) % pack_bytes / word)};
  // The largest teams gain 0.5%, but take longer to start and to drain, which a copy's one load a
  // thread can't hide on an H200. A fill waits for no load, so small teams' starts would set its
  // pace.
  const int many_packs = gpu.all.largest_teams_waves * gpu.limits.wave();
  const int usual = problem.operands() > 1 ? range_team_size : gpu.all.team_size;
  const bool largest = plan.packs >= many_packs && problem.operation.inputs != 1;
  size_grid(gpu.limits, grid, plan.packs, 1, largest ? max_team_size : usual);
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
  size_grid(gpu.limits, grid, plan.packs, Rows::packs_per_thread, gpu.rows.team_size);
  return plan;
}

// Rows are bound by memory, or by the instructions that find each pack and shift its narrow words.
float rows_cost(const Problem& problem, const GpuModel& gpu) {
  Grid grid;
  const Rows plan = plan_rows(problem, gpu, grid);
  const RowsPolicy& policy = gpu.rows;
  const int word = problem.dst_word;
  const std::int64_t row = problem.axes[0].extent * word;
  const bool in_sectors = problem.alignment(src_operand, only(0)) == sector_bytes;
  const bool visits = problem.operands() < 3 && !(in_sectors && row >= policy.long_row_bytes);
  const int alignment = problem.alignment(dst_operand, first_axes(plan.rows.size + 1));
  const float memory = input_sectors(problem) + repeats_from_memory(problem, gpu) +
                       (visits ? policy.visit_bytes / row : 0) +
                       partial_sectors(gpu, alignment, std::int64_t{plan.run_words} * word);

  const bool shifts = word < bank_bytes && problem.operands() > 1 && !plan.aligned[src_operand];
  const float for_pack = 14 + 15 * (plan.runs.size + plan.rows.size) + (shifts ? 148.F / word : 0);
  const float issued = for_pack * plan.packs * 2 * pack_bytes /
                       (static_cast<float>(problem.words()) * word * problem.operands()) /
                       gpu.tuning.instructions;
  return std::cbrt(memory * memory * memory + issued * issued * issued) +
         policy.start_bytes / problem.bytes();
}

}  // namespace restride::detail

#include "batch/on_cpu.hpp"

#include <algorithm>
#include <atomic>

#include "core/pieces.hpp"
#include "core/text.hpp"
#include "cpu/kernels/launch.hpp"

namespace restride::detail {
namespace {

/// Tasks of this size that follow each other find their lines in the second-level cache.
constexpr std::int64_t task_bytes = 128 << 10;

/// Starting on a task takes as long as moving this much.
constexpr std::int64_t start_bytes = 1 << 10;

std::int64_t bytes_of_all(const Entries& entries) {
  double bytes = 0;
  for (const Entry& entry : entries.list) {
    if (entry.kind != Entry::nothing) bytes += entries.kinds[entry.kind].problem.bytes();
  }
  return static_cast<std::int64_t>(std::min(bytes, 0x1p60));
}

}  // namespace

CpuBatch::CpuBatch(const Entries& entries, std::span<const int> groups, int threads)
    : threads_(threads) {
  const std::int64_t batch_bytes = bytes_of_all(entries);
  ShapesOfKinds made(entries, 2);
  std::vector<Placed> placed;
  placed.reserve(entries.list.size());
  for (std::size_t k = 0; k < entries.list.size(); ++k) {
    const Entry& entry = entries.list[k];
    if (entry.kind == Entry::nothing) continue;
    const bool in_turn = groups[k] != no_group;
    const auto [first, end] = made.get(entry, in_turn ? 1 : 0, shapes_, [&](const Kind& kind) {
      for_each_piece(kind.problem, max_piece_words, [&](const Problem& piece) {
        add_shape({piece, kind.scalars}, in_turn, batch_bytes);
      });
    });
    for (int shape = first; shape < end; ++shape)
      placed.push_back(place(entry, groups[k], shapes_, shape));
  }
  schedule_ = make_schedule(shapes_, placed, 0);
  share_out();
}

void CpuBatch::add_shape(const Kind& kind, bool in_turn, std::int64_t batch_bytes) {
  const Problem& problem = kind.problem;
  Blocking blocking = plan_blocking(problem, threads_, {}, ceil_div(batch_bytes, problem.bytes()));
  if (in_turn && blocking.walk == cpu::Walk::tiles) {
    blocking.walk = problem.dense_rows() ? cpu::Walk::runs : cpu::Walk::strided;
  }
  const bool by_words = blocking.walk != cpu::Walk::tiles;
  const std::int64_t steps = steps_of(problem, blocking);
  // A walk prefetches only within its task, so large entries have longer ones.
  const std::int64_t tasks = std::min<std::int64_t>(ceil_div(problem.bytes(), task_bytes),
                                                    (by_words ? 256 : 8) * threads_);
  // Whole lines, so that they can be streamed.
  const std::int64_t grain = round_up(ceil_div(steps, tasks), by_words ? 64 : 1);
  shapes_.push_back(
      {kind, steps, in_turn ? task_bytes / problem.bytes_per_word() : grain, by_words});
  blockings_.push_back(blocking);
}

std::int64_t CpuBatch::cost_of(const Task& task) const {
  std::int64_t cost = start_bytes;
  if (task.widths == Task::in_turn) {
    for (int k = task.first; k < task.end; ++k) cost += cost_of(schedule_.tasks[k]);
    return cost;
  }
  const Shape& shape = shapes_[schedule_.parts[task.part].shape];
  return cost + shape.kind.problem.bytes() / shape.steps * (task.end - task.first);
}

/// Shares start long, so that neighbours stay on one core, and end short, so that the threads end
/// together however wrong the costs are.
void CpuBatch::share_out() {
  constexpr std::int64_t least_share = 16 << 10;
  std::int64_t left = 0;
  for (int k = 0; k < schedule_.leading; ++k) left += cost_of(schedule_.tasks[k]);
  shares_ = {0};
  for (int k = 0; k < schedule_.leading; shares_.push_back(k)) {
    const std::int64_t rest = left - std::max(least_share, left / (4 * threads_));
    for (; k < schedule_.leading && left > rest; ++k) left -= cost_of(schedule_.tasks[k]);
  }
  threads_ = std::min(threads_, static_cast<int>(shares_.size()) - 1);
}

void CpuBatch::run(const Task& task, const Shifts& shifts) const {
  if (task.widths == Task::in_turn) {
    for (int k = task.first; k < task.end; ++k) run(schedule_.tasks[k], shifts);
    return;
  }
  const auto [at, shape, moves] = schedule_.parts[task.part].shifted(shifts);
  const auto& [problem, scalars] = shapes_[shape].kind;
  run_blocked(problem, blockings_[shape], {at[0], at[1], at[2]}, scalars, {task.first, task.end});
}

void CpuBatch::run(const Executor& exec, const Shifts& shifts) const {
  if (threads_ == 0) return;
  std::atomic<std::size_t> next = 0;
  exec.for_blocks("restride::batch", threads_, [&](std::int64_t /*thread*/) {
    for (std::size_t share = next++; share + 1 < shares_.size(); share = next++) {
      for (int k = shares_[share]; k < shares_[share + 1]; ++k) run(schedule_.tasks[k], shifts);
    }
  });
}

std::string CpuBatch::describe() const {
  return text("blocked: ", schedule_.leading, " tasks of ", schedule_.parts.size(), " parts on ",
              threads_, threads_ == 1 ? " thread" : " threads");
}

}  // namespace restride::detail

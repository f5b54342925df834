#include "cpu/kernels/launch.hpp"

#include "cpu/kernels/walk.hpp"

namespace restride::detail {
namespace {

using cpu::Walk;

/// Streaming needs lines to hold whole words. In place it saves nothing: the line is read anyway.
bool can_stream(const Problem& problem, const Pointers& pointers) {
  std::byte* dst = pointers[dst_operand];
  std::int64_t offsets = cpu::line_offset(dst);
  for (int k = 0; k < problem.rank; ++k) offsets |= problem.axes[k].stride[dst_operand];
  return offsets % problem.dst_word == 0 && dst != pointers[src_operand] &&
         dst != pointers[addend_operand];
}

template <class Use>
void with_job(const Problem& problem, const Blocking& blocking, const Pointers& pointers,
              const Scalars& scalars, const Use& use) {
  const int last = problem.operands() - 1;
  const Pointers all{pointers[dst_operand], pointers[std::min(src_operand, last)], pointers[last]};
  const bool streaming = blocking.streaming && can_stream(problem, pointers);
  const cpu::KernelSet& kernels = cpu::kernels_for(blocking.isa);
  const cpu::Steps steps(problem, scalars, kernels, streaming);
  use(cpu::Job{problem, blocking, all, streaming, kernels, steps});
}

void walk(const cpu::Job& job, Range range) {
  if (range.first == range.end) return;
  if (job.blocking.walk == Walk::runs) return walk_runs(job, range);
  if (job.blocking.walk == Walk::strided) return walk_strided(job, range);
  if (job.blocking.walk == Walk::cells) return walk_cells(job, range);
  walk_tiles(job, range);
}

/// Where a thread's share starts.
std::int64_t boundary(const cpu::Job& job, std::int64_t steps, std::int64_t thread) {
  const int threads = job.blocking.threads;
  if (thread == 0 || thread == threads) return thread == 0 ? 0 : steps;
  const std::int64_t step = steps / threads * thread + std::min(thread, steps % threads);
  return job.blocking.walk == Walk::tiles || step == steps ? step : line_start(job, step);
}

}  // namespace

std::int64_t steps_of(const Problem& problem, const Blocking& blocking) {
  if (blocking.walk != Walk::tiles) return problem.words();
  const cpu::Grouping& groups = blocking.grouping;
  return ceil_div(groups.down.extent, blocking.rows) *
         ceil_div(groups.across.extent, blocking.columns) * groups.outer.extent;
}

void run_blocked(const Problem& problem, const Blocking& blocking, const Pointers& pointers,
                 const Scalars& scalars, Range steps) {
  with_job(problem, blocking, pointers, scalars, [&](const cpu::Job& job) { walk(job, steps); });
}

void launch_blocked(const Executor& executor, const Problem& problem, const Blocking& blocking,
                    const Pointers& pointers, const Scalars& scalars) {
  const std::int64_t steps = steps_of(problem, blocking);
  with_job(problem, blocking, pointers, scalars, [&](const cpu::Job& job) {
    // Kokkos makes a std::string of the label, which would allocate if it were over 15 characters.
    executor.for_blocks("restride::cpu", blocking.threads, [&](std::int64_t thread) {
      walk(job, {boundary(job, steps, thread), boundary(job, steps, thread + 1)});
    });
  });
}

}  // namespace restride::detail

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

}  // namespace

void launch_blocked(const Executor& executor, const Problem& problem, const Blocking& blocking,
                    const Pointers& pointers, const Scalars& scalars) {
  const int last = problem.operands() - 1;
  const Pointers all{pointers[dst_operand], pointers[std::min(src_operand, last)], pointers[last]};
  const bool streaming = blocking.streaming && can_stream(problem, pointers);
  const cpu::KernelSet& kernels = cpu::kernels_for(blocking.isa);
  const cpu::Steps steps(problem, scalars, kernels, streaming);
  const cpu::Work work{problem, blocking, all, streaming, kernels, steps};
  const auto walk = blocking.walk == Walk::runs      ? &cpu::walk_runs
                    : blocking.walk == Walk::strided ? &cpu::walk_strided
                                                     : &cpu::walk_tiles;
  // Kokkos makes a std::string of the label, which would allocate if it were over 15 characters.
  executor.for_blocks("restride::cpu", blocking.threads,
                      [&](std::int64_t thread) { walk(work, static_cast<int>(thread)); });
}

}  // namespace restride::detail

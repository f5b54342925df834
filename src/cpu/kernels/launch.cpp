#include "cpu/plan/blocking.hpp"

#include "cpu/kernels/walk.hpp"

namespace restride::detail {
namespace {

using cpu::Reorder;
using cpu::Walk;

static_assert(std::is_trivially_copyable_v<Blocking>);

const char* name_of(Reorder reorder) {
  constexpr std::array names{"direct", "transpose", "split", "zip", "gather"};
  return names[static_cast<std::size_t>(reorder)];
}

/// Streaming needs lines to hold whole words. In place it saves nothing: the line is read anyway.
bool can_stream(const Problem& problem, const Pointers& pointers) {
  std::byte* dst = pointers[dst_operand];
  std::int64_t offsets = cpu::line_offset(dst);
  for (int k = 0; k < problem.rank; ++k) offsets |= problem.axes[k].stride[dst_operand];
  return offsets % problem.dst_word == 0 && dst != pointers[src_operand] &&
         dst != pointers[addend_operand];
}

}  // namespace

std::string to_string(const Blocking& blocking) {
  std::string text = blocking.walk == Walk::runs ? "runs" : "strided";
  if (blocking.walk == Walk::tiles) {
    text = "tiles of " + std::to_string(blocking.rows) + " x " + std::to_string(blocking.columns);
    const int cell = blocking.grouping.cell;
    if (cell > 1) text += " cells of " + std::to_string(cell) + " words";
    text += std::string(" by ") + name_of(blocking.reorder[blocking.grouping.lead]);
    if (blocking.through) text += " without a buffer";
  }
  if (blocking.walk != Walk::strided) {
    text += blocking.isa == cpu::Isa::avx2 ? ", AVX2" : ", 16-byte vectors";
  }
  if (blocking.prefetch) text += ", prefetch";
  if (blocking.streaming) text += ", streaming stores";
  return text + ", " + std::to_string(blocking.threads) +
         (blocking.threads == 1 ? " thread" : " threads");
}

void launch_blocked(const Executor& executor, const Problem& problem, const Blocking& blocking,
                    const Pointers& pointers) {
  const Pointers all{pointers[dst_operand], pointers[src_operand],
                     pointers[problem.operands() - 1]};
  const cpu::Work work{problem, blocking, all, blocking.streaming && can_stream(problem, all),
                       cpu::kernels_for(blocking.isa)};
  const auto walk = blocking.walk == Walk::runs      ? &cpu::walk_runs
                    : blocking.walk == Walk::strided ? &cpu::walk_strided
                                                     : &cpu::walk_tiles;
  // Kokkos makes a std::string of the label, which would allocate if it were over 15 characters.
  executor.for_blocks("restride::cpu", blocking.threads,
                      [&](std::int64_t thread) { walk(work, static_cast<int>(thread)); });
}

}  // namespace restride::detail

#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

using Sweep = Bricks::Sweep;

template <class Op>
struct BricksKernel {
  static constexpr bool uses_scratch = true;
  static constexpr int resident_threads = 1024;
  using W = typename Op::Dst;
  static constexpr int count = words_in_sweep_item(sizeof(W));

  std::byte* operands[max_operands];
  Op op;
  Bricks plan;

  /// Calls `move` with the addresses of each of a thread's items.
  template <class Move>
  RESTRIDE_FUNCTION void for_items(const Sweep& sweep, int thread, int threads, std::byte* brick,
                                   std::byte* image, const Move& move) const {
    RESTRIDE_NO_UNROLL
    for (int item = thread; item < sweep.items; item += threads) {
      const auto place = sweep.places.decode(item);
      move(brick + place.of[0], image + place.of[1]);
    }
  }

  static RESTRIDE_FUNCTION void stage(const Sweep& sweep, const std::byte* from, std::byte* to) {
    W words[count];
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) words[k] = load<W>(from + sweep.in_operand[k]);
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) store(to + sweep.in_scratch[k], words[k]);
  }

  RESTRIDE_FUNCTION void add(const Sweep& sweep, std::byte* to, const std::byte* from) const {
    W sums[count] = {};
    with_function(op, [&](const auto& function) {
      RESTRIDE_UNROLL
      for (int k = 0; k < count; ++k) {
        const int at = sweep.in_scratch[k];
        sums[k] = function(load<W>(from + at), load<W>(from + plan.shape.image_bytes + at));
      }
    });
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) store(to + sweep.in_operand[k], sums[k]);
  }

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    std::int64_t origin[max_operands] = {};
    RESTRIDE_NO_UNROLL
    for (int c = 0; c < plan.cut_count; ++c) {
      const Bricks::Cut& cut = plan.cuts[c];
      const auto steps =
          static_cast<std::uint32_t>(least(cut.bricks.take(group) * cut.count, cut.last_start));
      RESTRIDE_UNROLL
      for (int k = 0; k < max_operands; ++k) origin[k] += steps * cut.stride[k];
    }
    team.each([&](int thread) {
      RESTRIDE_UNROLL
      for (int k = src_operand; k < max_operands; ++k) {
        const Sweep& sweep = plan.sweeps[k];
        for_items(sweep, thread, team.size, operands[k] + origin[k],
                  team.scratch + (k - src_operand) * plan.shape.image_bytes,
                  [&](std::byte* memory, std::byte* scratch) { stage(sweep, memory, scratch); });
      }
    });
    team.barrier();
    team.each([&](int thread) {
      const Sweep& sweep = plan.sweeps[dst_operand];
      for_items(sweep, thread, team.size, operands[dst_operand] + origin[dst_operand], team.scratch,
                [&](std::byte* memory, std::byte* scratch) { add(sweep, memory, scratch); });
    });
  }
};

}  // namespace

void launch(const Work& work, const Bricks& plan) {
  visit_operation<Form::packed>(work.problem, work.scalars, [&]<class Op>(const Op& op) {
    if constexpr (has_addend<Op>) {
      const Pointers& at = work.pointers;
      launch_teams(work.exec, "restride::tiled", work.grid,
                   BricksKernel<Op>{{at[0], at[1], at[2]}, op, plan});
    }
  });
}

}  // namespace restride::detail

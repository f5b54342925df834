#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/team.hpp"
#include "gpu/kernels/tile.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

template <class Op>
struct TiledKernel {
  static constexpr bool uses_scratch = true;
  static constexpr int resident_threads = 1024;

  Tiling plan;
  TiledOperands operands;
  Op op;

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    const TilePass<Op> tile(op, plan, operands, team.size, team.scratch, group);
    if (!tile.exists()) return;
    team.each([&](int thread) { tile.list_src_rows(thread); });
    team.barrier();
    team.each([&](int thread) {
      tile.start_loads(thread);
      tile.list_positions(thread);
      tile.list_dst_rows(thread);
      finish_pack_copies();
    });
    team.barrier();
    team.each([&](int thread) {
      tile.store_packs(thread);
      tile.store_edges(thread);
    });
  }
};

}  // namespace

void launch(const Work& work, const Tiling& plan) {
  const Problem& problem = work.problem;
  const int other = src_operand + addend_operand - plan.source;
  const int apart = problem.misalignment[other] - problem.misalignment[dst_operand];
  const TiledOperands operands{work.pointers[dst_operand],
                               source_of(problem, work.pointers, plan.source),
                               source_of(problem, work.pointers, other), apart % pack_bytes == 0};
  visit_operation<Form::packed>(problem, work.scalars, [&]<class Op>(const Op& op) {
    if constexpr (has_source<Op>) {
      launch_teams(work.exec, "restride::tiled", work.grid, TiledKernel<Op>{plan, operands, op});
    }
  });
}

}  // namespace restride::detail

#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"
#include "gpu/tiles/pass.hpp"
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
    move_tile(team, TilePass<Op>(op, plan, operands, team.size, team.scratch, group));
  }
};

}  // namespace

void launch(const Work& work, const Tiling& plan) {
  const TiledOperands operands = tiled_operands(work.problem, work.pointers, plan.source);
  visit_operation<Form::packed>(work.problem, work.scalars, [&]<class Op>(const Op& op) {
    if constexpr (has_source<Op>) {
      launch_teams(work.exec, "restride::tiled", work.grid, TiledKernel<Op>{plan, operands, op});
    }
  });
}

}  // namespace restride::detail

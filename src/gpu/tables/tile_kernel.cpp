// The tiled kernel for a batch. A team brings its task's plan into scratch, and moves one tile.
#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"
#include "gpu/tiles/pass.hpp"

namespace restride::detail {
namespace {

template <class Op>
struct TiledBatchKernel {
  static constexpr bool uses_scratch = true;
  static constexpr int resident_threads = 1024;
  static constexpr int record_bytes = sizeof(TileRecord<Op>);
  static constexpr int record_room = round_up(record_bytes, bank_line_bytes);

  Table table;

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    if (table.tasks == nullptr) return;
    const Task task = table.tasks[group];
    const Part part = table.part(task.part);
    team.each([&](int thread) {
      RESTRIDE_NO_UNROLL
      for (int at = thread * pack_bytes; at < record_bytes; at += team.size * pack_bytes) {
        start_pack_copy(team.scratch + at, table.record_of(part) + at);
      }
      finish_pack_copies();
    });
    team.barrier();
    const auto& record = *reinterpret_cast<const TileRecord<Op>*>(team.scratch);
    const bool swapped = has_addend<Op> && record.plan.source == addend_operand;
    TiledOperands operands = record.operands;
    operands.dst = part.at[dst_operand];
    operands.src.data = swapped ? part.at[addend_operand] : part.at[src_operand];
    operands.addend.data = swapped ? part.at[src_operand] : part.at[addend_operand];
    move_tile(team, TilePass<Op>(record.op, record.plan, operands, team.size,
                                 team.scratch + record_room, task.first));
  }
};

}  // namespace

void launch_tiles(const Work& work, const Table& table) {
  visit_operation<Form::packed>(work.problem, work.scalars, [&]<class Op>(const Op& /*op*/) {
    if constexpr (has_source<Op>) {
      launch_teams(work.exec, "restride::batch", work.grid, TiledBatchKernel<Op>{table});
    }
  });
}

}  // namespace restride::detail

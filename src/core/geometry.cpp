#include "core/geometry.hpp"

#include <algorithm>

namespace restride::detail {

AxisList order_of(const Problem& problem, int operand, std::int64_t longest_first) {
  return axes_by(problem, [&](int k) {
    const Axis& axis = problem.axes[k];
    const bool last = axis.stride[operand] == 0 && axis.extent > longest_first;
    return last ? std::numeric_limits<std::int64_t>::max() : axis.pace(operand);
  });
}

AxisRun even_run(const Problem& problem, int operand, const AxisList& list, std::int64_t step) {
  AxisRun run{.bytes = step};
  for (const int k : list) {
    const Axis& axis = problem.axes[k];
    if (axis.stride[operand] != run.bytes) break;
    run = {run.axes + 1, run.steps * axis.extent, run.bytes * axis.extent};
  }
  return run;
}

Cover cover(const Problem& problem, int operand, const AxisList& order, const Box& box, int unit) {
  auto span = static_cast<float>(problem.word(operand));
  float runs = 1;
  std::int64_t starts = unit | problem.misalignment[operand];
  for (const int k : order) {
    const std::int64_t pace = problem.axes[k].pace(operand);
    if (static_cast<float>(pace) < span + unit) {
      span += (box[k] - 1) * pace;
      if (box[k] < problem.axes[k].extent) starts |= static_cast<std::int64_t>(box[k]) * pace;
    } else {
      runs *= box[k];
      starts |= pace;
    }
  }
  return {runs, runs * std::max(1.F, (span - lowest_bit(starts)) / unit + 1)};
}

float touched_bytes(const Problem& problem, int operand, int unit) {
  Box whole{};
  for (int k = 0; k < problem.rank; ++k) whole[k] = static_cast<float>(problem.axes[k].extent);
  return cover(problem, operand, order_of(problem, operand), whole, unit).units * unit;
}

}  // namespace restride::detail

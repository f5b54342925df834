#include "gpu/common/footprint.hpp"

#include <algorithm>

namespace restride::detail {

float touched_bytes(const Problem& problem, int operand, int unit) {
  Box whole{};
  for (int k = 0; k < problem.rank; ++k) whole[k] = static_cast<float>(problem.axes[k].extent);
  return Footprint(problem, operand).cover(whole, unit).units * unit;
}

Footprint::Footprint(const Problem& problem, int operand) : problem_(problem), operand_(operand) {
  const auto pace = [&](int axis) { return problem.axes[axis].pace(operand); };
  for (int k = 0; k < problem.rank; ++k) {
    int at = k;
    for (; at > 0 && pace(order_[at - 1]) > pace(k); --at) order_[at] = order_[at - 1];
    order_[at] = k;
  }
}

Footprint::Cover Footprint::cover(const Box& box, int unit) const {
  auto span = static_cast<float>(problem_.word(operand_));
  float runs = 1;
  std::int64_t starts = unit | problem_.misalignment[operand_];
  for (int k = 0; k < problem_.rank; ++k) {
    const Axis& axis = problem_.axes[order_[k]];
    const std::int64_t pace = axis.pace(operand_);
    const float steps = box[order_[k]];
    if (static_cast<float>(pace) < span + unit) {
      span += (steps - 1) * pace;
      if (steps < axis.extent) starts |= static_cast<std::int64_t>(steps) * pace;
    } else {
      runs *= steps;
      starts |= pace;
    }
  }
  return {runs, runs * std::max(1.F, (span - (starts & -starts)) / unit + 1)};
}

}  // namespace restride::detail

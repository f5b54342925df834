#include "gpu/tiles/frame.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "gpu/common/cost.hpp"
#include "gpu/common/grid.hpp"

namespace restride::detail {
namespace {

std::int64_t words_in(const Problem& problem, AxisSet axes) {
  std::int64_t words = 1;
  for (int k = 0; k < problem.rank; ++k) {
    if ((axes & only(k)) != 0) words *= problem.axes[k].extent;
  }
  return words;
}

void extend(TileSide& side, const Problem& problem, int axis) {
  side.range |= only(axis);
  side.extent *= static_cast<int>(problem.axes[axis].extent);
  ++side.range_axes;
}

int lane_stride(const Problem& problem, const Chains& chains, const TileFrame& frame) {
  const int width = pack_bytes / problem.dst_word;
  const AxisSet along = frame.src.core | (frame.fused ? frame.dst.range : 0);
  int faster = 1;
  int axis = 0;
  for (; axis + 1 < problem.rank && faster * problem.axes[axis].extent <= width; ++axis) {
    faster *= static_cast<int>(problem.axes[axis].extent);
  }
  if ((along & only(axis)) == 0) return 0;
  const auto stride = static_cast<int>(problem.axes[axis].pace(chains.source));
  if (width % faster == 0) return stride * (width / faster);
  return stride % (2 * pack_bytes) == 0 ? stride : 1;
}

/// `TileSide::neighbour`, for the side of this operand, whose `order` has `taken` axes in the
/// frame.
float neighbour(const Problem& problem, const Chains& chains, const TileFrame& frame, int operand,
                const AxisList& order, int taken) {
  if (taken == problem.rank) return 0;
  constexpr float never = 1e12F;
  const Axis& next = problem.axes[order[taken]];
  const Axis& last = problem.axes[order[std::max(taken - 1, 0)]];
  if (taken == 0 || next.pace(operand) > last.pace(operand) * last.extent + cache_line_bytes)
    return never;

  const bool written = operand == dst_operand;
  const TileSide& other = written ? frame.src : frame.dst;
  if ((other.core & only(order[taken])) != 0) return 0;
  if ((other.range & only(order[taken])) != 0)
    return ratio(next.pace(written ? chains.source : dst_operand), other.step);
  auto steps = static_cast<float>(other.extent);
  bool reached = false;
  for_each_outer_axis(problem, chains, frame, [&](const Axis& axis) {
    reached = reached || &axis == &next;
    if (!reached) steps *= static_cast<float>(axis.extent);
  });
  return steps;
}

/// A tile has whole cache lines fetched, where a plain load brings half of one.
float rest_of_lines(const Problem& problem, int source) {
  return (touched_bytes(problem, source, cache_line_bytes) -
          touched_bytes(problem, source, cache_line_bytes / 2)) /
         problem.bytes();
}

}  // namespace

std::optional<Chains> find_chains(const Problem& problem) {
  if (problem.operation.form > Form::packed || problem.operation.inputs == 0) return {};
  Chains chains;
  if (problem.operation.inputs == 2) {
    chains.addend = Addend::like_dst;
    if (problem.same_strides(dst_operand, src_operand)) {
      chains.source = addend_operand;
    } else if (!problem.same_strides(dst_operand, addend_operand)) {
      const int apart = problem.misalignment[src_operand] - problem.misalignment[addend_operand];
      if (!problem.same_strides(src_operand, addend_operand) || apart % pack_bytes != 0) return {};
      chains.addend = Addend::like_src;
    }
  }

  // A short broadcast axis costs a core nothing, and a long one can only be a range.
  constexpr int short_axis = 8;
  const AxisList& order = chains.src_order = order_of(problem, chains.source, short_axis);

  // Gaps within a sector are read whatever we do, so a source run may have them.
  const int word = problem.src_word;
  const AxisRun run = near_run(problem, chains.source, order, sector_bytes - word,
                               [&](int axis) { return problem.axes[axis].extent; });
  chains.src_length = std::min(run.axes, max_chain_axes);
  chains.dst_length = std::min(dense_run(problem, dst_operand).axes, max_chain_axes);
  chains.src_unit = word;
  for (int k = problem.rank - 1; k >= 0; --k) {
    const std::int64_t pace = problem.axes[order[k]].pace(chains.source);
    if (pace > 0)
      chains.src_unit = static_cast<int>(std::clamp<std::int64_t>(pace, word, 2 * sector_bytes));
  }
  if (chains.dst_length == 0 || chains.src_length == 0 || chains.src_unit > sector_bytes) return {};
  chains.input_sectors = input_sectors(problem) + rest_of_lines(problem, chains.source);
  return chains;
}

std::optional<TileFrame> make_frame(const Problem& problem, const GpuModel& gpu,
                                    const Chains& chains, int src_core_axes, int dst_core_axes) {
  TileFrame frame;
  TileSide& src = frame.src;
  TileSide& dst = frame.dst;
  src.core_axes = src_core_axes;
  dst.core_axes = dst_core_axes;
  for (int k = 0; k < src_core_axes; ++k) src.core |= only(chains.src_order[k]);
  dst.core = first_axes(dst_core_axes);
  const AxisSet core = src.core | dst.core;

  constexpr int no_axis = -1;
  const auto src_axis = [&](int k) -> const Axis& { return problem.axes[chains.src_order[k]]; };
  const auto next_src = [&] {
    const int k = src.core_axes + src.range_axes;
    if (k >= chains.src_length) return no_axis;
    // A range is counted through as one index, so its axes continue each other exactly.
    const bool even =
        src.range_axes == 0 || src_axis(k).stride[chains.source] ==
                                   src_axis(k - 1).stride[chains.source] * src_axis(k - 1).extent;
    return even ? chains.src_order[k] : no_axis;
  };
  const auto next_dst = [&] {
    const int k = dst.core_axes + dst.range_axes;
    return k < chains.dst_length ? k : no_axis;
  };
  const auto among = [](int axis, AxisSet axes) {
    return axis != no_axis && (axes & only(axis)) != 0;
  };
  if (among(next_src(), core) || among(next_dst(), core)) return {};

  frame.src_unit = chains.src_unit;
  frame.loads_addend = chains.addend == Addend::like_dst;
  frame.input_sectors = chains.input_sectors;
  const std::int64_t core_words = words_in(problem, core);
  std::int64_t span = problem.src_word;
  for (int k = 0; k < src_core_axes; ++k)
    span += (src_axis(k).extent - 1) * src_axis(k).pace(chains.source);
  if (std::max(core_words * frame.src_unit, span * (core_words / words_in(problem, src.core))) >
      max_scratch_bytes)
    return {};
  frame.src_span = static_cast<int>(span);
  src.core_words = static_cast<int>(words_in(problem, src.core));
  dst.core_words = static_cast<int>(words_in(problem, dst.core));
  src.rows = static_cast<int>(core_words) / src.core_words;
  dst.rows = static_cast<int>(core_words) / dst.core_words;
  if (next_src() != no_axis)
    frame.src_stride = static_cast<int>(src_axis(src_core_axes).stride[chains.source]);
  src.step = std::max({std::abs(frame.src_stride), src.core_words * frame.src_unit,
                       next_src() == no_axis ? frame.src_span : 0});
  dst.step = dst.core_words * problem.dst_word;

  frame.src_back = static_cast<int>(-problem.lowest(chains.source, src.core));
  frame.fused = next_src() != no_axis && next_src() == next_dst();
  if (frame.fused) {
    extend(dst, problem, next_dst());
  } else {
    // Each further axis goes to the side with the shorter run. Where a destination run ends inside
    // a sector the memory system must read that sector first, so that side counts for more.
    const auto open = [&](int axis) {
      return axis != no_axis && !among(axis, core | src.range | dst.range);
    };
    if (open(next_src())) extend(src, problem, next_src());
    if (open(next_dst())) extend(dst, problem, next_dst());
    while (open(next_src()) || open(next_dst())) {
      const bool src_shorter = std::int64_t{src.extent} * src.step * gpu.tiles.dst_priority <
                               std::int64_t{dst.extent} * dst.step;
      if (open(next_src()) && (src_shorter || !open(next_dst()))) {
        extend(src, problem, next_src());
      } else {
        extend(dst, problem, next_dst());
      }
    }
  }
  if (problem.rank - std::popcount(core | src.range | dst.range) > max_outer_axes) return {};
  frame.lane_stride = lane_stride(problem, chains, frame);
  int row_axis = 0;
  while (row_axis + 1 < problem.rank && among(chains.src_order[row_axis], dst.core)) ++row_axis;
  frame.even_rows = static_cast<int>(problem.axes[chains.src_order[row_axis]].extent);
  src.alignment =
      problem.alignment(chains.source, src.core | (frame.fused ? dst : src).range, burst_bytes);
  if (frame.src_stride < 0) {
    // Its runs are laid out from the top of the range.
    const std::int64_t steps = (frame.fused ? dst : src).extent - 1;
    src.alignment = static_cast<int>(lowest_bit(src.alignment | (span - steps * frame.src_stride)));
  }
  dst.alignment = problem.alignment(dst_operand, dst.core | dst.range, burst_bytes);
  for (TileSide* side : {&src, &dst}) {
    side->in_bursts = std::exchange(side->alignment, std::min(side->alignment, sector_bytes));
  }
  src.neighbour = neighbour(problem, chains, frame, chains.source, chains.src_order,
                            src.core_axes + src.range_axes + (frame.fused ? 1 : 0));
  dst.neighbour = neighbour(problem, chains, frame, dst_operand, axes_from(problem),
                            dst.core_axes + dst.range_axes);
  return frame;
}

}  // namespace restride::detail

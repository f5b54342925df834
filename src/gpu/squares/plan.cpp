#include "gpu/squares/plan.hpp"

namespace restride::detail {
namespace {

SquareRange make_range(const Problem& problem, const TileSide& side, int other, int count,
                       const AxisList& order) {
  const int width = pack_bytes / problem.dst_word;
  SquareRange range;
  range.extent = side.extent / width;
  range.count = Divisor(count);
  range.tiles = Divisor(ceil_div(range.extent, count));
  range.word_stride = problem.axes[order[0]].stride[other];
  for (int k = 0; k < side.range_axes; ++k) {
    const Axis& axis = problem.axes[order[k]];
    const int words = k == 0 ? width : 1;
    range.packs.push(axis.extent / words, {axis.stride[other] * words});
  }
  return range;
}

struct Sides {
  int i_packs;
  int j_packs;

  [[nodiscard]] int threads() const { return i_packs * j_packs; }
  [[nodiscard]] int scratch_bytes(int word) const {
    return i_packs * ((j_packs * pack_bytes / word) | 1) * pack_bytes;
  }
};

/// Cuts fall between cache lines, and a range that is a little longer than a run is not cut at all,
/// if that fits.
Sides choose_sides(const GpuModel& gpu, const TileFrame& frame, int word) {
  constexpr int line_packs = cache_line_bytes / pack_bytes;
  const SquaresPolicy& policy = gpu.squares;
  const auto packs = [&](const TileSide& side, int lines, bool stretch) {
    const int wanted = lines * line_packs;
    return even_count(side.extent / (pack_bytes / word), wanted, line_packs,
                      stretch ? line_packs : wanted / 8);
  };
  const auto sides = [&](bool stretch) {
    return Sides{packs(frame.src, policy.run_lines, stretch),
                 packs(frame.dst, word == 8 ? policy.wide_run_lines : policy.run_lines, stretch)};
  };
  const auto fits = [&](const Sides& tile) {
    return tile.scratch_bytes(word) <= scratch_limit(gpu.limits) &&
           tile.threads() <= gpu.limits.team_size;
  };
  Sides tile = sides(fits(sides(true)));
  while (!fits(tile)) {
    int& longer = tile.i_packs >= tile.j_packs ? tile.i_packs : tile.j_packs;
    longer = longer > line_packs ? round_up(longer, line_packs) - line_packs : longer / 2;
  }
  return tile;
}

}  // namespace

std::optional<TileFrame> square_frame(const Problem& problem, const GpuModel& gpu,
                                      const Chains& chains) {
  // A square of bytes takes more registers than a thread has. One of 16-byte words is a single
  // word, which keeps too few loads in flight.
  if (!problem.moves_bits()) return {};
  if (problem.dst_word == 1 || problem.dst_word == pack_bytes) return {};
  if (problem.rank * problem.dst_word > gpu.squares.axes_per_pack * pack_bytes) return {};
  const int src_axis = chains.src_order[0];
  const auto dense = [&](int operand, int axis) {
    return problem.axes[axis].pace(operand) == problem.dst_word &&
           problem.axes[axis].extent * problem.dst_word % pack_bytes == 0 &&
           problem.alignment(operand, only(axis)) >= pack_bytes;
  };
  if (src_axis == 0 || !dense(dst_operand, 0) || !dense(src_operand, src_axis)) return {};

  const auto frame = make_frame(problem, gpu, chains, 0, 0);
  const auto fills_lines = [](const TileSide& side) {
    return side.alignment == sector_bytes &&
           std::int64_t{side.extent} * side.step >= cache_line_bytes;
  };
  return frame && fills_lines(frame->src) && fills_lines(frame->dst) ? frame : std::nullopt;
}

Squares plan_squares(const Problem& problem, const GpuModel& gpu, const Chains& chains,
                     const TileFrame& frame, Grid& grid) {
  const Sides sides = choose_sides(gpu, frame, problem.dst_word);
  Squares plan;
  plan.width = pack_bytes / problem.dst_word;
  plan.i = make_range(problem, frame.src, dst_operand, sides.i_packs, chains.src_order);
  plan.j = make_range(problem, frame.dst, src_operand, sides.j_packs, axes_from(problem));
  if (frame.src_stride < 0) {
    // A pack then holds its words last first.
    plan.src_step = -pack_bytes;
    plan.origin[src_operand] = problem.dst_word - pack_bytes;
    plan.origin[dst_operand] = (plan.width - 1) * plan.i.word_stride;
    plan.i.word_stride = -plan.i.word_stride;
  }
  grid.groups = plan.i.tiles.value() * plan.j.tiles.value();
  for_each_outer_axis(problem, chains, frame, [&](const Axis& axis) {
    plan.outer.push(axis.extent, {axis.stride[dst_operand], axis.stride[src_operand]});
    grid.groups *= static_cast<int>(axis.extent);
  });
  grid.team_size = sides.threads();
  grid.scratch_bytes = sides.scratch_bytes(problem.dst_word);
  return plan;
}

}  // namespace restride::detail

#include "gpu/planner/plan.hpp"

#include <sstream>

namespace restride::detail {
namespace {

void print_shape(std::ostream& out, const TileShape& shape) {
  const TileFrame& frame = shape.frame;
  out << "tile of " << shape.words() << " words in runs of (" << frame.src.core_words << " x "
      << (frame.fused ? shape.j_count : shape.i_count) << ") to (" << frame.dst.core_words << " x "
      << shape.j_count << ')';
  if (frame.fused) out << ", fused in rows of " << shape.row_words;
  if (frame.src_stride < 0 || frame.src_back > 0) out << ", reversed";
  if (shape.overhang > 0) out << ", overhang " << shape.overhang;
  out << ", " << shape.scratch_bytes << " bytes of scratch, ";
}

}  // namespace

Kernel kernel_of(const GpuPlan& plan) {
  using enum Kernel;
  return std::array{contiguous, rows, tiled, tiled, tiled, indexed}[plan.family.index()];
}

Tile tile_of(const GpuPlan& plan) {
  if (const auto* squares = std::get_if<Squares>(&plan.family)) {
    return {squares->i.count.value() * squares->width, squares->j.count.value() * squares->width};
  }
  if (const auto* bricks = std::get_if<Bricks>(&plan.family))
    return {bricks->shape.src_run, bricks->shape.dst_run};
  const auto* tiling = std::get_if<Tiling>(&plan.family);
  if (tiling == nullptr) return {};
  const TileShape& shape = tiling->shape;
  return {shape.frame.src.core_words * (shape.frame.fused ? shape.j_count : shape.i_count),
          shape.frame.dst.core_words * shape.j_count};
}

std::string to_string(const GpuPlan& plan) {
  std::ostringstream out;
  if (const auto* tiling = std::get_if<Tiling>(&plan.family)) print_shape(out, tiling->shape);
  if (std::holds_alternative<Squares>(plan.family)) {
    out << "tile of " << tile_of(plan).src << " x " << tile_of(plan).dst << " words in squares, ";
  }
  if (const auto* bricks = std::get_if<Bricks>(&plan.family)) {
    out << "brick of";
    for (int axis = 0; axis < BrickShape::max_rank; ++axis) {
      if (bricks->shape.counts[axis] > 1) out << ' ' << bricks->shape.counts[axis] << '@' << axis;
    }
    out << ", " << plan.grid.scratch_bytes << " bytes of scratch, ";
  }
  const auto* indexed = std::get_if<Indexed>(&plan.family);
  if (indexed != nullptr && indexed->order) out << to_string(*indexed->order) << ", ";
  out << plan.grid.teams << " teams of " << plan.grid.team_size;
  return out.str();
}

}  // namespace restride::detail

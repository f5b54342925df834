#include "gpu/tiles/plan.hpp"

#include <algorithm>
#include <bit>

#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"

namespace restride::detail {
namespace {

class TilingBuilder {
 public:
  TilingBuilder(const Problem& problem, const Chains& chains, Tiling& tiling)
      : problem_(problem),
        chains_(chains),
        tiling_(tiling),
        shape_(tiling.shape),
        src_(tiling.shape.frame.src),
        dst_(tiling.shape.frame.dst) {}

  /// Tiles that run at the same time should be neighbours on both sides: they then share sectors
  /// in the cache and pages in memory. Returns how many there are.
  int number_tiles() {
    const int i_tiles = ceil_div(src_.extent, shape_.i_count);
    const int j_tiles = ceil_div(dst_.extent, shape_.j_count);
    const int i_blocks = ceil_div(i_tiles, shape_.i_block);
    const int i_block = ceil_div(i_tiles, i_blocks);
    push_i(i_block, shape_.i_count);
    push_j(j_tiles, shape_.j_count);
    push_i(i_blocks, i_block * shape_.i_count);
    for_each_outer_axis(problem_, chains_, shape_.frame, [&](const Axis& axis) {
      push_tiles(axis.extent, {axis.stride[dst_operand], axis.stride[chains_.source], 0, 0});
    });
    return tiles_;
  }

  /// Source rows and positions both go by the destination's order, so that an overhang of a few
  /// positions needs only the next few rows.
  void number_src_rows_and_positions() {
    const bool fused = shape_.frame.fused;
    std::int64_t rows = 1;
    for (int axis = 0; axis < dst_.core_axes; ++axis) {
      if ((src_.core & only(axis)) != 0) {
        tiling_.positions.push(extent(axis), {0, src_stride(axis)});
      } else {
        tiling_.positions.push(extent(axis), {rows, 0});
        tiling_.src_rows.push(extent(axis), {src_stride(axis)});
        rows *= extent(axis);
      }
    }
    tiling_.positions.push(dst_.extent, {fused ? 0 : rows, fused ? src_step_ : 0});
    for (int k = 0; !fused && k < dst_.range_axes; ++k) {
      tiling_.src_rows.push(extent(dst_.core_axes + k), {src_stride(dst_.core_axes + k)});
    }
  }

  void number_dst_rows() {
    for (int k = 0; k < src_.core_axes + src_.range_axes; ++k) {
      const int axis = chains_.src_order[k];
      if ((dst_.core & only(axis)) != 0) continue;
      tiling_.dst_rows.push(extent(axis), {dst_stride(axis), src_stride(axis), 0});
    }
    const std::int64_t steps = shape_.row_steps;
    tiling_.dst_rows.push(ceil_div(shape_.j_count, shape_.row_steps),
                          {steps * dst_.step, steps * src_step_, steps});
  }

 private:
  [[nodiscard]] std::int64_t extent(int axis) const { return problem_.axes[axis].extent; }
  [[nodiscard]] std::int64_t dst_stride(int axis) const {
    return problem_.axes[axis].stride[dst_operand];
  }
  [[nodiscard]] std::int64_t src_stride(int axis) const {
    return problem_.axes[axis].stride[chains_.source];
  }

  void push_tiles(std::int64_t count, std::initializer_list<std::int64_t> weights) {
    tiling_.tiles.push(count, weights);
    tiles_ *= static_cast<int>(count);
  }
  void push_i(int count, std::int64_t steps) {
    push_tiles(count, {0, steps * src_step_, steps, 0});
  }
  void push_j(int count, std::int64_t steps) {
    push_tiles(count, {steps * dst_.step, shape_.frame.fused ? steps * src_step_ : 0, 0, steps});
  }

  const Problem& problem_;
  const Chains& chains_;
  Tiling& tiling_;
  const TileShape& shape_;
  const TileSide& src_;
  const TileSide& dst_;
  int src_step_ = shape_.frame.src_stride;
  int tiles_ = 1;
};

Lanes make_lanes(int wanted, int team_size) {
  const int lanes = std::min(wanted, team_size);
  return {Divisor(lanes), team_size / lanes};
}

}  // namespace

TileShape make_shape(const Problem& problem, const Chains& chains, const TileFrame& frame,
                     int i_count, int j_count, int row_steps) {
  const TileSide& src = frame.src;
  const TileSide& dst = frame.dst;
  TileShape shape{frame, i_count, j_count};

  shape.row_steps = frame.fused ? std::min(j_count, row_steps) : j_count;
  if (j_count < dst.extent) shape.j_count -= j_count % shape.row_steps;
  const int row_bytes = shape.row_steps * dst.step;
  shape.row_words = shape.row_steps * dst.core_words;
  shape.row_packs = round_up(row_bytes, sector_bytes) / pack_bytes;
  shape.dst_rows = dst.rows * i_count * ceil_div(shape.j_count, shape.row_steps);

  const int row_alignment =
      shape.row_steps < dst.extent ? lowest_bit(dst.alignment | row_bytes) : sector_bytes;
  // An overhang costs a whole further step of j. Long rows of few steps do better to share sectors.
  constexpr int long_row_bytes = 1024;
  constexpr int few_steps = 4;
  shape.shifted = frame.fused || row_bytes < long_row_bytes || shape.row_steps > few_steps ||
                  src.rows * problem.dst_word > 4 * sector_bytes;
  shape.overhang = shape.shifted ? (sector_bytes - row_alignment) / problem.dst_word : 0;
  shape.ragged = dst.alignment < sector_bytes || (!shape.shifted && row_alignment < sector_bytes) ||
                 (dst.extent % pack_bytes) * dst.step % pack_bytes != 0;

  const int spacing =
      !frame.fused ? dst.alignment : lowest_bit((dst.rows > 1 ? dst.alignment : 0) | row_alignment);
  shape.shift_period = sector_bytes / spacing;

  const int rows_in_pack = pack_bytes / problem.src_word;
  shape.interleave(frame.lane_stride == 0 && frame.src_unit < bank_bytes &&
                       dst.alignment < sector_bytes && dst.rows * i_count >= rows_in_pack,
                   problem.src_word);

  // Threads an even number of packs apart meet in the same banks. Swizzling takes two instructions
  // a word, which for bytes is worse than conflicts in pairs.
  const int packs_apart = lowest_bit(frame.lane_stride) / pack_bytes;
  if (packs_apart >= (problem.dst_word == 1 ? 4 : 2)) {
    shape.swizzle = std::max(3, std::countr_zero(static_cast<unsigned>(packs_apart)));
  }

  const int steps = frame.fused ? shape.j_count : i_count;
  const int extent = frame.fused ? dst.extent : src.extent;
  if (frame.fused) {
    shape.src_rows = src.rows;
    shape.src_steps = std::min(extent, steps + ceil_div(shape.overhang, dst.core_words));
  } else {
    const int whole = std::min(dst.extent, shape.positions() / dst.core_words);
    const int part = whole < dst.extent ? shape.positions() % dst.core_words : 0;
    shape.src_rows = whole * src.rows + std::min(src.rows, part);
    shape.src_steps = steps;
  }
  const int alignment =
      lowest_bit(src.alignment | pack_bytes | (steps < extent ? steps * frame.src_stride : 0));
  shape.src_packs = ceil_div(pack_bytes - alignment + frame.run_bytes(shape.src_steps), pack_bytes);

  // With its spare pack, a row of 16-byte words must take an odd number too.
  const int pack_words = pack_bytes / problem.dst_word;
  shape.pitch =
      (pack_words == 1 ? shape.src_packs + shape.src_packs % 2 : shape.src_packs) * pack_bytes;
  shape.image_bytes = round_up(shape.in_image(shape.src_rows, pack_words), bank_line_bytes);
  shape.scratch_bytes =
      shape.image_bytes * (chains.addend == Addend::like_src ? 2 : 1) +
      (shape.src_rows + round_up(shape.dst_rows, rows_in_pack)) * row_entry_bytes +
      round_up(PositionTable{pack_words}.place(shape.positions() + 2), pack_bytes);
  return shape;
}

TiledOperands tiled_operands(const Problem& problem, const Pointers& pointers, int source) {
  const int other = src_operand + addend_operand - source;
  const int apart = problem.misalignment[other] - problem.misalignment[dst_operand];
  return {pointers[dst_operand], source_of(problem, pointers, source),
          source_of(problem, pointers, other), apart % pack_bytes == 0};
}

Tiling make_tiling(const Problem& problem, const GpuLimits& gpu, const Chains& chains,
                   const TileShape& shape, Grid& grid) {
  Tiling tiling;
  tiling.shape = shape;
  tiling.source = chains.source;
  tiling.addend = chains.addend;

  TilingBuilder builder(problem, chains, tiling);
  grid.groups = builder.number_tiles();
  grid.team_size = shape.team_size;
  grid.scratch_bytes = shape.scratch_bytes;
  builder.number_src_rows_and_positions();
  builder.number_dst_rows();

  // A few long rows are shared out among the whole team.
  const int rows_at_once = std::clamp(shape.team_size / gpu.warp_size, 1, shape.src_rows);
  const int load_lanes =
      shape.src_packs > gpu.warp_size ? shape.team_size / rows_at_once : shape.src_packs;
  tiling.load = make_lanes(load_lanes, shape.team_size);
  tiling.store = make_lanes(shape.store_lanes, shape.team_size);
  tiling.heads = make_lanes(sector_bytes / problem.dst_word, shape.team_size);
  tiling.tails = make_lanes(pack_bytes / problem.dst_word, shape.team_size);
  return tiling;
}

}  // namespace restride::detail

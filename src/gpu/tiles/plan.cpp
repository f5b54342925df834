#include "gpu/tiles/plan.hpp"

#include <algorithm>
#include <bit>

namespace restride::detail {
namespace {

/// Tiles that run at the same time should be neighbours on both sides: they then share sectors in
/// the cache and pages in memory. Returns how many there are.
int number_tiles(const Problem& problem, const Chains& chains, Tiling& tiling) {
  const TileShape& shape = tiling.shape;
  const TileFrame& frame = shape.frame;
  int tiles = 1;
  const auto push = [&](std::int64_t count, std::initializer_list<std::int64_t> weights) {
    tiling.tiles.push(count, weights);
    tiles *= static_cast<int>(count);
  };
  const std::int64_t i = shape.i_count;
  const std::int64_t j = shape.j_count;
  const std::int64_t i_tiles = ceil_div(frame.src.extent, i);
  const std::int64_t i_blocks = ceil_div(i_tiles, shape.i_block);
  const std::int64_t abreast = ceil_div(i_tiles, i_blocks);
  push(abreast, {0, i * frame.src_stride, i, 0});
  push(ceil_div(frame.dst.extent, j),
       {j * frame.dst.step, frame.fused ? j * frame.src_stride : 0, 0, j});
  push(i_blocks, {0, abreast * i * frame.src_stride, abreast * i, 0});
  for_each_outer_axis(problem, chains, frame, [&](const Axis& axis) {
    push(axis.extent, {axis.stride[dst_operand], axis.stride[chains.source], 0, 0});
  });
  return tiles;
}

/// Source rows and positions both go by the destination's order, so that an overhang of a few
/// positions needs only the next few rows.
void number_src_rows_and_positions(const Problem& problem, Tiling& tiling) {
  const TileFrame& frame = tiling.shape.frame;
  const TileSide& dst = frame.dst;
  std::int64_t rows = 1;
  for (int k = 0; k < dst.core_axes + (frame.fused ? 0 : dst.range_axes); ++k) {
    const auto& [extent, stride] = problem.axes[k];
    if ((frame.src.core & only(k)) != 0) {
      tiling.positions.push(extent, {0, stride[tiling.source]});
      continue;
    }
    tiling.src_rows.push(extent, {stride[tiling.source]});
    if (k >= dst.core_axes) continue;
    tiling.positions.push(extent, {rows, 0});
    rows *= extent;
  }
  tiling.positions.push(dst.extent, {frame.fused ? 0 : rows, frame.fused ? frame.src_stride : 0});
}

void number_dst_rows(const Problem& problem, const Chains& chains, Tiling& tiling) {
  const TileFrame& frame = tiling.shape.frame;
  for (int k = 0; k < frame.src.core_axes + frame.src.range_axes; ++k) {
    const auto& [extent, stride] = problem.axes[chains.src_order[k]];
    if ((frame.dst.core & only(chains.src_order[k])) != 0) continue;
    tiling.dst_rows.push(extent, {stride[dst_operand], stride[chains.source], 0});
  }
  const std::int64_t steps = tiling.shape.row_steps;
  tiling.dst_rows.push(ceil_div(tiling.shape.j_count, steps),
                       {steps * frame.dst.step, steps * frame.src_stride, steps});
}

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

Tiling make_tiling(const Problem& problem, const GpuModel& gpu, const Chains& chains,
                   const TileShape& shape, Grid& grid) {
  Tiling tiling;
  tiling.shape = shape;
  tiling.source = chains.source;
  tiling.addend = chains.addend;

  grid.groups = number_tiles(problem, chains, tiling);
  grid.team_size = shape.team_size;
  grid.scratch_bytes = shape.scratch_bytes;
  number_src_rows_and_positions(problem, tiling);
  number_dst_rows(problem, chains, tiling);

  // A few long rows are shared out among the whole team.
  const int rows_at_once = std::clamp(shape.team_size / gpu.limits.warp_size, 1, shape.src_rows);
  const int load_lanes =
      shape.src_packs > gpu.limits.warp_size ? shape.team_size / rows_at_once : shape.src_packs;
  tiling.load = make_lanes(load_lanes, shape.team_size);
  tiling.store = make_lanes(shape.store_lanes, shape.team_size);
  tiling.heads = make_lanes(sector_bytes / problem.dst_word, shape.team_size);
  tiling.tails = make_lanes(pack_bytes / problem.dst_word, shape.team_size);
  return tiling;
}

}  // namespace restride::detail

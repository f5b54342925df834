#include "gpu/tiles/shape.hpp"

#include <algorithm>
#include <bit>

#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"

namespace restride::detail {
namespace {

int lowest_bit(int bits) { return bits & -bits; }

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

}  // namespace restride::detail

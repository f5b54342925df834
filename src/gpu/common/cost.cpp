// The counts of instructions here, and of turns in banks.cpp, describe the kernel. What they cost
// on a GPU is in its `GpuTuning`.
#include "gpu/common/cost.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "gpu/common/footprint.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"

namespace restride::detail {
namespace {

float ratio(std::int64_t a, std::int64_t b) {
  return static_cast<float>(a) / static_cast<float>(b);
}

/// The worst bound, raised a little by any that come close.
float worst_of(std::initializer_list<float> bounds) {
  float sum = 0;
  for (const float bound : bounds) {
    const float cube = bound * bound * bound;
    sum += cube * cube;
  }
  return std::cbrt(std::sqrt(sum));
}

/// How many of a run's two ends lie inside a sector, on average.
float partial_ends(int alignment, std::int64_t run_bytes) {
  const std::int64_t end = alignment | run_bytes;
  return 2 - ratio(alignment + (end & -end), sector_bytes);
}

float partial_sectors(const GpuModel& gpu, int alignment, std::int64_t run_bytes) {
  return gpu.tuning.partial_sector_bytes / 2 * partial_ends(alignment, run_bytes) /
         static_cast<float>(run_bytes);
}

/// A tile is bound by memory, by instruction issue, by the banks of scratch, or by its own latency.
class TileCost {
 public:
  TileCost(const Problem& problem, const GpuModel& gpu, const TileShape& shape,
           const BankUse& banks)
      : problem_(problem),
        gpu_(gpu),
        shape_(shape),
        banks_(banks),
        frame_(shape.frame),
        width_(pack_bytes / problem.dst_word),
        i_tiles_(ceil_div(frame_.src.extent, shape.i_count)),
        j_tiles_(ceil_div(frame_.dst.extent, shape.j_count)),
        i_(ratio(frame_.src.extent, i_tiles_)),
        j_(ratio(frame_.dst.extent, j_tiles_)),
        word_(ratio(problem.dst_word + (problem.operands() - 1) * problem.src_word, 2)),
        bytes_(frame_.core_words() * i_ * j_ * word_) {
    const int rows_at_once = std::max(1, shape.team_size / shape.store_lanes);
    const int passes = ceil_div(shape.row_packs, shape.store_lanes);
    const int rows_each = ceil_div(shape.dst_entries, rows_at_once);
    const float filled = i_ * j_ / static_cast<float>(shape.i_count * shape.j_count);
    loads_ = ratio(shape.src_rows * shape.src_packs, warp_size_) * filled;
    stores_ =
        std::max(1.F, ratio(shape.dst_entries * shape.store_lanes, warp_size_)) * passes * filled;
    stores_in_turn_ = passes * rows_each;
    rereads_ = std::min(1.F, ratio(1, rows_each) + banks.changes);
  }

  [[nodiscard]] float total() const {
    const float units = bytes_ / (warp_size_ * pack_bytes);
    const float issued = instructions();
    const float teams = std::min<float>(resident_teams(), tiles() / gpu_.limits.multiprocessors);
    return worst_of({memory(), issued / (tuning_.instructions * units),
                     bank_cycles() / (tuning_.bank_cycles * units),
                     latency(issued) / (tuning_.latency * teams * units)});
  }

 private:
  [[nodiscard]] float memory() const {
    const auto run_cost = [&](const TileSide& side, int count, int tiles, float steps,
                              float bytes) {
      const bool in_lines = side.alignment == sector_bytes &&
                            (tiles == 1 || count * side.step % cache_line_bytes == 0);
      return (bytes + (in_lines ? 0 : tuning_.split_line_bytes)) / (steps * side.step);
    };
    const TileSide& src = frame_.src;
    const TileSide& dst = frame_.dst;
    const float extra_reads =
        ratio(shape_.src_rows * shape_.src_packs * pack_bytes,
              std::int64_t{shape_.i_count} * shape_.j_count * frame_.src.rows * frame_.src.step) -
        1;
    const float reads =
        frame_.reread + tuning_.extra_reads * extra_reads +
        (frame_.fused ? run_cost(src, shape_.j_count, j_tiles_, j_, tuning_.src_run_bytes)
                      : run_cost(src, shape_.i_count, i_tiles_, i_, tuning_.src_run_bytes));
    // The ends of the destination's own runs are stored word by word, after the rest.
    const float ends = partial_sectors(gpu_, dst.alignment, std::int64_t{dst.extent} * dst.step);
    // A few lanes along a row send the second-level cache more requests, each of part of a line.
    const float narrow_stores = ratio(1, 8 * std::min(shape_.store_lanes, 8)) - 1.F / 64;
    const float writes =
        run_cost(dst, shape_.j_count, j_tiles_, j_, tuning_.dst_run_bytes) + 0.8F * ends +
        narrow_stores +
        (shape_.shifted ? ends
                        : partial_sectors(gpu_, std::min(dst.alignment, row_alignment()),
                                          shape_.j_count * dst.step));
    // Large tiles keep memory less evenly busy, and a small problem needs enough to go round.
    return frame_.input_sectors + (reads * problem_.src_word + writes * problem_.dst_word) / word_ +
           bytes_ / tuning_.even_tile_bytes + 32.F / tiles();
  }

  /// Of a warp, for the whole tile.
  [[nodiscard]] float instructions() const {
    const int row_tables =
        ceil_div(shape_.src_rows, warp_size_) + ceil_div(shape_.dst_entries, warp_size_);
    const float tables = 70.F * row_tables + (150.F + 27.F * frame_.dst.core_axes) *
                                                 ceil_div(shape_.positions(), 4 * warp_size_);
    const float per_word = 3.F + (shape_.is_swizzled() ? 2.5F : 0) +
                           (shape_.is_rotated() ? 0.5F + rereads_ : 0) + 3.6F * rereads_;
    const float with_edges = shape_.shifted ? std::min(1.F, ratio(2, j_tiles_)) : 1;
    const float edges =
        shape_.ragged ? with_edges * ratio(shape_.dst_entries, problem_.dst_word) : 0;
    return 250.F * warps() + tables + 21.F * loads_ + stores_ * width_ * per_word + 20.F * edges;
  }

  [[nodiscard]] float bank_cycles() const {
    const float per_word = banks_.gather + 0.6F * rereads_ * banks_.positions;
    return stores_ * (width_ * per_word + 3.F + 45.F / shape_.store_lanes) + 25.F * loads_;
  }

  [[nodiscard]] float latency(float issued) const {
    const int team = shape_.team_size;
    const int table_turns = ceil_div(shape_.src_rows, team) + ceil_div(shape_.dst_entries, team) +
                            ceil_div(shape_.positions(), 4 * team);
    return 39.F + 0.064F * issued / warps() +
           1.5F * (stores_in_turn_ * (1 + ratio(width_, 8)) + 2.F * table_turns);
  }

  /// Narrow words and arithmetic take more registers, which leaves room for fewer threads.
  [[nodiscard]] int resident_teams() const {
    const int registers = (width_ == 16  ? 64
                           : width_ == 8 ? 48
                                         : 40) +
                          (problem_.moves_bits() ? 0 : 8);
    const int by_scratch = gpu_.limits.multiprocessor_scratch / 57 * 49 /
                           (shape_.scratch_bytes + 8 * shape_.team_size + 1300);
    return std::max(
        1, std::min({gpu_.limits.multiprocessor_registers / (registers * shape_.team_size),
                     gpu_.limits.multiprocessor_threads / shape_.team_size, by_scratch, 32}));
  }

  [[nodiscard]] float tiles() const {
    return static_cast<float>(problem_.words()) * word_ / bytes_;
  }

  [[nodiscard]] float warps() const { return ratio(shape_.team_size, warp_size_); }

  [[nodiscard]] int row_alignment() const {
    const int bytes = shape_.row_steps * frame_.dst.step;
    return bytes & -bytes;
  }

  const Problem& problem_;
  const GpuModel& gpu_;
  const GpuTuning& tuning_ = gpu_.tuning;
  int warp_size_ = gpu_.limits.warp_size;
  const TileShape& shape_;
  const BankUse& banks_;
  const TileFrame& frame_;
  int width_;
  int i_tiles_;
  int j_tiles_;
  float i_;  ///< Steps in the average tile.
  float j_;
  float word_;  ///< Half the bytes that a word moves, so a copy's own size.
  float bytes_;
  float loads_;  ///< By a warp, for the whole tile.
  float stores_;
  int stores_in_turn_;  ///< By one thread.
  float rereads_;       ///< The share of stores that must read their positions anew.
};

struct DenseRun {
  std::int64_t bytes;
  int alignment;  ///< Of its start.
};

DenseRun dst_run(const Problem& problem) {
  std::int64_t run = problem.dst_word;
  int axes = 0;
  for (; axes < problem.rank && problem.axes[axes].stride[dst_operand] == run; ++axes) {
    run *= problem.axes[axes].extent;
  }
  return {run, problem.alignment(dst_operand, first_axes(axes))};
}

}  // namespace

float partial_sectors_per_word(const Problem& problem) {
  const auto [bytes, alignment] = dst_run(problem);
  const float ends = partial_ends(alignment, bytes);
  const float all = touched_bytes(problem, dst_operand, sector_bytes) / sector_bytes;
  return std::min(ends * ratio(problem.dst_word, bytes), all / problem.words());
}

float partial_share(const Problem& problem) {
  const float all = touched_bytes(problem, dst_operand, sector_bytes) / sector_bytes;
  return partial_sectors_per_word(problem) * problem.words() / all;
}

bool gains_from_prefetch(const Problem& problem) {
  // A short call ends before its stores would have queued up.
  constexpr std::int64_t long_call_bytes = 10 << 20;
  if (problem.span(dst_operand) < long_call_bytes) return false;
  // A prefetch brings a whole line, but a store only its own sector.
  const auto [run_bytes, alignment] = dst_run(problem);
  const float sectors = touched_bytes(problem, dst_operand, sector_bytes);
  const float lines = touched_bytes(problem, dst_operand, cache_line_bytes);
  if (run_bytes <= alignment && sectors < 0.8F * lines) return false;
  // The whole sectors of a run are fetched in vain, but cost much less than a wait for its ends.
  return partial_share(problem) > 1.F / 6;
}

bool needs_no_tile(const Problem& problem) {
  constexpr std::int64_t small_input_bytes = 8 << 10;
  bool wide = problem.dst_word >= bank_bytes;
  bool stepped = false;
  for (int operand = src_operand; operand < problem.operands(); ++operand) {
    std::int64_t last = 0;
    const bool stays_in_cache = problem.span(operand) <= small_input_bytes;
    for (const Axis& axis : std::span(problem.axes).first(problem.rank)) {
      if (stays_in_cache || axis.stride[operand] == 0) continue;
      if (axis.pace(operand) < std::exchange(last, axis.pace(operand))) return false;
    }
    wide = wide && problem.word(operand) >= bank_bytes;
    stepped = stepped || problem.axes[0].pace(operand) > problem.word(operand);
  }
  return wide || stepped || writes_sectors_in_part(problem);
}

float input_sectors(const Problem& problem) {
  const auto words = static_cast<float>(problem.words());
  auto bytes = static_cast<float>(problem.dst_word);
  for (int k = src_operand; k < problem.operands(); ++k)
    bytes += touched_bytes(problem, k, sector_bytes) / words;
  return bytes / problem.bytes_per_word();
}

float repeats_from_memory(const Problem& problem) {
  int repeated = 0;
  for (int operand = src_operand; operand < problem.operands(); ++operand) {
    std::int64_t apart = problem.bytes_per_word();
    for (const Axis& axis : std::span(problem.axes).first(problem.rank)) {
      if (axis.stride[operand] == 0) {
        if (apart > 3 * cached_bytes) repeated += problem.word(operand);
        break;
      }
      apart *= axis.extent;
    }
  }
  return ratio(repeated, problem.bytes_per_word());
}

float tiled_cost(const Problem& problem, const GpuModel& gpu, const TileShape& shape,
                 const BankUse& banks) {
  return TileCost(problem, gpu, shape, banks).total();
}

float rows_cost(const Problem& problem, const GpuModel& gpu) {
  const std::int64_t row = problem.axes[0].extent * problem.dst_word;
  const bool aligned = problem.alignment(src_operand, only(0)) == sector_bytes;
  // Rows are read in the destination's order, so a short one is a lone visit to a memory page.
  // From two lines up, aligned rows are as fast as any tile.
  // An add has other operands' bytes to hide that behind.
  const float exposed = problem.operands() > 2 ? 0.45F : 1;
  const float visits = aligned && row >= 256 ? 0 : exposed * ratio(aligned ? 16 : 50, row);
  const float idle_lanes = row < 2 * pack_bytes ? ratio(8 * pack_bytes, row) : 0;
  const DenseRun run = problem.moves_bits()
                           ? dst_run(problem)
                           : DenseRun{row, problem.alignment(dst_operand, only(0))};
  // A pack that hangs over an end of its run is stored word by word.
  const bool overhangs = (run.alignment | run.bytes) % pack_bytes != 0;
  const float edges = overhangs ? ratio(12 * pack_bytes / problem.dst_word, run.bytes) : 0;
  return input_sectors(problem) + repeats_from_memory(problem) + visits + idle_lanes + edges +
         partial_sectors(gpu, run.alignment, run.bytes);
}

}  // namespace restride::detail

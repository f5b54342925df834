// The counts of instructions and of turns here describe the kernel. What they cost
// on a GPU is in its `GpuTuning`.
#include "gpu/tiles/cost.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "gpu/common/cost.hpp"

namespace restride::detail {
namespace {

/// The banks serve this many threads at once, which on some GPUs is half a warp.
constexpr int bank_lanes = bank_line_bytes / bank_bytes;

/// One read by a warp. A bank serves one of its lines a turn, to any number of threads.
class WarpRead {
 public:
  void add(unsigned address) {
    // Lines that are told apart by no more than a hash are near enough for a ranking.
    const auto line = static_cast<std::uint32_t>(address / bank_line_bytes);
    lines_[address % bank_line_bytes / bank_bytes] |= std::uint64_t{1}
                                                      << (line * 0x9e3779b9U >> 26);
  }

  [[nodiscard]] float turns() const {
    int most = 1;
    for (const std::uint64_t lines : lines_) most = std::max(most, std::popcount(lines));
    return static_cast<float>(most);
  }

 private:
  std::array<std::uint64_t, bank_lanes> lines_{};
};

class Probe {
 public:
  Probe(const Problem& problem, const Tiling& tiling)
      : problem_(problem), tiling_(tiling), shape_(tiling.shape) {}

  /// The threads of a warp each gather this word of their first pack.
  [[nodiscard]] BankUse sample(int warp, int word) const {
    const int lanes = tiling_.store.per_row.value();
    const int busy = std::min(tiling_.store.rows, shape_.dst_entries) * lanes;
    const int first = warp % std::max(1, busy / bank_lanes) * bank_lanes;
    WarpRead gather;
    WarpRead positions;
    bool changes = false;
    for (int entry = first / lanes; entry * lanes < std::min(busy, first + bank_lanes); ++entry) {
      const ProbedRow row = dst_row(entry);
      const int next = entry + tiling_.store.rows;
      changes = changes || (next < shape_.dst_entries && dst_row(next).shift != row.shift);
      const int end = std::min({lanes, shape_.row_packs, first + bank_lanes - entry * lanes});
      for (int lane = std::max(0, first - entry * lanes); lane < end; ++lane) {
        const int turn = shape_.quarter(entry * lanes + lane);
        const int turned = (word + turn * width_ / 4) % width_;
        const int position = std::min(row.shift + lane * width_ + turned, shape_.positions() - 1);
        gather.add(shape_.swizzled(row.in_image + in_image(position)));
        positions.add(PositionTable{width_}.place(row.shift + lane * width_));
      }
    }
    return {gather.turns(), positions.turns(), changes ? 1.F : 0.F};
  }

 private:
  struct ProbedRow {
    int shift;
    int in_image;
  };

  [[nodiscard]] ProbedRow dst_row(int entry) const {
    const int row = std::min(shape_.dst_row(entry, problem_.src_word), shape_.dst_rows - 1);
    const auto place = tiling_.dst_rows.decode(row);
    const std::int64_t start = problem_.misalignment[dst_operand] + place.of[0];
    return {static_cast<int>(-start & (sector_bytes - 1)) / problem_.dst_word,
            static_cast<int>(place.of[1])};
  }

  [[nodiscard]] int in_image(int position) const {
    const auto [row, along] = tiling_.positions.decode(position).of;
    const int back = shape_.frame.behind(shape_.src_steps);
    const std::int64_t start =
        problem_.misalignment[tiling_.source] + tiling_.src_rows.decode(row).of[0] - back;
    return shape_.in_image(row, width_) + static_cast<int>(start & (pack_bytes - 1)) + back + along;
  }

  const Problem& problem_;
  const Tiling& tiling_;
  const TileShape& shape_;
  int width_ = pack_bytes / problem_.dst_word;
};

/// The worst bound, raised a little by any that come close.
float worst_of(std::initializer_list<float> bounds) {
  float sum = 0;
  for (const float bound : bounds) {
    const float cube = bound * bound * bound;
    sum += cube * cube;
  }
  return std::cbrt(std::sqrt(sum));
}

/// A tile is bound by memory, by instruction issue, by the banks of scratch, or by its own latency.
class TileCost {
 public:
  TileCost(const Problem& problem, const GpuModel& gpu, const TileShape& shape,
           const BankUse& banks)
      : problem_(problem), gpu_(gpu), shape_(shape), banks_(banks) {}

  [[nodiscard]] float total() const {
    const float units = bytes_ / (warp_size_ * pack_bytes);
    const float issued = instructions();
    const float teams = std::min<float>(resident_, tiles_ / gpu_.limits.multiprocessors);
    return worst_of({memory(), issued / (tuning_.instructions * units),
                     bank_cycles() / (tuning_.bank_cycles * units),
                     latency(issued) / (tuning_.latency * teams * units)}) +
           gpu_.all.scratch_start_bytes / problem_.bytes();
  }

 private:
  /// The share of a side's runs that end inside a burst.
  static float cut_share(const TileSide& side, int count, int tiles) {
    return 1 - ratio(lowest_bit(side.in_bursts | (tiles > 1 ? count * side.step : 0)), burst_bytes);
  }

  /// The chance that the cache has lost one part of a burst when the other's turn comes.
  [[nodiscard]] float lost(float tiles_between, float window_bytes) const {
    return tiles_between / (tiles_between + window_bytes / bytes_);
  }

  /// For each byte. Tiles abreast are neighbours in the source, and take their turns together.
  [[nodiscard]] float short_reads() const {
    const TileSide& src = frame_.src;
    const int tiles = frame_.fused ? j_tiles_ : i_tiles_;
    const auto lost = [&](float tiles) { return this->lost(tiles, policy_.read_window_bytes); };
    const float to_next_range = std::max(src.neighbour / j_, i_blocks_ > 1 ? j_tiles_ : 0.F);
    const float apart =
        (i_blocks_ - 1.F) * lost(abreast_ * j_tiles_) + lost(to_next_range * i_tiles_);
    const float cuts = cut_share(src, frame_.fused ? shape_.j_count : shape_.i_count, tiles);
    return (tuning_.src_run_bytes + tuning_.src_cut_bytes * cuts * apart / tiles) /
           ((frame_.fused ? j_ : i_) * src.step);
  }

  [[nodiscard]] float short_writes() const {
    const TileSide& dst = frame_.dst;
    const auto lost = [&](float tiles) { return this->lost(tiles, policy_.write_window_bytes); };
    const float apart =
        (j_tiles_ - 1.F) * lost(abreast_) + lost(std::max(dst.neighbour / i_, abreast_) * j_tiles_);
    const float cuts = cut_share(dst, shape_.j_count, j_tiles_);
    return (tuning_.dst_run_bytes + tuning_.dst_cut_bytes * cuts * apart / j_tiles_) /
           (j_ * dst.step);
  }

  [[nodiscard]] float memory() const {
    const TileSide& dst = frame_.dst;
    // The ends of the destination's own runs are stored word by word, after the rest.
    const float ends = partial_sectors(gpu_, dst.alignment, std::int64_t{dst.extent} * dst.step);
    const int row_alignment = std::min(dst.alignment, lowest_bit(shape_.row_steps * dst.step));
    const float partial =
        shape_.shifted ? ends : partial_sectors(gpu_, row_alignment, shape_.j_count * dst.step);
    // A few lanes along a row send the second-level cache more requests, each of part of a line.
    const int lanes = shape_.store_lanes;
    const float few_lanes = policy_.narrow_stores * (ratio(1, 8 * std::min(lanes, 8)) - 1.F / 64) +
                            (shape_.shift_period > 1 ? policy_.few_lanes / lanes : 0);
    const float writes = short_writes() + policy_.ragged_ends * ends + partial + few_lanes;
    // Memory keeps its order worse with more in flight, and a small problem needs enough tiles.
    return frame_.input_sectors +
           (short_reads() * problem_.src_word + writes * problem_.dst_word) / word_ +
           resident_ * bytes_ / tuning_.crowding_bytes + policy_.tail_tiles / tiles_;
  }

  /// Of a warp, for the whole tile.
  [[nodiscard]] float instructions() const {
    const int row_tables =
        ceil_div(shape_.src_rows, warp_size_) + ceil_div(shape_.dst_entries, warp_size_);
    const float tables = 77.F * row_tables + (81.F + 27.F * frame_.dst.core_axes) *
                                                 ceil_div(shape_.positions(), 4 * warp_size_);
    const float per_word = 3.F + (shape_.is_swizzled() ? 2.5F : 0) +
                           (shape_.is_rotated() ? 0.5F + rereads_ : 0) + 3.9F * rereads_;
    return 190.F * warps_ + tables + 15.F * loads_ + stores_ * width_ * per_word + 20.F * edges_;
  }

  [[nodiscard]] float bank_cycles() const {
    const float per_word = banks_.gather + 0.5F * rereads_ * banks_.positions;
    return stores_ * (width_ * per_word + 3.F + 43.F / shape_.store_lanes) + 49.F * loads_ +
           12.F * edges_;
  }

  [[nodiscard]] float latency(float issued) const {
    const int team = shape_.team_size;
    const int table_turns = ceil_div(shape_.src_rows, team) + ceil_div(shape_.dst_entries, team) +
                            ceil_div(shape_.positions(), 4 * team);
    const float store_steps = policy_.turn_steps * (1 + ratio(width_, 8)) +
                              (frame_.loads_addend ? policy_.addend_steps : 0);
    return policy_.start_steps + policy_.instruction_steps * issued / warps_ +
           store_steps * passes_ * rows_each_ + policy_.table_steps * table_turns;
  }

  /// Narrow words and arithmetic take more registers, which leaves room for fewer threads.
  [[nodiscard]] int resident_teams() const {
    const int registers = round_up(30 + 2 * width_, 8) + (problem_.moves_bits() ? 0 : 8);
    const int by_scratch = teams_leaving_cache(gpu_.limits, shape_.scratch_bytes, shape_.team_size);
    return std::max(
        1, std::min({gpu_.limits.multiprocessor_registers / (registers * shape_.team_size),
                     gpu_.limits.multiprocessor_threads / shape_.team_size, by_scratch, 32}));
  }

  const Problem& problem_;
  const GpuModel& gpu_;
  const GpuTuning& tuning_ = gpu_.tuning;
  const TilesPolicy& policy_ = gpu_.tiles;
  int warp_size_ = gpu_.limits.warp_size;
  const TileShape& shape_;
  const BankUse& banks_;
  const TileFrame& frame_ = shape_.frame;
  int width_ = pack_bytes / problem_.dst_word;
  int i_tiles_ = ceil_div(frame_.src.extent, shape_.i_count);
  int j_tiles_ = ceil_div(frame_.dst.extent, shape_.j_count);
  int i_blocks_ = ceil_div(i_tiles_, shape_.i_block);
  float abreast_ = static_cast<float>(ceil_div(i_tiles_, i_blocks_));
  int resident_ = resident_teams();
  float i_ = ratio(frame_.src.extent, i_tiles_);  ///< Steps in the average tile.
  float j_ = ratio(frame_.dst.extent, j_tiles_);
  /// Half the bytes that a word moves, so a copy's own size.
  float word_ = ratio(problem_.dst_word + (problem_.operands() - 1) * problem_.src_word, 2);
  float bytes_ = frame_.core_words() * i_ * j_ * word_;
  float tiles_ = static_cast<float>(problem_.words()) * word_ / bytes_;
  float warps_ = ratio(shape_.team_size, warp_size_);
  int passes_ = ceil_div(shape_.row_packs, shape_.store_lanes);
  int rows_each_ = ceil_div(shape_.dst_entries, std::max(1, shape_.team_size / shape_.store_lanes));
  float filled_ = std::lerp(i_ * j_ / (shape_.i_count * shape_.j_count), 1.F, policy_.idle_turns);
  /// By a warp, for the whole tile.
  float loads_ = ratio(shape_.src_rows * shape_.src_packs, warp_size_) * filled_;
  float stores_ =
      std::max(1.F, ratio(shape_.dst_entries* shape_.store_lanes, warp_size_)) * passes_ * filled_;
  /// Turns of the loops that store a run's ends.
  float edges_ = !shape_.ragged ? 0
                                : (shape_.shifted ? std::min(1.F, ratio(2, j_tiles_)) : 1) *
                                      ratio(shape_.dst_entries, problem_.dst_word);
  /// The share of stores that must read their positions anew.
  float rereads_ = std::min(1.F, ratio(1, rows_each_) + banks_.changes);
};

}  // namespace

BankUse guess_bank_use(const TileShape& shape) {
  const TileFrame& frame = shape.frame;
  // Eight lanes of packs fill a line of banks.
  const float spread = static_cast<float>(std::clamp(shape.store_lanes, 8, bank_lanes)) / 8;
  BankUse use{3.3F, 1.5F};

  const int stride = frame.lane_stride;
  if (stride % 2 == 0) {
    const int packs_apart =
        shape.is_swizzled() ? 1 : std::clamp(lowest_bit(stride) / pack_bytes, 1, 8);
    use.gather = 0.8F * spread * static_cast<float>(packs_apart) +
                 (shape.shift_period > 1 ? 0.5F : 0) +
                 (stride == 0 && frame.src.alignment < pack_bytes ? 0.4F : 0);
  }
  // The rows of a warp all read one place in their packs.
  if (frame.fused && frame.dst.rows < 4 && shape.row_steps * frame.src.step % pack_bytes == 0) {
    use.gather += 1.5F;
  }

  const int rows_at_once = std::max(1, shape.team_size / shape.store_lanes);
  if (shape.shift_period > 1) {
    use.changes = rows_at_once % shape.shift_period != 0
                      ? 0.73F
                      : static_cast<float>(rows_at_once) / static_cast<float>(frame.even_rows);
  }
  return use;
}

BankUse probe_bank_use(const Problem& problem, const GpuModel& gpu, const Chains& chains,
                       const TileShape& shape) {
  Grid grid;
  const Tiling tiling = make_tiling(problem, gpu, chains, shape, grid);
  const Probe probe(problem, tiling);
  constexpr int samples = 4;
  BankUse mean{0, 0, 0};
  for (int k = 0; k < samples; ++k) {
    const BankUse use = probe.sample(3 * k, 1 + 5 * k);
    mean.gather += use.gather / samples;
    mean.positions += use.positions / samples;
    mean.changes += use.changes / samples;
  }
  return mean;
}

float tiled_cost(const Problem& problem, const GpuModel& gpu, const TileShape& shape,
                 const BankUse& banks) {
  return TileCost(problem, gpu, shape, banks).total();
}

}  // namespace restride::detail

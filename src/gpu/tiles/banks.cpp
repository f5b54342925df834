#include "gpu/tiles/banks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "gpu/common/grid.hpp"
#include "gpu/tiles/plan.hpp"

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
      const Row row = dst_row(entry);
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
  struct Row {
    int shift;
    int in_image;
  };

  [[nodiscard]] Row dst_row(int entry) const {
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

}  // namespace

BankUse guess_bank_use(const TileShape& shape) {
  const TileFrame& frame = shape.frame;
  // Eight lanes of packs fill a line of banks.
  const float spread = static_cast<float>(std::clamp(shape.store_lanes, 8, bank_lanes)) / 8;
  BankUse use{3.3F, 1.5F};

  const int stride = frame.lane_stride;
  if (stride % 2 == 0) {
    const int packs_apart =
        shape.is_swizzled() ? 1 : std::clamp((stride & -stride) / pack_bytes, 1, 8);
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

BankUse probe_bank_use(const Problem& problem, const GpuLimits& gpu, const Chains& chains,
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

}  // namespace restride::detail

#include "gpu/bricks/choice.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gpu/common/cost.hpp"
#include "gpu/common/footprint.hpp"

namespace restride::detail {
namespace {

/// A brick is bound by memory, or by its seven loads and stores for each word. The factors were
/// fitted to the times of bricks on an H100 and an H200.
float cost_of(const Problem& problem, const GpuModel& gpu, const BrickShape& shape) {
  const GpuTuning& tuning = gpu.tuning;
  Box box{};
  float words = 1;
  float bricks = 1;
  for (int k = 0; k < problem.rank; ++k) {
    box[k] = static_cast<float>(shape.counts[k]);
    words *= box[k];
    bricks *= static_cast<float>(ceil_div(problem.axes[k].extent, shape.counts[k]));
  }
  // For each brick. A sector that it shares with another is mostly read from L2.
  float bytes = 0;
  for (int k = 0; k < max_operands; ++k) {
    const auto [runs, sectors] = Footprint(problem, k).cover(box, sector_bytes);
    const float shared = sectors * sector_bytes - words * problem.dst_word;
    bytes += k == dst_operand ? 4 * runs * tuning.dst_run_bytes + shared
                              : 1.25F * runs * tuning.src_run_bytes + 0.05F * shared;
  }
  // For each word of the problem.
  const float share = bricks / static_cast<float>(problem.words());
  bytes = bytes * share + 1.5F * tuning.partial_sector_bytes * partial_sectors_per_word(problem);
  const float memory =
      0.05F + 1.02F * input_sectors(problem) + bytes / problem.bytes_per_word() + 128 / bricks;
  const float accesses = 450 * words * share / (tuning.cache_lines * problem.dst_word);
  return std::cbrt(memory * memory * memory + accesses * accesses * accesses);
}

/// Bricks as large as scratch allows do best. A forced tile gives only a number of words.
std::array<int, 2> sizes_of(const Problem& problem, Tile forced) {
  constexpr int largest = 20 << 10;
  if (forced.src == 0 || forced.dst == 0) return {16 << 10, largest};
  const std::int64_t words = std::int64_t{forced.src} * forced.dst;
  const int bytes = static_cast<int>(std::min<std::int64_t>(words, largest / problem.dst_word)) *
                    problem.dst_word;
  return {bytes, bytes};
}

}  // namespace

std::vector<RankedBrick> cheapest_bricks(const Problem& problem, const TileLimits& limits) {
  const GpuLimits& gpu = limits.gpu.limits;
  std::vector<RankedBrick> list;
  for (const int bytes : sizes_of(problem, limits.forced)) {
    for (const int dst_weight : {1, 4, 8}) {
      BrickShape shape = grow_brick(problem, gpu, bytes, dst_weight);
      const int usual = std::min(shape.image_bytes > 9000 ? 256 : 128, gpu.team_size);
      shape.team_size = limits.team_size > 0 ? limits.team_size : usual;
      const auto same = [&](const RankedBrick& other) { return other.shape == shape; };
      if (std::none_of(list.begin(), list.end(), same))
        list.push_back({cost_of(problem, limits.gpu, shape), shape});
    }
  }
  std::stable_sort(list.begin(), list.end(),
                   [](const RankedBrick& a, const RankedBrick& b) { return a.cost < b.cost; });
  return list;
}

}  // namespace restride::detail

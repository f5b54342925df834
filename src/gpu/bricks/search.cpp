// Grows the shapes of a brick, and ranks them.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "gpu/bricks/plan.hpp"

namespace restride::detail {
namespace {

class Grower {
 public:
  Grower(const Problem& problem, const GpuLimits& gpu) : problem_(problem), gpu_(gpu) {}

  /// Doubles the shortest run for as long as the brick's words stay within `bytes`. The
  /// destination's run may be `dst_weight` times as long as the others. Leaves the team's size
  /// open.
  BrickShape grow(int bytes, int dst_weight) {
    shape_.counts.fill(1);
    std::array<bool, max_operands> stopped{};
    for (;;) {
      End shortest{};
      for (int k = 0; k < max_operands; ++k) {
        End end = end_of_run(k);
        if (k != dst_operand) end.bytes *= dst_weight;
        if (!stopped[k] && end.axis >= 0 && (shortest.axis < 0 || end.bytes < shortest.bytes))
          shortest = end;
      }
      if (shortest.axis < 0) break;
      stopped[shortest.operand] = !lengthen(shortest.axis, bytes);
    }
    for (int axis = 0; axis < problem_.rank; ++axis) even_out(axis);
    lay_out();
    shape_.src_run = end_of_run(src_operand).words;
    shape_.dst_run = end_of_run(dst_operand).words;
    return shape_;
  }

 private:
  struct End {
    int operand = 0;
    int axis = -1;           ///< The first that the brick does not hold whole.
    std::int64_t bytes = 0;  ///< That the run spans. One that has met a gap counts as long.
    int words = 1;
  };

  [[nodiscard]] End end_of_run(int operand) const {
    int words = 1;
    for (const int axis : orders_[operand]) {
      words *= shape_.counts[axis];
      if (shape_.counts[axis] == problem_.axes[axis].extent) continue;
      constexpr std::int64_t far = 1 << 30;
      const std::int64_t pace = problem_.axes[axis].pace(operand);
      return {operand, axis, shape_.counts[axis] * (pace > 0 ? std::min(pace, far) : far), words};
    }
    return {.words = words};
  }

  /// False if the count could not be doubled.
  bool lengthen(int axis, int bytes) {
    int& count = shape_.counts[axis];
    const int before = count;
    const auto wanted = std::min<std::int64_t>(2 * count, problem_.axes[axis].extent);
    count = static_cast<int>(std::min<std::int64_t>(wanted, bytes / (this->bytes() / count)));
    lay_out();
    if (shape_.scratch_bytes() > scratch_limit(gpu_) || !counts_in_32_bits()) count = before;
    return count == wanted;
  }

  void even_out(int axis) {
    const Axis& along = problem_.axes[axis];
    const int multiple = sector_bytes / lowest_bit(along.pace(dst_operand) | sector_bytes);
    int& count = shape_.counts[axis];
    count = std::min(count, even_count(static_cast<int>(along.extent), count, multiple, 0));
  }

  [[nodiscard]] int bytes() const {
    return std::accumulate(shape_.counts.begin(), shape_.counts.end(), problem_.dst_word,
                           std::multiplies<>());
  }

  [[nodiscard]] bool counts_in_32_bits() const {
    for (int k = 0; k < max_operands; ++k) {
      std::int64_t span = 0;
      for (int axis = 0; axis < problem_.rank; ++axis)
        span += (shape_.counts[axis] - 1) * problem_.axes[axis].pace(k);
      if (span > std::numeric_limits<int>::max()) return false;
    }
    return true;
  }

  /// Scratch is in the destination's order. A warp that sweeps an input reaches different banks if
  /// its axes there are an odd number of them apart.
  void lay_out() {
    AxisSet in_warp = 0;
    for (int k = src_operand; k < max_operands; ++k) {
      int lanes = 1;
      for (const int axis : orders_[k]) {
        if (2 * lanes <= gpu_.warp_size) in_warp |= only(axis);
        lanes *= shape_.counts[axis];
      }
    }
    const int unit = std::max(bank_bytes, problem_.dst_word);
    int bytes = problem_.dst_word;
    for (int axis = 0; axis < problem_.rank; ++axis) {
      const bool pads = (in_warp & only(axis)) != 0 && shape_.counts[axis] > 1 && bytes >= 8 * unit;
      shape_.pitches[axis] = pads ? (ceil_div(bytes, unit) | 1) * unit : bytes;
      bytes = shape_.pitches[axis] * shape_.counts[axis];
    }
    shape_.image_bytes = round_up(bytes, pack_bytes);
  }

  const Problem& problem_;
  const GpuLimits& gpu_;
  std::array<AxisList, max_operands> orders_{order_of(problem_, dst_operand, 0),
                                             order_of(problem_, src_operand, 0),
                                             order_of(problem_, addend_operand, 0)};
  BrickShape shape_;
};

/// A brick is bound by memory, or by its seven loads and stores for each word.
float cost_of(const Problem& problem, const GpuModel& gpu, const BrickShape& shape) {
  const GpuTuning& tuning = gpu.tuning;
  const BricksPolicy& policy = gpu.bricks;
  Box box{};
  float words = 1;
  float bricks = 1;
  for (int k = 0; k < problem.rank; ++k) {
    box[k] = static_cast<float>(shape.counts[k]);
    words *= box[k];
    bricks *= static_cast<float>(ceil_div(problem.axes[k].extent, shape.counts[k]));
  }
  // For each brick.
  float bytes = 0;
  for (int k = 0; k < max_operands; ++k) {
    const auto [runs, sectors] = cover(problem, k, order_of(problem, k), box, sector_bytes);
    const float shared = sectors * sector_bytes - words * problem.dst_word;
    bytes += k == dst_operand
                 ? policy.dst_runs * runs * tuning.dst_run_bytes + shared
                 : policy.src_runs * runs * tuning.src_run_bytes + policy.shared_reads * shared;
  }
  // For each word of the problem.
  const float share = bricks / static_cast<float>(problem.words());
  bytes = bytes * share +
          policy.partial_sectors * tuning.partial_sector_bytes * partial_sectors_per_word(problem);
  const float memory = policy.overhead + policy.sectors * input_sectors(problem) +
                       bytes / problem.bytes_per_word() + policy.tail_bricks / bricks;
  const float accesses = policy.accesses * words * share / (tuning.cache_lines * problem.dst_word);
  return std::cbrt(memory * memory * memory + accesses * accesses * accesses) +
         gpu.all.scratch_start_bytes / problem.bytes();
}

/// A forced tile gives only a number of words.
std::array<int, 2> sizes_of(const Problem& problem, const BricksPolicy& policy, Tile forced) {
  if (forced.src == 0 || forced.dst == 0) return policy.bytes;
  const int largest = policy.bytes.back();
  const std::int64_t words = std::int64_t{forced.src} * forced.dst;
  const int bytes = static_cast<int>(std::min<std::int64_t>(words, largest / problem.dst_word)) *
                    problem.dst_word;
  return {bytes, bytes};
}

}  // namespace

bool suits_bricks(const Problem& problem) {
  // A sum that is stored twice must not be an input, which it can't be with other strides.
  return problem.operation.inputs == 2 && problem.operation.form <= Form::packed &&
         problem.rank > 1 && !problem.same_strides(dst_operand, src_operand) &&
         !problem.same_strides(dst_operand, addend_operand);
}

std::vector<Ranked<BrickShape>> cheapest_bricks(const Problem& problem, const TileLimits& limits) {
  const BricksPolicy& policy = limits.gpu.bricks;
  std::vector<Ranked<BrickShape>> list;
  for (const int bytes : sizes_of(problem, policy, limits.forced)) {
    for (const int dst_weight : {1, 4, 8}) {
      BrickShape shape = Grower(problem, limits.gpu.limits).grow(bytes, dst_weight);
      const int usual = std::min(shape.image_bytes > policy.large_team_bytes ? 256 : 128,
                                 limits.gpu.limits.team_size);
      shape.team_size = limits.team_size > 0 ? limits.team_size : usual;
      const auto same = [&](const auto& other) { return other.choice == shape; };
      if (std::none_of(list.begin(), list.end(), same))
        offer(list, list.size() + 1, cost_of(problem, limits.gpu, shape), shape);
    }
  }
  return list;
}

}  // namespace restride::detail

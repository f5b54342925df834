#include "gpu/common/cost.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "gpu/common/grid.hpp"

namespace restride::detail {
namespace {

/// How many of a run's two ends lie inside a sector, on average.
float partial_ends(int alignment, std::int64_t run_bytes) {
  return 2 - ratio(alignment + lowest_bit(alignment | run_bytes), sector_bytes);
}

}  // namespace

float partial_sectors(const GpuModel& gpu, int alignment, std::int64_t run_bytes) {
  return gpu.tuning.partial_sector_bytes / 2 * partial_ends(alignment, run_bytes) /
         static_cast<float>(run_bytes);
}

float partial_sectors_per_word(const Problem& problem) {
  const auto [axes, words, bytes] = dense_run(problem, dst_operand);
  const float ends = partial_ends(problem.alignment(dst_operand, first_axes(axes)), bytes);
  const float all = touched_bytes(problem, dst_operand, sector_bytes) / sector_bytes;
  return std::min(ends * ratio(problem.dst_word, bytes), all / problem.words());
}

float partial_share(const Problem& problem) {
  const float all = touched_bytes(problem, dst_operand, sector_bytes) / sector_bytes;
  return partial_sectors_per_word(problem) * problem.words() / all;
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

float repeats_from_memory(const Problem& problem, const GpuModel& gpu) {
  int repeated = 0;
  for (int operand = src_operand; operand < problem.operands(); ++operand) {
    std::int64_t apart = problem.bytes_per_word();
    for (const Axis& axis : std::span(problem.axes).first(problem.rank)) {
      if (axis.stride[operand] == 0) {
        if (apart > 3 * gpu.all.cached_bytes) repeated += problem.word(operand);
        break;
      }
      apart *= axis.extent;
    }
  }
  return ratio(repeated, problem.bytes_per_word());
}

}  // namespace restride::detail

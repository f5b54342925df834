#include "gpu/indexed/choice.hpp"

#include <algorithm>

#include "gpu/common/cost.hpp"
#include "gpu/common/grid.hpp"

namespace restride::detail {
namespace {

constexpr int page_bytes = 1 << 21;

/// An order is bound by memory, by either cache or by instruction issue. The factors were fitted to
/// the times of the likely orders of 1,600 strided calls on an H100.
float cost_of(const Problem& problem, const GpuModel& gpu, std::span<const Footprint> operands,
              const ThreadOrder& order) {
  constexpr float loads_in_a_store = 12;
  constexpr float run_weight = 7;
  constexpr float bytes_in_a_page = 2;  // Each further page in a load has its address translated.
  const GpuTuning& tuning = gpu.tuning;
  const auto warp = static_cast<float>(gpu.limits.warp_size);
  const auto own = static_cast<float>(order.own.count);
  const float team = std::min(order.threads, 256.F);
  const float wave = std::min(order.threads, gpu.limits.wave() / 4.F);
  const Box of_warp = order.box(warp, false);
  const Box of_team = order.box(team, true);
  const Box of_wave = order.box(wave, true);

  // For each word of the problem. A partial sector costs half, since it is fetched early.
  float lines = 0;
  float sectors = 0;
  float bytes = tuning.partial_sector_bytes / 2 * partial_sectors_per_word(problem);
  for (int k = 0; k < problem.operands(); ++k) {
    const Footprint& operand = operands[k];
    const auto in_flight = operand.cover(of_wave, sector_bytes);
    const float touched = in_flight.units / (wave * own);
    const float visits = run_weight * in_flight.runs / (wave * own);
    const float of_one_access = operand.cover(of_warp, cache_line_bytes).units / warp;
    bytes += 1.07F * touched * sector_bytes;
    if (k != dst_operand) {
      bytes += visits * tuning.src_run_bytes;
      bytes += bytes_in_a_page * (operand.cover(of_warp, page_bytes).units - 1) / warp;
      lines += of_one_access;
      sectors += operand.cover(of_team, sector_bytes).units / (team * own);
      continue;
    }
    // Stores are not merged before the second-level cache, so a sector that two warps share costs a
    // share of one that stays partial.
    const float stored = operand.cover(of_warp, sector_bytes).units / warp;
    const auto partial = [&](float all) {
      return std::clamp(2 * (all - static_cast<float>(problem.dst_word) / sector_bytes), 0.F, all);
    };
    bytes += visits * tuning.dst_run_bytes +
             tuning.partial_sector_bytes / 4 * std::max(0.F, partial(stored) - partial(touched));
    // One that two teams share is more likely to be fetched between their stores.
    const float by_teams = operand.cover(of_team, sector_bytes).units / (team * own);
    bytes += 0.75F * sector_bytes * std::max(0.F, by_teams - touched);
    lines += loads_in_a_store * of_one_access;
  }

  // Threads and words past an end keep no loads in flight.
  const float idle = order.threads * own / problem.words() - 1;
  const float memory = bytes / problem.bytes_per_word() + 0.8F * idle;
  const float issued =
      (20.F * order.size + 4.5F * most_words_per_thread(problem) * problem.operands()) *
      order.threads / problem.words();
  // The rates are for a pack in and a pack out, for each thread of a warp.
  const float words_in_unit = 2 * warp * pack_bytes / problem.bytes_per_word();
  float sum = 0;
  for (const float bound : {memory, lines * words_in_unit / tuning.cache_lines,
                            sectors * words_in_unit / tuning.cache_sectors,
                            4 * issued / warp * words_in_unit / tuning.instructions}) {
    sum += bound * bound * bound;
  }
  return std::cbrt(sum);
}

}  // namespace

std::vector<RankedOrder> cheapest_orders(const Problem& problem, const GpuModel& gpu,
                                         std::size_t count, float enough) {
  std::vector<RankedOrder> list;
  const std::array footprints{Footprint(problem, dst_operand), Footprint(problem, src_operand),
                              Footprint(problem, addend_operand)};
  for_each_order(problem, footprints, gpu.limits, [&](const ThreadOrder& order) {
    const float cost = cost_of(problem, gpu, footprints, order);
    const auto at = std::find_if(list.begin(), list.end(),
                                 [&](const RankedOrder& other) { return other.cost >= cost; });
    // Several ways lead to the same order.
    if (at == list.end() || at->cost != cost) list.insert(at, {cost, order});
    if (list.size() > count) list.pop_back();
    return cost >= enough;
  });
  return list;
}

}  // namespace restride::detail

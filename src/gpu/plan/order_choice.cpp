#include "gpu/plan/order_choice.hpp"

#include <algorithm>

#include "gpu/plan/cost.hpp"
#include "gpu/plan/grid.hpp"

namespace restride::detail {
namespace {

constexpr int cache_line_bytes = 128;

/// An order is bound by memory, by either cache, by instruction issue or by its threads' latency.
float cost_of(const Problem& problem, const GpuModel& gpu, std::span<const Footprint> operands,
              const ThreadOrder& order) {
  const GpuTuning& tuning = gpu.tuning;
  const auto warp = static_cast<float>(gpu.limits.warp_size);
  // The words that a thread moves, on average over those past an end too.
  const float words = static_cast<float>(problem.words()) / order.threads;
  const auto own = static_cast<float>(order.own.count);
  const float team = std::min(order.threads, 256.F);
  const float wave = std::min(order.threads, gpu.limits.wave() / 4.F);
  const Box of_warp = order.box(warp, false);
  const Box of_team = order.box(team, true);
  const Box of_wave = order.box(wave, true);

  // For each word of the problem.
  float lines = 0;
  float sectors = 0;
  float bytes = 0;
  for (int k = 0; k < problem.operands(); ++k) {
    const Footprint& operand = operands[k];
    const auto in_flight = operand.cover(of_wave, sector_bytes);
    const float touched = in_flight.units * sector_bytes / (wave * own);
    const bool written = k == dst_operand;
    lines += operand.cover(of_warp, cache_line_bytes).units / warp;
    bytes += touched + 2 * (written ? tuning.dst_run_bytes : tuning.src_run_bytes) *
                           in_flight.runs / (wave * own);
    // A sector that is written in part is read first. Stores are not merged before the second-level
    // cache.
    if (written) bytes += std::clamp(2 * (touched - problem.dst_word), 0.F, touched);
    sectors += written ? operand.cover(of_warp, sector_bytes).units / warp
                       : operand.cover(of_team, sector_bytes).units / (team * own);
  }

  const int most = most_words_per_thread(std::max(problem.dst_word, problem.src_word));
  const float issued = 50.F + 22.F * order.size + 4.F * most * problem.operands();
  const float resident = std::min(gpu.limits.multiprocessor_threads * 0.75F,
                                  order.threads / gpu.limits.multiprocessors);
  // The rates are for a pack in and a pack out, for each thread of a warp.
  const float words_in_unit = 2 * warp * pack_bytes / problem.bytes_per_word();
  return worst_of({1.04F * bytes / problem.bytes_per_word(),
                   lines * words_in_unit / tuning.cache_lines,
                   sectors * words_in_unit / tuning.cache_sectors,
                   issued / (warp * words) * words_in_unit * 4 / tuning.instructions,
                   (16 + 0.064F * issued) * words_in_unit / (tuning.latency * resident * words)});
}

}  // namespace

std::vector<RankedOrder> cheapest_orders(const Problem& problem, const GpuModel& gpu,
                                         std::size_t count, float enough) {
  std::vector<RankedOrder> list;
  if (problem.operation.form == Form::general) return list;
  const std::array footprints{Footprint(problem, dst_operand), Footprint(problem, src_operand),
                              Footprint(problem, addend_operand)};
  for_each_order(problem, footprints, gpu.limits.warp_size, [&](const ThreadOrder& order) {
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

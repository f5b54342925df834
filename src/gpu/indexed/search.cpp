// Lists the orders in which threads could take a problem's words, and ranks them.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <span>

#include "core/text.hpp"
#include "gpu/indexed/plan.hpp"

namespace restride::detail {
namespace {

class OrderBuilder {
 public:
  OrderBuilder(const Problem& problem, std::span<const AxisList> operands)
      : problem_(&problem), operands_(operands) {
    covered_.fill(1);
  }

  [[nodiscard]] std::int64_t left(int axis) const {
    return ceil_div(problem_->axes[axis].extent, covered_[axis]);
  }

  /// The axis with steps left along which an operand moves least; -1 if there is none.
  [[nodiscard]] int next_axis(int operand) const {
    for (const int axis : operands_[operand]) {
      if (problem_->axes[axis].stride[operand] != 0 && left(axis) > 1) return axis;
    }
    return -1;
  }

  /// The slowest axis with steps left along which an input is broadcast; -1 if there is none.
  [[nodiscard]] int repeated_axis() const {
    for (int axis = problem_->rank - 1; axis >= 0; --axis) {
      for (int k = src_operand; k < problem_->operands(); ++k) {
        if (problem_->axes[axis].stride[k] == 0 && left(axis) > 1) return axis;
      }
    }
    return -1;
  }

  /// Follows an operand until there are about this many threads.
  void reach_threads(int operand, int threads) {
    for (int axis = next_axis(operand); axis >= 0 && 1.5F * order_.threads <= threads;
         axis = next_axis(operand)) {
      take(axis, threads / order_.threads);
    }
  }

  /// Follows an operand until its runs are about this long.
  void reach_bytes(int operand, int bytes) {
    for (int axis = next_axis(operand); axis >= 0; axis = next_axis(operand)) {
      const auto run = static_cast<float>(covered_[axis] * problem_->axes[axis].pace(operand));
      if (1.5F * run > bytes) return;
      take(axis, bytes / run);
    }
  }

  /// Has teams that run together share a broadcast input's words.
  void reach_repeats(int sharers) {
    if (const int axis = repeated_axis(); axis >= 0) take(axis, sharers);
  }

  void give_words(int axis, std::int64_t most) {
    for (int k = 0; k < max_operands; ++k) {
      if (covered_[axis] * problem_->axes[axis].pace(k) > std::numeric_limits<int>::max()) most = 1;
    }
    order_.own = {axis, static_cast<int>(ceil_div(left(axis), ceil_div(left(axis), most))),
                  static_cast<int>(covered_[axis])};
    covered_[axis] *= order_.own.count;
  }

  /// Null if the kernel can't count it.
  const ThreadOrder* finish() {
    for (int axis = 0; axis < problem_->rank; ++axis) {
      if (left(axis) > 1) push(axis, left(axis));
    }
    return fits_ && order_.threads < 0x1.8p30F ? &order_ : nullptr;
  }

 private:
  /// A power of two keeps runs aligned, unless it would leave many threads past the axis's end.
  void take(int axis, float wanted) {
    const std::int64_t steps = left(axis);
    std::int64_t count = std::bit_floor(static_cast<unsigned>(1.42F * wanted));
    if (2 * steps <= 3 * count) {
      count = steps;
    } else if (round_up(steps, count) - steps > steps / 8) {
      count = steps <= 2 * count ? steps : ceil_div(steps, ceil_div(steps, count));
    }
    push(axis, count);
  }

  void push(int axis, std::int64_t count) {
    const OrderDigit* last = order_.size > 0 ? &order_.digits[order_.size - 1] : nullptr;
    if (last != nullptr && last->axis == axis &&
        std::int64_t{last->count} * last->spacing == covered_[axis]) {
      // The two become one digit, which need not pass the axis's end by more than it must.
      covered_[axis] = last->spacing;
      order_.threads /= static_cast<float>(last->count);
      count = std::min(count * last->count, left(axis));
      --order_.size;
    }
    fits_ = fits_ && order_.size < ThreadOrder::max_digits;
    if (fits_)
      order_.digits[order_.size++] = {axis, static_cast<int>(count),
                                      static_cast<int>(covered_[axis])};
    covered_[axis] *= count;
    order_.threads *= static_cast<float>(count);
  }

  const Problem* problem_;
  std::span<const AxisList> operands_;
  std::array<std::int64_t, max_axes> covered_;
  ThreadOrder order_;
  bool fits_ = true;
};

/// The orders worth considering, the destination's own first, for as long as `visit` returns true.
/// A problem of many axes has none.
void for_each_order(const Problem& problem, std::span<const AxisList> operands, const GpuModel& gpu,
                    const std::function<bool(const ThreadOrder&)>& visit) {
  if (problem.rank > ThreadOrder::max_digits - 2) return;
  const int last = problem.operands() - 1;
  const int warp_size = gpu.limits.warp_size;
  const bool repeats_far_apart = repeats_from_memory(problem, gpu) > 0;
  // A short call does better with more threads than with more words for each.
  const std::int64_t words =
      std::min<std::int64_t>(most_words_per_thread(problem),
                             std::max<std::int64_t>(4, 4 * problem.words() / gpu.limits.wave()));
  // Threads along the destination, and then along each input until they make a warp.
  for (const int lanes : {8 * warp_size, warp_size, 16, 8, 4}) {
    OrderBuilder warp(problem, operands);
    warp.reach_threads(dst_operand, lanes);
    for (int k = src_operand; k <= last; ++k) {
      const bool shares = k < last && warp.next_axis(k) != warp.next_axis(last);
      warp.reach_threads(k, shares ? std::min(2 * lanes, warp_size) : warp_size);
    }
    // Broadcast inputs may have run out of axes.
    warp.reach_threads(dst_operand, warp_size);
    int longest = 0;
    for (int axis = 1; axis < problem.rank; ++axis) {
      if (warp.left(axis) > warp.left(longest)) longest = axis;
    }
    AxisSet tried = 0;
    for (const int axis :
         {warp.next_axis(dst_operand), warp.next_axis(std::min(src_operand, last)),
          warp.next_axis(last), longest, repeats_far_apart ? warp.repeated_axis() : -1}) {
      if (axis < 0 || (tried & only(axis)) != 0) continue;
      tried |= only(axis);
      OrderBuilder builder = warp;
      builder.give_words(axis, words);
      // A team then reads whole sectors, and teams that run together use whole pages of memory.
      for (const int bytes : {2 * sector_bytes, gpu.orders.run_bytes}) {
        for (int k = last; k >= 0; --k) builder.reach_bytes(k, bytes);
      }
      if (repeats_far_apart) builder.reach_repeats(gpu.orders.sharers);
      const ThreadOrder* order = builder.finish();
      if (order != nullptr && !visit(*order)) return;
    }
  }
}

constexpr int page_bytes = 1 << 21;

/// For each thread, how often a warp goes on past its threads' own words, which `box` can't show.
float breaks(const ThreadOrder& order, int warp_size) {
  std::int64_t threads = 1;
  std::int64_t before_own = warp_size;
  for (const OrderDigit& digit : std::span(order.digits).first(order.size)) {
    threads *= digit.count;
    if (digit.axis == order.own.axis && digit.spacing < order.own.spacing) before_own = threads;
  }
  return (1 - ratio(lowest_bit(before_own | warp_size), warp_size)) / before_own;
}

/// An order is bound by memory, by either cache or by instruction issue.
float cost_of(const Problem& problem, const GpuModel& gpu, std::span<const AxisList> operands,
              const ThreadOrder& order) {
  const OrdersPolicy& policy = gpu.orders;
  const GpuTuning& tuning = gpu.tuning;
  const auto warp = static_cast<float>(gpu.limits.warp_size);
  const auto own = static_cast<float>(order.own.count);
  const float team = std::min(order.threads, static_cast<float>(gpu.all.team_size));
  const float wave = std::min(order.threads, gpu.limits.wave() / 4.F);
  const Box of_warp = order.box(warp, false);
  const Box of_team = order.box(team, true);
  const Box of_wave = order.box(wave, true);

  // For each word of the problem. A partial sector costs half, since it is fetched early.
  float lines = policy.lines_in_a_break * breaks(order, gpu.limits.warp_size);
  float sectors = 0;
  float bytes = tuning.partial_sector_bytes / 2 * partial_sectors_per_word(problem);
  for (int k = 0; k < problem.operands(); ++k) {
    const auto covered = [&](const Box& box, int unit) {
      return cover(problem, k, operands[k], box, unit);
    };
    const auto in_flight = covered(of_wave, sector_bytes);
    const float touched = in_flight.units / (wave * own);
    const float visits = policy.runs * in_flight.runs / (wave * own);
    const float of_one_access = covered(of_warp, cache_line_bytes).units / warp;
    bytes += policy.sectors * touched * sector_bytes;
    if (k != dst_operand) {
      const float delivered = 2 * covered(of_wave, 2 * sector_bytes).units / (wave * own);
      bytes += policy.other_halves * (delivered - touched) * sector_bytes;
      bytes += visits * tuning.src_run_bytes;
      bytes += policy.bytes_in_a_page * (covered(of_warp, page_bytes).units - 1) / warp;
      lines += of_one_access;
      sectors += covered(of_team, sector_bytes).units / (team * own) +
                 policy.sectors_in_a_line * of_one_access;
      continue;
    }
    bytes += visits * tuning.dst_run_bytes;
    // A sector that two teams share is likely to be fetched between their stores.
    const float by_teams = covered(of_team, sector_bytes).units / (team * own);
    bytes += policy.split_sectors * sector_bytes * std::max(0.F, by_teams - touched);
    lines += policy.loads_in_a_store * of_one_access;
  }

  // Threads and words past an end keep no loads in flight.
  const float idle = order.threads * own / problem.words() - 1;
  const float memory = bytes / problem.bytes_per_word() + policy.idle_threads * idle;
  const float issued =
      (10.5F * order.size + 3.5F * most_words_per_thread(problem) * problem.operands()) *
      order.threads / problem.words();
  // The rates are for a pack in and a pack out, for each thread of a warp.
  const float words_in_unit = 2 * warp * pack_bytes / problem.bytes_per_word();
  float sum = 0;
  for (const float bound : {memory, lines * words_in_unit / tuning.cache_lines,
                            sectors * words_in_unit / tuning.cache_sectors,
                            issued / warp * words_in_unit / tuning.instructions}) {
    sum += bound * bound * bound;
  }
  return std::cbrt(sum);
}

}  // namespace

Box ThreadOrder::box(float first_threads, bool all_words) const {
  Box box;
  box.fill(1);
  if (all_words) box[own.axis] = static_cast<float>(own.count);
  for (int k = 0; k < size && first_threads > 1; ++k) {
    const float count = std::min(first_threads, static_cast<float>(digits[k].count));
    box[digits[k].axis] *= count;
    first_threads /= count;
  }
  return box;
}

std::string to_string(const ThreadOrder& order) {
  std::string line = "threads";
  for (const OrderDigit& digit : std::span(order.digits).first(order.size)) {
    line += text(' ', digit.count, '@', digit.axis);
  }
  return line + text(", words ", order.own.count, '@', order.own.axis);
}

std::vector<Ranked<ThreadOrder>> cheapest_orders(const Problem& problem, const GpuModel& gpu,
                                                 std::size_t count, float enough) {
  std::vector<Ranked<ThreadOrder>> list;
  const std::array operands{order_of(problem, dst_operand), order_of(problem, src_operand),
                            order_of(problem, addend_operand)};
  for_each_order(problem, operands, gpu, [&](const ThreadOrder& order) {
    const float cost = cost_of(problem, gpu, operands, order);
    // Several ways lead to the same order.
    const auto same = [&](const auto& other) { return other.cost == cost; };
    if (std::none_of(list.begin(), list.end(), same)) offer(list, count, cost, order);
    return cost >= enough;
  });
  return list;
}

}  // namespace restride::detail

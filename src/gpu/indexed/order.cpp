#include "gpu/indexed/order.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/integers.hpp"
#include "core/text.hpp"
#include "gpu/common/cost.hpp"

namespace restride::detail {
namespace {

class Builder {
 public:
  Builder(const Problem& problem, std::span<const Footprint> operands)
      : problem_(&problem), operands_(operands) {
    covered_.fill(1);
  }

  [[nodiscard]] std::int64_t left(int axis) const {
    return ceil_div(problem_->axes[axis].extent, covered_[axis]);
  }

  /// The axis with steps left along which an operand moves least; -1 if there is none.
  [[nodiscard]] int next_axis(int operand) const {
    for (int k = 0; k < problem_->rank; ++k) {
      const int axis = operands_[operand].axis(k);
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
  void reach_repeats() {
    constexpr int sharers = 16;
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
    const Stretch* last = order_.size > 0 ? &order_.digits[order_.size - 1] : nullptr;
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
  std::span<const Footprint> operands_;
  std::array<std::int64_t, max_axes> covered_;
  ThreadOrder order_;
  bool fits_ = true;
};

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
  for (const Stretch& digit : std::span(order.digits).first(order.size)) {
    line += text(' ', digit.count, '@', digit.axis);
  }
  return line + text(", words ", order.own.count, '@', order.own.axis);
}

void for_each_order(const Problem& problem, std::span<const Footprint> operands,
                    const GpuLimits& gpu, const std::function<bool(const ThreadOrder&)>& visit) {
  if (problem.rank > ThreadOrder::max_digits - 2) return;
  const int last = problem.operands() - 1;
  const int warp_size = gpu.warp_size;
  const bool repeats_far_apart = repeats_from_memory(problem) > 0;
  // A short call does better with more threads than with more words for each.
  const std::int64_t words = std::min<std::int64_t>(
      most_words_per_thread(problem), std::max<std::int64_t>(4, 4 * problem.words() / gpu.wave()));
  // Threads along the destination, and then along each input until they make a warp.
  for (const int lanes : {8 * warp_size, warp_size, 16, 8, 4}) {
    Builder warp(problem, operands);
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
      Builder builder = warp;
      builder.give_words(axis, words);
      // A team then reads whole sectors, and teams that run together use whole pages of memory.
      for (const int bytes : {2 * sector_bytes, 256}) {
        for (int k = last; k >= 0; --k) builder.reach_bytes(k, bytes);
      }
      if (repeats_far_apart) builder.reach_repeats();
      const ThreadOrder* order = builder.finish();
      if (order != nullptr && !visit(*order)) return;
    }
  }
}

}  // namespace restride::detail

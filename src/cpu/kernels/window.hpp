// One side of a tile: the offsets of a stretch of a group's positions.
#pragma once

#include "cpu/kernels/walk.hpp"

namespace restride::detail::cpu {

class Window {
 public:
  /// The period of the axes that wrap within the window, and where in it the window starts. That
  /// fixes the offsets.
  using Pattern = std::pair<std::int64_t, std::int64_t>;

  /// The tables are kept if they would come out the same, as they mostly do.
  void place(const Problem& problem, const AxisList& group, std::int64_t first,
             std::int64_t count) {
    if (first == first_ && count == count_) return;
    Odometer odometer(problem, group, first);
    origin_ = odometer.offset();
    first_ = first;
    count_ = count;
    const Pattern pattern = pattern_of(problem, group, odometer, count);
    // A window within fewer axes is the start of one that has more, if their phases agree.
    const bool same = pattern == pattern_ ||
                      (pattern.first < pattern_.first && first % pattern_.first == pattern_.second);
    if (same && count <= filled_) return;
    pattern_ = pattern;
    fill(problem, group, odometer);
  }

  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] std::int64_t count() const { return count_; }

  [[nodiscard]] Pattern pattern() const { return pattern_; }

  /// The first position's offsets. All others count from these.
  [[nodiscard]] const Strides& origin() const { return origin_; }
  [[nodiscard]] const std::int64_t* offsets(int operand) const { return offsets_[operand].data(); }
  /// No offset is above this.
  [[nodiscard]] std::int64_t highest(int operand) const { return highest_[operand]; }

 private:
  static Pattern pattern_of(const Problem& problem, const AxisList& group, const Odometer& odometer,
                            std::int64_t count) {
    std::int64_t period = 1;
    std::int64_t phase = 0;
    for (int k = 0; k + 1 < group.rank; ++k) {
      const std::int64_t start = phase + odometer.index(k) * period;
      const std::int64_t longer = period * problem.axes[group[k]].extent;
      if (start + count <= longer) break;
      period = longer;
      phase = start;
    }
    return {period, phase};
  }

  void fill(const Problem& problem, const AxisList& group, Odometer& odometer) {
    const Strides stride = group.rank > 0 ? problem.axes[group[0]].stride : Strides{};
    const int operands = problem.operands();
    filled_ = count_;
    highest_ = {};
    for (std::int64_t done = 0; done < count_;) {
      const std::int64_t steps = std::min(odometer.ahead(), count_ - done);
      for (int o = 0; o < operands; ++o) {
        const std::int64_t start = odometer.offset()[o] - origin_[o];
        std::int64_t* out = offsets_[o].data() + done;
        for (std::int64_t k = 0; k < steps; ++k) out[k] = start + k * stride[o];
        highest_[o] = std::max({highest_[o], start, out[steps - 1]});
      }
      odometer.advance(steps);
      done += steps;
    }
  }

  std::int64_t first_ = -1;
  std::int64_t count_ = 0;
  std::int64_t filled_ = 0;  ///< The tables serve any count up to this.
  Pattern pattern_;
  Strides origin_;
  Strides highest_;
  std::array<std::array<std::int64_t, max_side + spare_columns(1)>, max_operands> offsets_;
};

struct PlacedTile {
  Window down;
  Window across;      ///< The columns that are buffered, which may start before the tile's own.
  std::int64_t left;  ///< The tile's own columns.
  std::int64_t right;
  Pointers corner;  ///< The cell where both windows start.

  [[nodiscard]] TileMove move_of(int operand, int cell, std::byte* to, std::int64_t pitch) const {
    return {to,
            pitch,
            corner[operand],
            down.offsets(operand),
            across.offsets(operand),
            down.count(),
            across.count(),
            cell};
  }
};

}  // namespace restride::detail::cpu

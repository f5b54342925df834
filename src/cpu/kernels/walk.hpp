// The outer loops: each takes a range of a problem to the kernels.
#pragma once

#include <algorithm>

#include "cpu/kernels/kernels.hpp"
#include "cpu/kernels/launch.hpp"

namespace restride::detail::cpu {

struct Job {
  const Problem& problem;
  const Blocking& blocking;
  Pointers pointers;  ///< The place of a missing input holds the operand before it.
  bool streaming;
  const KernelSet& kernels;
  const Steps& steps;
};

void walk_runs(const Job& job, Range range);
void walk_strided(const Job& job, Range range);
void walk_cells(const Job& job, Range words);
void walk_tiles(const Job& job, Range tiles);

/// The word at or before this one, within its row, that starts a cache line of the destination.
std::int64_t line_start(const Job& job, std::int64_t word);

/// Counts through a group's axes, and keeps each operand's offset.
class Odometer {
 public:
  Odometer(const Problem& problem, const AxisList& group, std::int64_t position)
      : rank_(group.rank) {
    for (int k = 0; k < rank_; ++k) {
      const Axis& axis = problem.axes[group[k]];
      axes_[k] = &axis;
      const bool fits = position < axis.extent;
      index_[k] = fits ? position : position % axis.extent;
      position = fits ? 0 : position / axis.extent;
      move(axis, index_[k]);
    }
  }

  [[nodiscard]] const Strides& offset() const { return offset_; }
  [[nodiscard]] std::int64_t index(int k) const { return index_[k]; }

  /// The steps before the first axis wraps.
  [[nodiscard]] std::int64_t ahead() const { return rank_ > 0 ? axes_[0]->extent - index_[0] : 1; }

  /// By at most `ahead()` steps. The end wraps to the start.
  void advance(std::int64_t steps = 1) {
    for (int k = 0; k < rank_; ++k, steps = 1) {
      const Axis& axis = *axes_[k];
      if (index_[k] + steps < axis.extent) {
        index_[k] += steps;
        move(axis, steps);
        return;
      }
      move(axis, -index_[k]);
      index_[k] = 0;
    }
  }

 private:
  void move(const Axis& axis, std::int64_t steps) {
    for (int o = 0; o < max_operands; ++o) offset_[o] += steps * axis.stride[o];
  }

  int rank_;
  std::array<const Axis*, max_axes> axes_;
  std::array<std::int64_t, max_axes> index_;
  Strides offset_{};
};

inline Pointers operator+(const Pointers& pointers, const Strides& offset) {
  return {pointers[0] + offset[0], pointers[1] + offset[1], pointers[2] + offset[2]};
}

inline Strides times(const Strides& strides, std::int64_t steps) {
  return {strides[0] * steps, strides[1] * steps, strides[2] * steps};
}

/// Ends a thread's writing.
inline void finish(const Job& job, WriteState& state) {
  state.release();
  if (job.streaming) job.kernels.drain();
}

}  // namespace restride::detail::cpu

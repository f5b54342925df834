// The order in which the indexed kernel's threads take a problem's words.
//
// A thread's number is a mixed-radix one whose digits are stretches of axes, and the thread moves a
// few words, evenly spaced along one axis. So it divides once for all of them, and a team can cover
// a box that is compact in every operand, with the first-level cache in place of a tile's scratch.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string>

#include "core/problem.hpp"
#include "gpu/common/footprint.hpp"
#include "gpu/common/model.hpp"

namespace restride::detail {

/// `count` positions on an axis, `spacing` steps apart.
struct Stretch {
  int axis;
  int count;
  int spacing;
};

/// The most words that a thread takes. For a copy, about a sector's worth keeps enough loads in
/// flight, and more would only spread a wave of threads over more of memory.
constexpr int most_words_per_thread(int dst_word, int src_word, bool two_inputs) {
  const int widest = std::max(dst_word, src_word);
  const int in_registers = widest <= 8 ? 8 : 4;
  if (two_inputs) return in_registers;
  return std::min(widest <= 2 ? 16 : in_registers, sector_bytes / std::min(dst_word, src_word));
}

inline int most_words_per_thread(const Problem& problem) {
  if (problem.operation.form == Form::general) return 1;
  return most_words_per_thread(problem.dst_word, problem.src_word, problem.operands() > 2);
}

struct ThreadOrder {
  static constexpr int max_digits = 15;

  int size = 0;
  std::array<Stretch, max_digits> digits;  ///< Fastest first. An axis's last may pass its end.
  Stretch own{0, 1, 1};                    ///< A thread's words.
  float threads = 1;

  /// What the first so many threads cover, with one word each or with all of them.
  [[nodiscard]] Box box(float first_threads, bool all_words) const;
};

std::string to_string(const ThreadOrder& order);

/// The orders worth considering, the destination's own first, for as long as `visit` returns true.
/// A problem of many axes has none.
void for_each_order(const Problem& problem, std::span<const Footprint> operands,
                    const GpuLimits& gpu, const std::function<bool(const ThreadOrder&)>& visit);

}  // namespace restride::detail

// The plan of the family that moves each word from and to a computed offset.
//
// A thread's number is a mixed-radix one whose digits are stretches of axes, and the thread moves a
// few words, evenly spaced along one axis. So it divides once for all of them, and a team can cover
// a box that is compact in every operand, with the first-level cache in place of a tile's scratch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpu/common/cost.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"

namespace restride::detail {

/// `count` positions on an axis, `spacing` steps apart.
struct OrderDigit {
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
  std::array<OrderDigit, max_digits> digits;  ///< Fastest first. An axis's last may pass its end.
  OrderDigit own{0, 1, 1};                    ///< A thread's words.
  float threads = 1;

  /// What the first so many threads cover, with one word each or with all of them.
  [[nodiscard]] Box box(float first_threads, bool all_words) const;
};

std::string to_string(const ThreadOrder& order);

/// At most `count`, the cheapest first. One that costs less than `enough` ends the search.
std::vector<Ranked<ThreadOrder>> cheapest_orders(const Problem& problem, const GpuModel& gpu,
                                                 std::size_t count, float enough = 0);

struct Indexed {
  enum class Variant {
    brief,    ///< One word a thread, at 32-bit offsets, with which a short call ends soonest.
    ordered,  ///< Several, in a `ThreadOrder`.
    general,  ///< One word a thread, for any operation, and with no order for any rank.
  };

  /// A launch pays for the size of its arguments. A piece has at most 30 axes.
  static constexpr int most_digits(Variant variant) {
    return variant == Variant::brief     ? 9
           : variant == Variant::ordered ? ThreadOrder::max_digits
                                         : 30;
  }

  /// Each digit has a weight for each operand, and one that adds up the thread's places on the axes
  /// whose ends it may pass. Those are fields of one number, the axis of its own words lowest.
  static constexpr int places = max_operands;

  struct OwnWords {
    int step[max_operands] = {};  ///< In 32 bits, so that an address takes one instruction.
    int count = 1;
    Divisor spacing;
    int extent = 1;  ///< Of their axis.
    int own_field = 0;
    bool prefetches = false;  ///< Their sectors in the destination.
    std::int64_t bias = 0;    ///< Makes each other field overflow at its axis's end,
    std::int64_t ends = 0;    ///< into these bits.
  };

  Variant variant = Variant::general;
  int threads = 0;
  OwnWords words;
  Radix<std::int64_t, places + 1, 30> digits;
  std::optional<ThreadOrder> order;
};

/// Whether a thread for each word ends as soon as anything could.
bool is_brief(const Problem& problem, const GpuModel& gpu);

/// Without an order, a thread takes one word. Fills in the grid's groups, and its team size if that
/// is zero.
Indexed plan_indexed(const Problem& problem, const GpuModel& gpu,
                     const std::optional<ThreadOrder>& order, Grid& grid);

}  // namespace restride::detail

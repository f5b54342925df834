// The plan of the family that moves each word from and to a computed offset.
#pragma once

#include <cstdint>
#include <optional>

#include "core/problem.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"
#include "gpu/indexed/order.hpp"

namespace restride::detail {

struct Indexed {
  enum class Walk {
    brief,    ///< One word a thread, with which a short call ends soonest.
    ordered,  ///< Several, in a `ThreadOrder`.
    general,  ///< One word a thread, for any operation, and with no order for any rank.
  };

  /// A launch pays for the size of its arguments. A piece has at most 30 axes.
  static constexpr int most_digits(Walk walk) {
    return walk == Walk::brief ? 9 : walk == Walk::ordered ? ThreadOrder::max_digits : 30;
  }

  /// Each digit has a weight for each operand, and one that adds up the thread's places on the axes
  /// whose ends it may pass. Those are fields of one number, the axis of its own words lowest.
  static constexpr int places = max_operands;

  struct Words {
    int step[max_operands] = {};  ///< In 32 bits, so that an address takes one instruction.
    int count = 1;
    Divisor spacing;
    int extent = 1;  ///< Of their axis.
    int own_field = 0;
    bool prefetches = false;  ///< Their sectors in the destination.
    std::int64_t bias = 0;    ///< Makes each other field overflow at its axis's end,
    std::int64_t ends = 0;    ///< into these bits.
  };

  Walk walk = Walk::general;
  int threads = 0;
  Words words;
  Radix<std::int64_t, places + 1, 30> digits;
  std::optional<ThreadOrder> order;
};

/// Whether a thread for each word ends as soon as anything could.
bool is_brief(const Problem& problem, const GpuLimits& gpu);

/// Without an order, a thread takes one word. Fills in the grid's groups, and its team size if that
/// is zero.
Indexed plan_indexed(const Problem& problem, const GpuLimits& gpu,
                     const std::optional<ThreadOrder>& order, Grid& grid);

}  // namespace restride::detail

// How a batch is shared out. A GPU reads these from its memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include <restride/detail/argument.hpp>
#include <restride/detail/call.hpp>

#include "core/portable.hpp"

namespace restride::detail {

/// The entry of `Shifts` for an operand in no parameter. Parameter k has entry k + 1.
inline constexpr std::uint8_t stays = 0;

/// The bytes from each parameter to its argument.
struct Shifts {
  std::int64_t bits = 0;  ///< Of them all together.
  std::int64_t of[max_parameters + 1] = {};
};

/// A problem at the addresses that it was listed with.
struct alignas(16) Part {
  std::byte* at[max_operands];
  std::uint32_t shape;  ///< The problem's number or, for a GPU, its place in a table, in packs.
  std::uint8_t moves[max_operands];  ///< With which entry of the `Shifts`.

  /// With no branch for a batch that has no parameters: on an H100 one costs small boxes 8%.
  [[nodiscard]] RESTRIDE_FUNCTION Part shifted(const Shifts& shifts) const {
    Part part = *this;
    RESTRIDE_UNROLL
    for (int k = 0; k < max_operands; ++k) part.at[k] += shifts.of[moves[k]];
    return part;
  }
};

/// What one team, or one thread of a CPU, does at a time: a range of a part's words or tiles.
///
/// Parts whose rows interleave in the destination run *abreast*, so that neighbouring threads write
/// neighbouring words. They follow each other in the list, and the range then counts rows.
struct alignas(16) Task {
  static constexpr int max_abreast = 4;
  static constexpr std::uint32_t alone = 1;
  /// The range is one of other tasks, each of which must end before the next begins.
  static constexpr std::uint32_t in_turn = 0;

  int part = 0;
  int first = 0;
  int end = 0;
  std::uint32_t widths = alone;  ///< Words in a row of each part, one byte each.
};

}  // namespace restride::detail

// How a batch is shared out. A GPU reads these from its memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include <restride/detail/call.hpp>

namespace restride::detail {

/// A problem at its addresses.
struct alignas(16) Part {
  std::byte* at[max_operands];
  std::int64_t shape;  ///< The problem's number or, for a GPU, its place in a table.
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

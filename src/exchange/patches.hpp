// Where one rank's pieces meet everybody's.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "exchange/directory.hpp"

namespace restride::detail::exchange {

inline constexpr std::int64_t max_boxes = 1 << 22;

/// Elements that one piece wants and another owns.
struct Patch {
  std::array<int, 2> ranks;  ///< On each side.
  std::array<int, 2> pieces;
  int field;
  Words numbers;  ///< The extents, and then the first index within each side's piece.

  [[nodiscard]] Indices extents() const { return Indices(numbers).first(numbers.size() / 3); }
  [[nodiscard]] Indices start(Side side) const {
    return Indices(numbers).subspan((1 + side) * (numbers.size() / 3), numbers.size() / 3);
  }
};

/// Those that `rank` has a part in, once each. Any two ranks list theirs in the same order. Throws
/// `Error` if an element of its `pieces` has a second owner, or past `max_boxes`.
std::vector<Patch> find_patches(const Directory& directory, const Pieces& pieces, int rank);

}  // namespace restride::detail::exchange

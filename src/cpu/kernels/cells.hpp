// Copies a few adjacent bytes without a call or a loop over words.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "cpu/plan/limits.hpp"
#include "ops/visit.hpp"

namespace restride::detail::cpu {

/// A cell of exactly `Piece` bytes, or of more, whose last piece overlaps the one before.
template <int Piece, bool Exact>
void move_cell(std::byte* to, const std::byte* from, std::int64_t bytes) {
  std::memcpy(to, from, Piece);
  if constexpr (!Exact) {
    const std::int64_t last = bytes - Piece;
    if constexpr (Piece > lane_bytes) {
      for (std::int64_t at = Piece; at < last; at += Piece) std::memcpy(to + at, from + at, Piece);
    }
    std::memcpy(to + last, from + last, Piece);
  }
}

/// Calls `use` with the two constants that `move_cell` needs for this size.
template <class Use>
auto with_cell_size(std::int64_t bytes, const Use& use) {
  const auto floor =
      static_cast<int>(std::bit_floor<std::uint64_t>(std::min<std::int64_t>(bytes, 32)));
  return with_constant<1, 2, 4, 8, 16, 32>(floor, [&](auto piece) {
    return piece() == bytes ? use(piece, std::true_type{}) : use(piece, std::false_type{});
  });
}

}  // namespace restride::detail::cpu

// Runs the byte shuffles that a Gatherer has worked out.
#pragma once

#include "cpu/kernels/simd/vector.hpp"

namespace restride::detail::cpu {

/// Does so many stripes from this row on, which share the loads of each window and its picks.
template <class Isa, int Stripes>
[[gnu::always_inline]] inline void shuffle_stripes(const TileMove& s, const ShuffleMove& all,
                                                   std::int64_t row, Prefetcher& prefetcher) {
  constexpr int bytes = Isa::bytes;
  using Bytes = Simd<Isa, std::uint8_t, bytes>;
  using Register = typename Bytes::Type;
  // NOLINTBEGIN(modernize-avoid-c-arrays): std::array is not of this Isa.
  const std::byte* from[Stripes];
  Register first[Stripes] = {};
#pragma GCC unroll 4
  for (int n = 0; n < Stripes; ++n) from[n] = s.src + s.down[row + n * all.stripe_rows];
  const ShuffleMove::Load* window = all.windows;
  const auto* picks = reinterpret_cast<const std::byte*>(all.picks);
  std::byte* to = s.buffer + row * s.pitch;
  const std::int64_t step = all.stripe_rows * s.pitch;
  for (std::int64_t k = 0; k < all.vectors; ++k) {
    Register vectors[Stripes] = {};
    // NOLINTEND(modernize-avoid-c-arrays)
    do {
#pragma GCC unroll 4
      for (int n = 0; n < Stripes; ++n) {
        Register lanes;
        if constexpr (Isa::window_bytes < bytes) {
          lanes = reinterpret_cast<Register>(
              Isa::load_lanes(from[n] + window->offset, from[n] + window->second));
        } else {
          lanes = Bytes::load(from[n] + window->offset);
        }
        vectors[n] |= Isa::pick(lanes, Bytes::load(picks));
      }
      picks += bytes;
    } while (!window++->last);
#pragma GCC unroll 4
    for (int n = 0; n < Stripes; ++n) {
      Bytes::store(to + n * step + k * bytes, vectors[n]);
      if (k == 0) first[n] = vectors[n];
    }
    prefetcher.advance(std::int64_t{Stripes} * bytes);
  }
  // A stripe's last vector may have run into the next one's first.
#pragma GCC unroll 4
  for (int n = 1; n < Stripes; ++n) {
    if (all.vectors > 1) Bytes::store(to + n * step, first[n]);
  }
}

template <class Isa>
void shuffle(const TileMove& move, const ShuffleMove& steps, Prefetcher& shared) {
  const TileMove s = move;
  const ShuffleMove all = steps;
  Prefetcher prefetcher = shared;
  std::int64_t row = 0;
  for (; row + joint_stripes * all.stripe_rows <= s.rows; row += joint_stripes * all.stripe_rows)
    shuffle_stripes<Isa, joint_stripes>(s, all, row, prefetcher);
  for (; row + all.stripe_rows <= s.rows; row += all.stripe_rows)
    shuffle_stripes<Isa, 1>(s, all, row, prefetcher);
  shared = prefetcher;
}

template <class Isa>
constexpr ShuffleKernel select_shuffle() {
  if constexpr (Isa::window_bytes > 0) return &shuffle<Isa>;
  return nullptr;
}

}  // namespace restride::detail::cpu

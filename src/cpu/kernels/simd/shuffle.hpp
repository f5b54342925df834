// Runs the byte shuffles that a Gatherer has worked out.
#pragma once

#include "cpu/kernels/simd/vector.hpp"

namespace restride::detail::cpu {

template <class Isa>
void shuffle(const TileMove& move, const ShuffleMove& steps, Prefetcher& shared) {
  constexpr int bytes = Isa::bytes;
  using Bytes = Simd<Isa, std::uint8_t, bytes>;
  const TileMove s = move;
  const ShuffleMove all = steps;
  Prefetcher prefetcher = shared;
  for (std::int64_t i = 0; i + all.stripe_rows <= s.rows; i += all.stripe_rows) {
    const std::byte* from = s.src + s.down[i];
    const ShuffleMove::Window* window = all.windows;
    const auto* picks = reinterpret_cast<const std::byte*>(all.picks);
    std::byte* to = s.buffer + i * s.pitch;
    for (std::int64_t k = 0; k < all.vectors; ++k, to += bytes) {
      typename Bytes::Type vector{};
      do {
        typename Bytes::Type lanes;
        if constexpr (Isa::window_bytes < bytes) {
          lanes = reinterpret_cast<decltype(lanes)>(
              Isa::load_lanes(from + window->offset, from + window->second));
        } else {
          lanes = Bytes::load(from + window->offset);
        }
        vector |= Isa::pick(lanes, Bytes::load(picks));
        picks += bytes;
      } while (!window++->last);
      Bytes::store(to, vector);
      prefetcher.advance(bytes);
    }
  }
  shared = prefetcher;
}

template <class Isa>
constexpr ShuffleKernel select_shuffle() {
  if constexpr (Isa::window_bytes > 0) return &shuffle<Isa>;
  return nullptr;
}

}  // namespace restride::detail::cpu

// Copies from a source that is not dense. Each stands where an operation does, so that its words go
// from the registers to the destination with no buffer between.
#pragma once

#include "cpu/kernels/simd/operations.hpp"

namespace restride::detail::cpu {

/// The words are at `a` plus each offset of the table `b`.
template <class Isa, int Size>
struct ListedVector {
  static constexpr int dst_word = Size;
  static constexpr int src_word = 0;
  static constexpr int addend_word = sizeof(std::int64_t);

  [[gnu::always_inline]] static Bytes<Isa> at(const std::byte* a, const std::byte* b) {
    const auto* offsets = reinterpret_cast<const std::int64_t*>(b);
    if constexpr (Size < lane_bytes) {
      return reinterpret_cast<Bytes<Isa>>(
          words(a, offsets, std::make_integer_sequence<int, Isa::bytes / Size>{}));
    } else if constexpr (Size < Isa::bytes) {
      return reinterpret_cast<Bytes<Isa>>(Isa::load_lanes(a + offsets[0], a + offsets[1]));
    } else {
      return Simd<Isa, std::uint8_t>::load(a + offsets[0]);
    }
  }

 private:
  template <int... K>
  [[gnu::always_inline]] static auto words(const std::byte* a, const std::int64_t* offsets,
                                           std::integer_sequence<int, K...>) {
    return Vector<Word<Size>, Isa::bytes>{Simd<Isa, Word<Size>, Size>::load(a + offsets[K])[0]...};
  }
};

/// Every word is the one at `a`.
template <class Isa, int Size>
struct RepeatedVector {
  static constexpr int dst_word = Size;
  static constexpr int src_word = 0;

  [[gnu::always_inline]] static Bytes<Isa> at(const std::byte* a, const std::byte* /*b*/) {
    constexpr std::int64_t zeros[Isa::bytes] = {};  // NOLINT(modernize-avoid-c-arrays)
    return ListedVector<Isa, Size>::at(a, reinterpret_cast<const std::byte*>(zeros));
  }
};

}  // namespace restride::detail::cpu

// Words and packs as plain bits, and their loads and stores.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/portable.hpp"
#include "core/problem.hpp"

namespace restride::detail {

static_assert(std::endian::native == std::endian::little, "packs are assembled by shifting");

/// Bytes in 32-bit registers, aligned for the widest access.
template <int Bytes>
struct alignas(Bytes < 4            ? 4
               : Bytes < pack_bytes ? Bytes
                                    : pack_bytes) Bits {
  static constexpr int size = (Bytes + 3) / 4;
  std::uint32_t at[size];
};

using Pack = Bits<pack_bytes>;

template <int Bytes>
using Word = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t,
                                          std::conditional_t<Bytes == 8, std::uint64_t, Pack>>>>;

template <Dtype Type>
inline constexpr int bytes_of = static_cast<int>(size_of(Type));

template <Dtype Type>
using WordOf = Word<bytes_of<Type>>;

template <class W, int Bytes>
RESTRIDE_FUNCTION W get(const Bits<Bytes>& bits, int k) {
  constexpr int width = sizeof(W);
  if constexpr (width == pack_bytes) {
    return {{bits.at[4 * k], bits.at[4 * k + 1], bits.at[4 * k + 2], bits.at[4 * k + 3]}};
  } else if constexpr (width == 8) {
    return std::uint64_t{bits.at[2 * k + 1]} << 32 | bits.at[2 * k];
  } else {
    return static_cast<W>(bits.at[k * width / 4] >> (k * width % 4 * 8));
  }
}

/// Words must be set in ascending order.
template <class W, int Bytes>
RESTRIDE_FUNCTION void set(Bits<Bytes>& bits, int k, W word) {
  constexpr int width = sizeof(W);
  if constexpr (width == pack_bytes) {
    RESTRIDE_UNROLL
    for (int n = 0; n < Pack::size; ++n) bits.at[4 * k + n] = word.at[n];
  } else if constexpr (width == 8) {
    bits.at[2 * k] = static_cast<std::uint32_t>(word);
    bits.at[2 * k + 1] = static_cast<std::uint32_t>(word >> 32);
  } else {
    const int shift = k * width % 4 * 8;
    std::uint32_t& slot = bits.at[k * width / 4];
    slot = (shift > 0 ? slot : 0) | (std::uint32_t{word} << shift);
  }
}

/// The address must be aligned for `T`.
template <class T>
RESTRIDE_FUNCTION T load(const std::byte* from) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const T*>(from);
#else
  T value;
  memcpy(&value, __builtin_assume_aligned(from, alignof(T)), sizeof(T));
  return value;
#endif
}

template <class T>
RESTRIDE_FUNCTION void store(std::byte* to, const T& value) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<T*>(to) = value;
#else
  memcpy(__builtin_assume_aligned(to, alignof(T)), &value, sizeof(T));
#endif
}

RESTRIDE_FUNCTION int low_bits(const std::byte* address, int power_of_two) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) & (power_of_two - 1));
}

/// A word of any size at any address, in the start of a pack.
RESTRIDE_FUNCTION Pack load_word(const std::byte* from, int bytes) {
  Pack word{};
  if (bytes == 8 && low_bits(from, 8) == 0) {
    set(word, 0, load<std::uint64_t>(from));
  } else if (bytes >= 4 && low_bits(from, 4) == 0) {
    RESTRIDE_UNROLL
    for (int k = 0; k < Pack::size; ++k)
      word.at[k] = 4 * k < bytes ? load<std::uint32_t>(from + 4 * k) : 0;
  } else {
    RESTRIDE_UNROLL
    for (int k = 0; k < pack_bytes; ++k) {
      if (k == bytes) break;
      set(word, k, load<std::uint8_t>(from + k));
    }
  }
  return word;
}

RESTRIDE_FUNCTION void store_word(std::byte* to, int bytes, const Pack& word) {
  if (bytes == 8 && low_bits(to, 8) == 0) return store(to, get<std::uint64_t>(word, 0));
  if (bytes == 2 && low_bits(to, 2) == 0) return store(to, get<std::uint16_t>(word, 0));
  const bool whole = bytes >= 4 && low_bits(to, 4) == 0;
  RESTRIDE_UNROLL
  for (int k = 0; k < pack_bytes; ++k) {
    if (k == bytes) break;
    if (!whole) store(to + k, get<std::uint8_t>(word, k));
    if (whole && k % 4 == 0) store(to + k, word.at[k / 4]);
  }
}

}  // namespace restride::detail

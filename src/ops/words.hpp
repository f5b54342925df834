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
struct alignas(Bytes < pack_bytes ? Bytes : pack_bytes) Bits {
  static constexpr int size = Bytes / 4;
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
    return bits;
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
    bits = word;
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

}  // namespace restride::detail

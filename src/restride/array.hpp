#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace restride {

inline constexpr int max_rank = 8;

/// `opaque` is any other trivially copyable type: it can be copied, but not added or converted.
/// Unsigned integers add as `i32` and `i64` do, since both wrap. Complex types go by total bits.
enum class Dtype { opaque, u8, f16, bf16, i32, f32, i64, f64, c64, c128 };

/// Where an array lives. Both the host and the device can reach `pinned` and `managed` memory.
enum class Memory { host, pinned, device, managed };

std::string_view to_string(Dtype dtype);
std::string_view to_string(Memory memory);

/// Bytes in one element; 0 for `opaque`.
constexpr std::size_t size_of(Dtype dtype) {
  switch (dtype) {
    case Dtype::u8:
      return 1;
    case Dtype::f16:
    case Dtype::bf16:
      return 2;
    case Dtype::i32:
    case Dtype::f32:
      return 4;
    case Dtype::i64:
    case Dtype::f64:
    case Dtype::c64:
      return 8;
    case Dtype::c128:
      return 16;
    default:
      return 0;
  }
}

/// A strided array whose rank and type are known only at run time. It owns nothing, and every
/// function that takes a View takes one of these as well.
struct Array {
  void* data = nullptr;
  Dtype dtype = Dtype::opaque;
  std::size_t element_size = 0;
  Memory memory = Memory::host;
  bool read_only = false;
  int rank = 0;
  std::array<std::int64_t, max_rank> extents{};
  std::array<std::int64_t, max_rank> strides{};  ///< In elements, and never negative.
};

/// Throws `Error` if the two lists differ in length or are longer than `max_rank`.
Array make_array(void* data, Dtype dtype, Memory memory, std::span<const std::int64_t> extents,
                 std::span<const std::int64_t> strides);

/// An array of `opaque` elements of this many bytes.
Array make_array(void* data, std::size_t element_size, Memory memory,
                 std::span<const std::int64_t> extents, std::span<const std::int64_t> strides);

/// Either of the above, read-only.
template <class T, class Type>
requires std::is_const_v<T> Array make_array(T* data, Type type, Memory memory,
                                             std::span<const std::int64_t> extents,
                                             std::span<const std::int64_t> strides) {
  Array array =
      make_array(const_cast<void*>(static_cast<const void*>(data)), type, memory, extents, strides);
  array.read_only = true;
  return array;
}

namespace detail {

/// The types that a copy converts between.
constexpr bool is_real(Dtype dtype) {
  return dtype == Dtype::f16 || dtype == Dtype::bf16 || dtype == Dtype::f32 || dtype == Dtype::f64;
}

constexpr bool on_host(Memory memory) { return memory == Memory::host || memory == Memory::pinned; }

}  // namespace detail
}  // namespace restride

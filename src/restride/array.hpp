#pragma once

// A missing file stops the compiler at once. After an #error it would go on, for hundreds more.
#if __cplusplus <= 201703L
#include "restride needs C++20, so compile with -std=c++20"
#endif

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace restride {

inline constexpr int max_rank = 32;

/// `opaque` is any other trivially copyable type: it can be copied, but not added or converted.
/// Complex types go by total bits.
// clang-format off
enum class Dtype {
  opaque, u8, f16, bf16, i32, f32, i64, f64, c64, c128, boolean, i8, i16, u16, u32, u64
};
// clang-format on

/// Where an array lives. Both the host and the device can reach `pinned` and `managed` memory.
enum class Memory { host, pinned, device, managed };

std::string_view to_string(Dtype dtype);
std::string_view to_string(Memory memory);

/// Bytes in one element; 0 for `opaque`.
constexpr std::size_t size_of(Dtype dtype) {
  constexpr std::array<std::size_t, 16> sizes{0, 1, 2, 2, 4, 4, 8, 8, 8, 16, 1, 1, 2, 2, 4, 8};
  const auto index = static_cast<std::size_t>(dtype);
  return index < sizes.size() ? sizes[index] : 0;
}

/// A strided array whose rank and type are known only at run time. It owns nothing. `data` is
/// the element whose indices are all zero, at any alignment.
struct Array {
  void* data = nullptr;
  Dtype dtype = Dtype::opaque;
  std::size_t element_size = 0;
  Memory memory = Memory::host;
  bool read_only = false;
  int rank = 0;
  std::array<std::int64_t, max_rank> extents{};
  std::array<std::int64_t, max_rank> strides{};  ///< In elements, and of either sign.
  std::size_t stride_unit = 0;  ///< If not zero, strides count this many bytes instead.

  /// An input's values are its elements, conjugated if so, times the factor.
  std::complex<double> factor = 1;
  bool conjugate = false;
  bool has_factor = false;  ///< Even a factor of 1 then decides the working type, as others do.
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

/// The four floating-point types.
constexpr bool is_real(Dtype dtype) {
  return dtype == Dtype::f16 || dtype == Dtype::bf16 || dtype == Dtype::f32 || dtype == Dtype::f64;
}

constexpr bool is_complex(Dtype dtype) { return dtype == Dtype::c64 || dtype == Dtype::c128; }

constexpr bool on_host(Memory memory) { return memory == Memory::host || memory == Memory::pinned; }

}  // namespace detail
}  // namespace restride

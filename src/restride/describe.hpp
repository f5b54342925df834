// Turns Views into run-time descriptions, and catches type mistakes on the way.
#pragma once

#include <Kokkos_Core.hpp>

#include <bit>
#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <restride/array.hpp>
#include <restride/compat.hpp>
#include <restride/detail/spaces.hpp>

namespace restride {

template <class T>
concept View = Kokkos::is_view<T>::value;

template <class T>
concept Operand = View<T> || std::same_as<T, Array>;

namespace detail {

template <class T, class Real>
inline constexpr bool is_complex_of =
    std::is_same_v<T, Kokkos::complex<Real>> || std::is_same_v<T, std::complex<Real>>;

template <class T>
constexpr Dtype find_dtype() {
  if (is_half<T>) return Dtype::f16;
  if (is_bhalf<T>) return Dtype::bf16;
  if (std::is_same_v<T, float>) return Dtype::f32;
  if (std::is_same_v<T, double>) return Dtype::f64;
  if (is_complex_of<T, float>) return Dtype::c64;
  if (is_complex_of<T, double>) return Dtype::c128;
  if (std::is_same_v<T, bool>) return Dtype::boolean;
  if (std::is_integral_v<T> && sizeof(T) <= 8) {
    using enum Dtype;
    return (std::is_signed_v<T> ? std::array{i8, i16, i32, i64}
                                : std::array{u8, u16, u32, u64})[std::countr_zero(sizeof(T))];
  }
  return Dtype::opaque;
}

template <class T>
inline constexpr bool is_kokkos_complex = false;
template <class Real>
inline constexpr bool is_kokkos_complex<Kokkos::complex<Real>> = std::is_trivially_copyable_v<Real>;

template <class Layout>
inline constexpr bool is_strided =
    std::is_same_v<Layout, Kokkos::LayoutLeft> || std::is_same_v<Layout, Kokkos::LayoutRight> ||
    std::is_same_v<Layout, Kokkos::LayoutStride>;

}  // namespace detail

template <class T>
inline constexpr Dtype dtype_of = detail::find_dtype<std::remove_cv_t<T>>();

namespace detail {

/// Kokkos's half and complex types declare copy operations, but are plain bits all the same.
template <class T>
inline constexpr bool is_plain_bits =
    std::is_trivially_copyable_v<T> || dtype_of<T> != Dtype::opaque || is_kokkos_complex<T>;

/// One value on the host, as an array of rank 0.
template <class T>
Array describe_value(const T& value) {
  static_assert(is_plain_bits<T>, "restride: the element type must be trivially copyable");
  return {const_cast<T*>(&value), dtype_of<T>, sizeof(T), Memory::host, true};
}

}  // namespace detail

inline const Array& describe(const Array& array) { return array; }

template <View V>
Array describe(const V& view) {
  using Value = typename V::non_const_value_type;
  static_assert(detail::is_plain_bits<Value>,
                "restride: the element type must be trivially copyable");
  static_assert(detail::is_strided<typename V::array_layout>,
                "restride: the layout must be LayoutLeft, LayoutRight or LayoutStride");
  Array array;
  array.data = const_cast<Value*>(view.data());
  array.dtype = dtype_of<Value>;
  array.element_size = sizeof(Value);
  array.memory = detail::memory_of<typename V::memory_space>();
  array.read_only = std::is_const_v<typename V::value_type>;
  array.rank = detail::rank_of<V>;
  if constexpr (detail::rank_of<V> != 0) {
    for (int axis = 0; axis < array.rank; ++axis) {
      array.extents[axis] = static_cast<std::int64_t>(view.extent(axis));
      array.strides[axis] = static_cast<std::int64_t>(view.stride(axis));
    }
  }
  return array;
}

}  // namespace restride

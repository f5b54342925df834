// Adaptors give another description of the same memory. They move nothing, they compose, and every
// operation takes what they return: an `Array`, which for a View also holds that. Negative axes
// count from the last.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include <restride/describe.hpp>
#include <restride/detail/adapt.hpp>
#include <restride/detail/owner.hpp>

namespace restride {
namespace detail {

/// An array of the operand's extents.
template <class X>
Array outline_of(const X& x) {
  if constexpr (IsTaken<X>) {
    return unfold(x.whole, x.list).rest;
  } else {
    return describe(x);
  }
}

/// In older Kokkos, a View of `Kokkos::Array`s holds their scalars.
template <class V>
concept HoldsScalars =
    View<V> && !std::is_same_v<typename V::pointer_type, typename V::value_type*>;

template <HoldsScalars V>
Array describe_scalars(const V& view) {
  constexpr auto count = static_cast<std::int64_t>(V::value_type::size());
  static_assert(rank_of<V> == 0 || std::is_same_v<typename V::array_layout, Kokkos::LayoutRight>,
                "restride: this Kokkos keeps a Kokkos::Array together only in LayoutRight");
  Array array = describe_element(view.data(), memory_of<typename V::memory_space>());
  array.read_only = std::is_const_v<typename V::value_type>;
  for (; array.rank < rank_of<V>; ++array.rank) {
    array.extents[array.rank] = static_cast<std::int64_t>(view.extent(array.rank));
    array.strides[array.rank] = static_cast<std::int64_t>(view.stride(array.rank)) * count;
  }
  array.extents[array.rank] = count;
  array.strides[array.rank++] = 1;
  return array;
}

}  // namespace detail

/// An input whose values are `factor` times those of `x`. The factor is real or complex.
template <class Factor, Operand X>
auto scaled(const Factor& factor, const X& x) {
  if constexpr (requires { factor.imag(); }) {
    return detail::adapted(x, [&](const Array& array) {
      return detail::scale({static_cast<double>(factor.real()), static_cast<double>(factor.imag())},
                           array);
    });
  } else {
    return detail::adapted(
        x, [&](const Array& array) { return detail::scale(static_cast<double>(factor), array); });
  }
}

/// An input whose values are the complex conjugates.
template <Operand X>
auto conjugated(const X& x) {
  return detail::adapted(x, [&](const Array& array) { return detail::conjugate(array); });
}

/// As NumPy's `transpose`: axis `i` of the result is axis `axes[i]` of `x`.
template <Operand X>
auto transposed(const X& x, const Axes& axes) {
  return detail::adapted(x, [&](const Array& array) { return detail::permuted(array, axes); });
}

/// With the axes in reverse order.
template <Operand X>
auto transposed(const X& x) {
  return transposed(x, detail::axes_backwards(detail::outline_of(x)));
}

/// As NumPy's `flip`: backwards along each of these axes.
template <Operand X>
auto flipped(const X& x, const Axes& axes) {
  return detail::adapted(x, [&](const Array& array) { return detail::flip(array, axes); });
}

/// Backwards along every axis.
template <Operand X>
auto flipped(const X& x) {
  return flipped(x, detail::axes_backwards(detail::outline_of(x)));
}

/// As NumPy's `broadcast_to`: `x` is repeated along new leading axes, and along those of extent 1.
template <Operand X>
auto broadcast(const X& x, const Axes& extents) {
  return detail::adapted(x, [&](const Array& array) { return detail::stretch(array, extents); });
}

/// To the extents of another operand.
template <Operand X, Operand Like>
auto broadcast(const X& x, const Like& like) {
  return broadcast(x, detail::shape_of(detail::outline_of(like)));
}

/// As NumPy's `reshape`, with the last index running fastest whatever the layout. One extent may be
/// -1. Throws `Error` where no strides describe the result.
template <Operand X>
auto reshaped(const X& x, const Axes& extents) {
  return detail::adapted(x, [&](const Array& array) { return detail::reshape(array, extents); });
}

/// Places `first`, `first + step` and so on along an axis, `count` in all. The step has either
/// sign.
template <Operand X>
auto sliced(const X& x, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1) {
  return detail::adapted(
      x, [&](const Array& array) { return detail::slice(array, axis, first, count, step); });
}

/// Elements that consist of nothing but `T`s, seen as a further last axis. A View's elements need
/// not be trivially copyable.
template <class T, Operand X>
auto components(const X& x) {
  if constexpr (detail::IsTaken<X>) {
    X result = x;
    static_cast<Array&>(result.whole) = components<T>(x.whole);
    return result;
  } else if constexpr (detail::HoldsScalars<X>) {
    static_assert(std::is_same_v<T, typename X::value_type::value_type>,
                  "restride: the components must have the Kokkos::Array's type");
    return detail::holding(x, detail::describe_scalars(x));
  } else if constexpr (detail::ViewLike<X>) {
    using Element = typename detail::Known<X>::Element;
    static_assert(std::is_standard_layout_v<Element> && sizeof(Element) % sizeof(T) == 0,
                  "restride: the elements must consist of whole components");
    using Part = std::conditional_t<std::is_const_v<Element>, const T, T>;
    Array array = detail::describe_view(x, reinterpret_cast<Part*>(x.data()));
    array.dtype = dtype_of<Element>;
    array.element_size = sizeof(Element);
    return detail::holding(x, detail::split_elements(array, dtype_of<T>, sizeof(T)));
  } else {
    return detail::holding(x, detail::split_elements(describe(x), dtype_of<T>, sizeof(T)));
  }
}

}  // namespace restride

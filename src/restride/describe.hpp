// Turns containers into run-time descriptions, and catches type mistakes on the way.
#pragma once

#include <Kokkos_Core.hpp>

#include <array>
#include <bit>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <restride/array.hpp>
#include <restride/compat.hpp>
#include <restride/detail/containers.hpp>
#include <restride/detail/owner.hpp>
#include <restride/detail/spaces.hpp>
#include <restride/error.hpp>

namespace restride {

/// A View, DynRankView, OffsetView, DualView, mdspan or Array, or what an adaptor makes of one.
template <class T>
concept Operand = detail::Typed<T> || std::derived_from<T, Array> || detail::IsTaken<T>;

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
template <class A, class B>
inline constexpr bool is_plain_bits<std::pair<A, B>> = (is_plain_bits<A> && is_plain_bits<B>);
template <class A, class B>
requires(!std::is_void_v<B>)  //
    inline constexpr bool is_plain_bits<Kokkos::pair<A, B>> = (is_plain_bits<A> &&
                                                               is_plain_bits<B>);

/// An array of rank 0.
template <class T>
Array describe_element(T* data, Memory memory) {
  using Value = std::remove_const_t<T>;
  static_assert(is_plain_bits<Value>, "restride: the element type must be trivially copyable");
  return {const_cast<Value*>(data), dtype_of<T>, sizeof(T), memory, std::is_const_v<T>};
}

template <class T>
Array describe_value(const T& value) {
  return describe_element(&value, Memory::host);
}

/// `data` is the View's, as the type that its elements are taken for.
template <ViewLike V, class T>
Array describe_view(const V& view, T* data) {
  static_assert(is_strided<typename V::traits::array_layout>,
                "restride: the layout must be LayoutLeft, LayoutRight or LayoutStride");
  Array array = describe_element(data, memory_of<typename V::traits::memory_space>());
  if constexpr (rank_of<V> != 0) {
    array.rank = rank_of<V>;
    if constexpr (DynRankView<V>) array.rank = static_cast<int>(view.rank());
    view.stride(array.strides.data());
    // Kokkos writes the span after the strides.
    for (int axis = array.rank; axis <= rank_of<V>; ++axis) array.strides[axis] = 0;
    for (int axis = 0; axis < array.rank; ++axis) {
      array.extents[axis] = static_cast<std::int64_t>(view.extent(axis));
    }
  }
  return array;
}

}  // namespace detail

inline const Array& describe(const Array& array) { return array; }

/// An OffsetView's indices count from its first element.
template <detail::ViewLike V>
Array describe(const V& view) {
  return detail::describe_view(view, view.data());
}

template <detail::IsTaken T>
Array describe(const T& /*taken*/) {
  static_assert(!detail::IsTaken<T>,
                "restride: a taken operand is for a single call or an adaptor; an Array, a plan, a "
                "batch, an exchange and a second list can't hold its list");
  return {};
}

/// The side that was modified last, or the device's. It is read-only, since a write through it
/// would not be marked.
template <detail::DualView V>
Array describe(const V& dual) {
  Array array = dual.need_sync_device() ? describe(dual.view_host()) : describe(dual.view_device());
  array.read_only = true;
  return array;
}

/// An mdspan whose elements lie in `memory`.
template <detail::Mdspan S>
Array describe(const S& span, Memory memory) {
  using Element = typename S::element_type;
  constexpr int rank = detail::Known<S>::rank;
  static_assert(rank <= max_rank, "restride: the rank is past max_rank");
  static_assert(S::is_always_strided(), "restride: an mdspan's layout must be strided");
  static_assert(std::is_same_v<typename S::reference, Element&>,
                "restride: an mdspan's accessor must return plain references");
  auto* const data = static_cast<Element*>(span.data_handle());
  Array array = detail::describe_element(data, memory);
  array.rank = rank;
  if constexpr (rank != 0) {
    for (int axis = 0; axis < rank; ++axis) {
      array.extents[axis] = static_cast<std::int64_t>(span.extent(axis));
      array.strides[axis] = static_cast<std::int64_t>(span.stride(axis));
    }
  }
  if (span.empty() || data == nullptr) return array;
  // Kokkos's accessors, which name a space, abort if the host can't reach it.
  if constexpr (!requires { typename S::accessor_type::memory_space; }) {
    const auto last = static_cast<std::size_t>(span.mapping().required_span_size() - 1);
    if (std::addressof(span.accessor().access(span.data_handle(), last)) != data + last) {
      throw Error("restride: an mdspan's accessor must find element i at data_handle() + i");
    }
  }
  const auto first = std::apply(span.mapping(), std::array<typename S::index_type, rank>{});
  array.data = const_cast<detail::ValueOf<S>*>(data + first);
  return array;
}

/// It lies in the `memory_space` of its accessor, or on the host if that names none.
template <detail::Mdspan S>
Array describe(const S& span) {
  using Space = typename detail::Known<S>::MemorySpace;
  return describe(
      span,
      detail::memory_of<std::conditional_t<std::is_void_v<Space>, Kokkos::HostSpace, Space>>());
}

namespace detail {

/// What `edit` makes of an operand's description.
template <class X, class Edit>
auto adapted(const X& x, const Edit& edit) {
  if constexpr (IsTaken<X>) {
    const Unfolded parts = unfold(x.whole, x.list);
    X result = x;
    fold(result.whole, result.list, {edit(parts.rest), edit(parts.indices)});
    return result;
  } else {
    return holding(x, edit(describe(x)));
  }
}

}  // namespace detail

}  // namespace restride

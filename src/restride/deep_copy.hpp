// Stands in for every overload of `Kokkos::deep_copy`. The types decide whether restride or Kokkos
// does the work, so a call that restride takes compiles no kernel.
#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>

#include <restride/describe.hpp>
#include <restride/detail/as_kokkos.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/detail/fill.hpp>

namespace restride {
namespace detail {

namespace kokkos {

// The containers' overloads may be declared later, so the calls are unqualified.
using Kokkos::deep_copy;

template <class... Args>
concept Takes = requires(Args&... args) {
  deep_copy(args...);
};

template <class Space, class Dst, class Src>
constexpr bool takes() {
  if constexpr (ExecutionSpace<Space>) {
    return Takes<const Space, Dst, const Src>;
  } else {
    return Takes<Dst, const Src>;
  }
}

template <class Space, class Dst, class Src>
void call([[maybe_unused]] const Space& exec, Dst& dst, const Src& src) {
  if constexpr (ExecutionSpace<Space>) {
    deep_copy(exec, dst, src);
  } else {
    deep_copy(dst, src);
  }
}

}  // namespace kokkos

/// Such as Sacado's Views, whose elements are not what `data()` points to.
template <class Traits>
concept Customized =
    !std::is_void_v<typename Traits::specialize> || bool{Traits::impl_is_customized};

template <class V>
concept PlainView = (View<V> || DynRankView<V>)&&!Customized<typename V::traits> &&
                    is_strided<typename V::traits::array_layout> &&
                    !bool{V::traits::memory_traits::is_atomic} &&
                    !std::is_volatile_v<ValueOf<V>> && is_plain_bits<ValueOf<V>>;

/// Whether restride gives the value of an assignment. Kokkos's half types convert by way of
/// `float`, and so may round twice.
template <class To, class From>
constexpr bool assigns_alike() {
  if (std::is_same_v<To, From>) return true;
  constexpr Dtype to = dtype_of<To>;
  constexpr Dtype from = dtype_of<From>;
  if (to == Dtype::opaque || from == Dtype::opaque) return false;
  if (is_half<To> || is_bhalf<To>) return from == Dtype::f32;
  if (is_half<From> || is_bhalf<From>) return to == Dtype::f32;
  return is_complex(to) || !is_complex(from);
}

/// Kokkos 3 copies what two DynRankViews of unequal extents have in common.
template <class Space, class Dst, class Src>
concept Clips = KOKKOS_VERSION < 40000 && std::is_same_v<Space, AnySpace> &&
                (DynRankView<Dst> || DynRankView<Src>);

template <class Space, class Dst, class Src>
concept PlainCopy = PlainView<Dst> && PlainView<Src> &&
                    (assigns_alike<ValueOf<Dst>, ValueOf<Src>>()) &&
                    !Clips<Space, Dst, Src>;

/// An element of several words takes `fill` several passes, and Kokkos one.
template <class Dst, class Value>
concept PlainFill =
    PlainView<Dst> && !Operand<Value> && std::is_convertible_v<const Value&, ValueOf<Dst>> &&
    (fill_word(sizeof(ValueOf<Dst>)) == sizeof(ValueOf<Dst>));

template <class Space, class Dst, class Src>
void route(const Space& exec, const Dst& dst, const Src& src) {
  if constexpr (DualView<Dst> && DualView<Src>) {
    Dst handle = dst;  // Copies share their flags.
    if (src.need_sync_device()) {
      route(exec, dst.view_host(), src.view_host());
      handle.modify_host();
    } else {
      route(exec, dst.view_device(), src.view_device());
      handle.modify_device();
    }
  } else if constexpr (OffsetView<Dst>) {
    route(exec, dst.view(), src);
  } else if constexpr (OffsetView<Src> && ViewLike<Dst>) {
    route(exec, dst, src.view());
  } else if constexpr (PlainCopy<Space, Dst, Src>) {
    copy_as_kokkos(exec, dst, src);
  } else if constexpr (PlainFill<Dst, Src>) {
    fill_as_kokkos(exec, dst, static_cast<ValueOf<Dst>>(src));
  } else {
    kokkos::call(exec, dst, src);
  }
}

/// Which overload takes a call. A handle may be const; an object is a scalar, a Bitset or an
/// UnorderedMap; `elements` are given a value of their own type.
enum class Into { nothing, handle, object, elements };

template <class Space, class Dst, class... Src>
constexpr Into into() {
  // NOLINTBEGIN(bugprone-branch-clone): joined, the conditions would all be instantiated.
  if constexpr (sizeof...(Src) != 1) {
    return Into::nothing;
  } else if constexpr (DualView<Dst> && (DualView<Src> && ...)) {
    return Into::handle;
  } else if constexpr (ViewLike<Dst> && (std::is_same_v<Src, ValueOf<Dst>> && ...)) {
    return Into::elements;
  } else if constexpr (ViewLike<Dst> &&
                       ((ViewLike<Src> || std::is_convertible_v<const Src&, ValueOf<Dst>>)&&...)) {
    return Into::handle;
  } else if constexpr (kokkos::takes<Space, const Dst, Src...>()) {
    return Into::handle;
  } else {
    return kokkos::takes<Space, Dst, Src...>() ? Into::object : Into::nothing;
  }
  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace detail

// An unqualified `deep_copy` must go on meaning what it did. So argument-dependent lookup can't see
// this namespace, and the source is a pack of one, which loses a tie with any other overload. A
// function object would clash with Kokkos's functions where both namespaces are in use.
namespace drop_in {

template <class Dst, class... Src>
requires(detail::into<detail::AnySpace, Dst, Src...>() == detail::Into::handle)  //
    void deep_copy(const Dst& dst, const Src&... src) {
  detail::route(detail::AnySpace{}, dst, src...);
}

template <ExecutionSpace Space, class Dst, class... Src>
requires(detail::into<Space, Dst, Src...>() == detail::Into::handle)  //
    void deep_copy(const Space& exec, const Dst& dst, const Src&... src) {
  detail::route(exec, dst, src...);
}

template <class Dst, class... Src>
requires(detail::into<detail::AnySpace, Dst, Src...>() == detail::Into::object)  //
    void deep_copy(Dst& dst, const Src&... src) {
  detail::kokkos::call(detail::AnySpace{}, dst, src...);
}

template <ExecutionSpace Space, class Dst, class... Src>
requires(detail::into<Space, Dst, Src...>() == detail::Into::object)  //
    void deep_copy(const Space& exec, Dst& dst, const Src&... src) {
  detail::kokkos::call(exec, dst, src...);
}

// These two also take a value in braces. As a reference, it would tie with Kokkos's.

template <class Dst, class Value = detail::ValueOf<Dst>>
requires(detail::into<detail::AnySpace, Dst, Value>() == detail::Into::elements)  //
    void deep_copy(const Dst& dst, Value value) {
  detail::route(detail::AnySpace{}, dst, value);
}

template <ExecutionSpace Space, class Dst, class Value = detail::ValueOf<Dst>>
requires(detail::into<Space, Dst, Value>() == detail::Into::elements)  //
    void deep_copy(const Space& exec, const Dst& dst, Value value) {
  detail::route(exec, dst, value);
}

}  // namespace drop_in

using namespace drop_in;

}  // namespace restride

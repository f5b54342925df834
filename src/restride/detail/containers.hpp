// Recognizes the containers by their members, so that none of their headers is needed, and tells
// what their types know.
#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

#include <restride/compat.hpp>

namespace restride {

template <class T>
concept View = Kokkos::is_view<T>::value;

namespace detail {

template <class T>
concept DynRankView = requires {
  typename T::drvtraits;
};

template <class T>
concept OffsetView = requires(const T& x) {
  x.begins();
  { x.view() } -> View;
};

template <class T>
concept DualView = requires(const T& x) {
  x.view_host();
  x.view_device();
  x.need_sync_device();
};

/// The containers that have one View's data. Since Kokkos 5 they have an mdspan's members too.
template <class T>
concept ViewLike = View<T> || DynRankView<T> || OffsetView<T>;

template <class T>
concept Mdspan = !ViewLike<T> && requires(const T& x) {
  typename T::extents_type;
  x.mapping();
  x.accessor();
  x.data_handle();
};

/// What `taken` returns.
template <class T>
concept IsTaken = requires {
  T::has_unique_list;
};

inline constexpr int unknown_rank = -1;

/// A type that is known only at run time is `void`.
template <class T>
struct Known {
  using Element = void;
  using MemorySpace = void;
  static constexpr int rank = unknown_rank;
};

template <ViewLike T>
struct Known<T> {
  using Element = typename T::traits::value_type;
  using MemorySpace = typename T::traits::memory_space;
  static constexpr int rank = DynRankView<T> ? unknown_rank : rank_of<T>;
};

template <DualView T>
struct Known<T> : Known<typename T::t_dev> {
  using MemorySpace = void;
};

template <class Accessor>
struct SpaceOfAccessor : std::type_identity<void> {};

template <class Accessor>
requires(!std::is_same_v<typename Accessor::memory_space, Kokkos::AnonymousSpace>)  //
    struct SpaceOfAccessor<Accessor> : std::type_identity<typename Accessor::memory_space> {
};

template <Mdspan T>
struct Known<T> {
  using Element = typename T::element_type;
  using MemorySpace = typename SpaceOfAccessor<typename T::accessor_type>::type;
  static constexpr int rank = static_cast<int>(T::rank());
};

template <class T>
using ValueOf = std::remove_const_t<typename Known<T>::Element>;

template <class T>
concept Typed = !std::is_void_v<ValueOf<T>>;

}  // namespace detail
}  // namespace restride

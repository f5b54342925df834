// What keeps an operand's memory alive.
#pragma once

#include <concepts>
#include <memory>
#include <string>

#include <restride/array.hpp>
#include <restride/detail/containers.hpp>
#include <restride/detail/lists.hpp>

namespace restride::detail {

/// What an adaptor makes of a container that counts its users.
template <class Container>
struct Adapted : Array {
  Container container;
};

template <class T>
concept IsAdapted = std::same_as<T, Adapted<decltype(T::container)>>;

/// It is no `Array`, which would lose the list.
template <class Whole, class List, bool IsUnique>
struct Taken {
  static constexpr bool has_unique_list = IsUnique;

  Whole whole;
  IndexList list;
  List indices;
};

template <class List>
struct Unique {
  List list;
};

/// Another description of `x`'s memory, which holds it if `x` does.
template <class X>
auto holding([[maybe_unused]] const X& x, const Array& array) {
  if constexpr (IsAdapted<X>) {
    return X{array, x.container};
  } else if constexpr (ViewLike<X> || DualView<X>) {
    return Adapted<X>{array, x};
  } else {
    return array;
  }
}

/// Empty for an operand that has none.
template <class X>
std::string label_of([[maybe_unused]] const X& x) {
  if constexpr (IsTaken<X>) return label_of(x.whole);
  if constexpr (IsAdapted<X>) return label_of(x.container);
  if constexpr (DualView<X>) return x.view_device().label();
  if constexpr (ViewLike<X>) return x.label();
  return {};
}

/// Null for an operand that owns nothing.
template <class X>
std::shared_ptr<const void> owner_of([[maybe_unused]] const X& x) {
  if constexpr (IsAdapted<X>) return owner_of(x.container);
  if constexpr (DualView<X>) return std::make_shared<X>(x);
  if constexpr (ViewLike<X>) {
    if (x.use_count() > 0) return std::make_shared<X>(x);
  }
  return nullptr;
}

}  // namespace restride::detail

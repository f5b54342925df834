// Builds a Call from Views or Arrays. What the types show to be wrong fails to compile; Arrays get
// the same checks at run time.
#pragma once

#include <type_traits>

#include <restride/describe.hpp>
#include <restride/detail/adapt.hpp>
#include <restride/detail/call.hpp>
#include <restride/detail/spaces.hpp>

namespace restride::detail {

/// Stands for the execution space of a blocking call, which the library picks.
struct AnySpace {};

template <class Space, class T>
constexpr bool reaches() {
  if constexpr (View<T> && ExecutionSpace<Space>) {
    return can_access<Space, typename T::memory_space>;
  }
  return true;
}

template <class Dst>
constexpr void check_destination() {
  if constexpr (View<Dst>) {
    static_assert(!std::is_const_v<typename Dst::value_type>,
                  "restride: the destination must not be const");
  }
}

template <class To, class From>
constexpr void check_conversion() {
  static_assert(std::is_same_v<To, From> ||
                    (dtype_of<To> != Dtype::opaque && dtype_of<From> != Dtype::opaque),
                "restride: only numbers convert; other elements must have one type");
  static_assert(is_complex(dtype_of<To>) || !is_complex(dtype_of<From>),
                "restride: a complex number does not convert to a real one");
}

template <class Dst, class Src>
constexpr void check_input() {
  check_destination<Dst>();
  if constexpr (View<Dst> && View<Src>) {
    static_assert(rank_of<Dst> == rank_of<Src>, "restride: the Views must have the same rank");
    check_conversion<typename Dst::non_const_value_type, typename Src::non_const_value_type>();
  }
}

template <class Dst, class Src>
Call copy_call(const Dst& dst, const Src& src) {
  check_input<Dst, Src>();
  return {Verb::copy, 2, {describe(dst), describe(src)}};
}

template <class Dst, class Src>
Call permute_call(const Dst& dst, const Src& src, const Axes& axes) {
  check_input<Dst, Src>();
  return {Verb::copy, 2, {describe(dst), permuted(describe(src), axes)}};
}

template <class Dst, class Src>
constexpr void check_addend() {
  check_input<Dst, Src>();
  if constexpr (View<Src>) {
    static_assert(dtype_of<typename Src::value_type> != Dtype::opaque,
                  "restride: add takes numbers");
  }
}

template <class Space, class C, class A, class B>
Call add_call(const C& c, const A& a, const B& b) {
  check_addend<C, A>();
  check_addend<C, B>();
  static_assert(reaches<Space, C>() && reaches<Space, A>() && reaches<Space, B>(),
                "restride: the execution space must reach all three operands of add");
  return {Verb::add, 3, {describe(c), describe(a), describe(b)}};
}

/// The call refers to `value`. Numbers are converted by the library, as a copy converts them.
template <class Dst, class Value>
Call fill_call(const Dst& dst, const Value& value) {
  check_destination<Dst>();
  if constexpr (View<Dst>) check_conversion<typename Dst::non_const_value_type, Value>();
  return {Verb::fill, 1, {describe(dst), describe_value(value)}};
}

}  // namespace restride::detail

// Builds a Call from Views or Arrays. What the types show to be wrong fails to compile; Arrays get
// the same checks at run time.
#pragma once

#include <type_traits>

#include <restride/describe.hpp>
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

template <class Dst, class Src>
constexpr void check_pair() {
  if constexpr (View<Dst>) {
    static_assert(!std::is_const_v<typename Dst::value_type>,
                  "restride: the destination must not be const");
  }
  if constexpr (View<Dst> && View<Src>) {
    static_assert(rank_of<Dst> == rank_of<Src>, "restride: the Views must have the same rank");
  }
}

template <class Space, class Dst, class Src>
Call copy_call(const Dst& dst, const Src& src) {
  check_pair<Dst, Src>();
  if constexpr (View<Dst> && View<Src>) {
    using To = typename Dst::non_const_value_type;
    using From = typename Src::non_const_value_type;
    constexpr bool same_complex = dtype_of<To> == dtype_of<From> &&
                                  (dtype_of<To> == Dtype::c64 || dtype_of<To> == Dtype::c128);
    static_assert(std::is_same_v<To, From> || same_complex ||
                      (is_real(dtype_of<To>) && is_real(dtype_of<From>)),
                  "restride: a copy needs one element type, or two of f16, bf16, f32 and f64");
  }
  constexpr bool to = reaches<Space, Dst>();
  constexpr bool from = reaches<Space, Src>();
  static_assert((to && from) || ((to || from) && std::is_same_v<Space, DeviceExec>),
                "restride: the execution space can't reach the Views; a copy between host and "
                "device takes the device's execution space");
  return {Verb::copy, 2, {describe(dst), describe(src)}};
}

template <class Space, class Dst, class Src>
Call permute_call(const Dst& dst, const Src& src, const Axes& axes) {
  Call call = copy_call<Space>(dst, src);
  call.arrays[src_operand] = permuted(call.arrays[src_operand], axes);
  return call;
}

template <class Dst, class Src>
constexpr void check_addend() {
  check_pair<Dst, Src>();
  if constexpr (View<Src>) {
    constexpr Dtype dtype = dtype_of<typename Src::value_type>;
    static_assert(dtype != Dtype::opaque && dtype != Dtype::u8,
                  "restride: add takes f16, bf16, f32, f64, i32, i64 and complex elements");
  }
  if constexpr (View<Dst> && View<Src>) {
    static_assert(
        std::is_same_v<typename Dst::non_const_value_type, typename Src::non_const_value_type>,
        "restride: the operands of add must have one element type");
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

}  // namespace restride::detail

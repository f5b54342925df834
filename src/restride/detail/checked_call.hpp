// Builds a Call from operands. What the types show to be wrong fails to compile; the rest gets the
// same checks at run time.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include <restride/describe.hpp>
#include <restride/detail/adapt.hpp>
#include <restride/detail/argument.hpp>
#include <restride/detail/call.hpp>
#include <restride/detail/owner.hpp>
#include <restride/detail/spaces.hpp>

namespace restride::detail {

/// Stands for the execution space of a blocking call, which the library picks.
struct AnySpace {};

template <class Space, class T>
constexpr bool reaches() {
  using MemorySpace = typename Known<T>::MemorySpace;
  if constexpr (!std::is_void_v<MemorySpace> && ExecutionSpace<Space>) {
    return can_access<Space, MemorySpace>;
  }
  return true;
}

/// A call uses the side of a DualView that was modified last. If they agree it uses the device's,
/// unless `Space` can't reach that.
template <class Space, DualView Dual>
bool uses_host_side(const Dual& dual) {
  return dual.need_sync_device() ||
         (!dual.need_sync_host() && !reaches<Space, typename Dual::t_dev>());
}

template <class Space, class T>
Array operand(const T& x) {
  if constexpr (DualView<T>) {
    return uses_host_side<Space>(x) ? describe(x.view_host()) : describe(x.view_device());
  } else {
    return describe(x);
  }
}

/// Follows every call that writes to `dst`.
template <class Space, class Dst>
void mark_modified([[maybe_unused]] const Dst& dst) {
  if constexpr (DualView<Dst>) {
    Dst handle = dst;  // Copies share their flags.
    uses_host_side<Space>(dst) ? handle.modify_host() : handle.modify_device();
  }
}

template <Operand X>
struct AsArgument<X> {
  static Array describe(const X& x) { return operand<AnySpace>(x); }
  static std::string label(const void* x) { return label_of(*static_cast<const X*>(x)); }
  static void mark(const void* x) { mark_modified<AnySpace>(*static_cast<const X*>(x)); }
};

/// Does `work` on these operands, the output first. An `Error` gains their labels.
template <class Work, class... X>
auto with_labels(const Work& work, const X&... operands) {
  try {
    return work();
  } catch (const Error& error) {
    throw labelled(error, {label_of(operands)...}, sizeof...(X));
  }
}

template <class Dst>
constexpr void check_destination() {
  static_assert(!std::is_const_v<typename Known<Dst>::Element>,
                "restride: the destination must not be const");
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
  constexpr int to = Known<Dst>::rank;
  constexpr int from = Known<Src>::rank;
  static_assert(to == from || to == unknown_rank || from == unknown_rank,
                "restride: the Views must have the same rank");
  if constexpr (Typed<Dst> && Typed<Src>) check_conversion<ValueOf<Dst>, ValueOf<Src>>();
}

template <class Space, class Dst, class Src>
Call copy_call(const Dst& dst, const Src& src) {
  check_input<Dst, Src>();
  return {Verb::copy, 2, {operand<Space>(dst), operand<Space>(src)}};
}

template <class Space, class Dst, class Src>
Call permute_call(const Dst& dst, const Src& src, const Axes& axes) {
  check_input<Dst, Src>();
  return {Verb::copy, 2, {operand<Space>(dst), permuted(operand<Space>(src), axes)}};
}

template <class Dst, class Src>
constexpr void check_addend() {
  check_input<Dst, Src>();
  if constexpr (Typed<Src>) {
    static_assert(dtype_of<ValueOf<Src>> != Dtype::opaque, "restride: arithmetic takes numbers");
  }
}

template <class Space, class C, class A, class B>
Call binary_call(Verb verb, const C& c, const A& a, const B& b) {
  check_addend<C, A>();
  check_addend<C, B>();
  static_assert(reaches<Space, C>() && reaches<Space, A>() && reaches<Space, B>(),
                "restride: the execution space must reach all three operands");
  return {verb, 3, {operand<Space>(c), operand<Space>(a), operand<Space>(b)}};
}

template <class X>
const auto& whole_of(const X& x) {
  if constexpr (IsTaken<X>) {
    return x.whole;
  } else {
    return x;
  }
}

template <class X>
IndexList list_of([[maybe_unused]] const X& x) {
  if constexpr (IsTaken<X>) return x.list;
  return {};
}

/// Submits a call on the whole of these operands to `exec`, or blocks if that is `AnySpace`.
template <class Space, class Dst = std::nullptr_t, class... Inputs>
void submit_on([[maybe_unused]] const Space& exec, const Call& call, const Options& options,
               [[maybe_unused]] const Dst& dst = {}, [[maybe_unused]] const Inputs&... inputs) {
  if constexpr (IsTaken<Dst>) {
    static_assert(Dst::has_unique_list, "restride: a taken output needs unique(list)");
  }
  const auto submit_with = [&](const auto&... lists) {
    if constexpr (ExecutionSpace<Space>) {
      submit(Executor(exec), call, lists..., options);
    } else {
      submit_blocking(call, lists..., options);
    }
  };
  if constexpr ((IsTaken<Dst> || ... || IsTaken<Inputs>)) {
    submit_with(Lists{list_of(dst), list_of(inputs)...});
  } else {
    submit_with();
  }
}

template <class Space, class Dst, class Src>
void copy_on(const Space& exec, const Dst& dst, const Src& src, const Options& options) {
  with_labels(
      [&] { submit_on(exec, copy_call<Space>(whole_of(dst), whole_of(src)), options, dst, src); },
      dst, src);
  mark_modified<Space>(dst);
}

template <class Space, class Dst, class Src>
void permute_on(const Space& exec, const Dst& dst, const Src& src, const Axes& axes,
                const Options& options) {
  const auto work = [&] {
    if constexpr (IsTaken<Src>) {
      const Src turned = adapted(src, [&](const Array& array) { return permuted(array, axes); });
      submit_on(exec, copy_call<Space>(whole_of(dst), turned.whole), options, dst, turned);
    } else {
      submit_on(exec, permute_call<Space>(whole_of(dst), src, axes), options, dst);
    }
  };
  with_labels(work, dst, src);
  mark_modified<Space>(dst);
}

template <class Space, class C, class A, class B>
void combine(const Space& exec, Verb verb, const C& c, const A& a, const B& b,
             const Options& options) {
  with_labels(
      [&] {
        submit_on(exec, binary_call<Space>(verb, whole_of(c), whole_of(a), whole_of(b)), options, c,
                  a, b);
      },
      c, a, b);
  mark_modified<Space>(c);
}

}  // namespace restride::detail

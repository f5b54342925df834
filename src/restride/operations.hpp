// Copy, permute, add and fill. With an execution space a call is queued on that instance. Without
// one it waits for all earlier work and for its own, as `Kokkos::deep_copy` does.
#pragma once

#include <restride/axes.hpp>
#include <restride/detail/call.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/detail/fill.hpp>
#include <restride/options.hpp>

namespace restride {

/// `dst(i, j, ...) = src(i, j, ...)`, between any two layouts, types and memories.
template <ExecutionSpace Space, Operand Dst, Operand Src>
void copy(const Space& exec, const Dst& dst, const Src& src, const Options& options = {}) {
  detail::copy_on(exec, dst, src, options);
}

template <Operand Dst, Operand Src>
void copy(const Dst& dst, const Src& src, const Options& options = {}) {
  detail::copy_on(detail::AnySpace{}, dst, src, options);
}

/// As NumPy's `transpose`: `dst.extent(i) == src.extent(axes[i])`.
template <ExecutionSpace Space, Operand Dst, Operand Src>
void permute(const Space& exec, const Dst& dst, const Src& src, const Axes& axes,
             const Options& options = {}) {
  detail::permute_on(exec, dst, src, axes, options);
}

template <Operand Dst, Operand Src>
void permute(const Dst& dst, const Src& src, const Axes& axes, const Options& options = {}) {
  detail::permute_on(detail::AnySpace{}, dst, src, axes, options);
}

/// `c = a + b`, in any mix of layouts and types. `c` may be exactly `a` or `b`.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
void add(const Space& exec, const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::combine(exec, detail::Verb::add, c, a, b, options);
}

template <Operand C, Operand A, Operand B>
void add(const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::combine(detail::AnySpace{}, detail::Verb::add, c, a, b, options);
}

/// `c = a * b`. This and the next two take what `add` takes.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
void multiply(const Space& exec, const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::combine(exec, detail::Verb::multiply, c, a, b, options);
}

template <Operand C, Operand A, Operand B>
void multiply(const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::combine(detail::AnySpace{}, detail::Verb::multiply, c, a, b, options);
}

/// The lesser of `a` and `b`, or NaN if either is. Complex numbers go by their real parts first.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
void minimum(const Space& exec, const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::combine(exec, detail::Verb::minimum, c, a, b, options);
}

template <Operand C, Operand A, Operand B>
void minimum(const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::combine(detail::AnySpace{}, detail::Verb::minimum, c, a, b, options);
}

/// The greater, likewise.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
void maximum(const Space& exec, const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::combine(exec, detail::Verb::maximum, c, a, b, options);
}

template <Operand C, Operand A, Operand B>
void maximum(const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::combine(detail::AnySpace{}, detail::Verb::maximum, c, a, b, options);
}

/// `dst(i, j, ...) = value`. A number is converted as by `copy`, and anything else as by C++.
template <ExecutionSpace Space, Operand Dst, class Value = detail::ValueOf<Dst>>
void fill(const Space& exec, const Dst& dst, const Value& value, const Options& options = {}) {
  detail::fill_on(exec, dst, value, options);
}

template <Operand Dst, class Value = detail::ValueOf<Dst>>
void fill(const Dst& dst, const Value& value, const Options& options = {}) {
  detail::fill_on(detail::AnySpace{}, dst, value, options);
}

}  // namespace restride

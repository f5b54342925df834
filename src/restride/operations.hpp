// Copy, permute, add and fill. With an execution space a call is queued on that instance. Without
// one it waits for all earlier work and for its own, as `Kokkos::deep_copy` does.
#pragma once

#include <restride/axes.hpp>
#include <restride/detail/call.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/options.hpp>

namespace restride {

/// `dst(i, j, ...) = src(i, j, ...)`, between any two layouts, types and memories.
template <ExecutionSpace Space, Operand Dst, Operand Src>
void copy(const Space& exec, const Dst& dst, const Src& src, const Options& options = {}) {
  detail::submit(detail::Executor(exec), detail::copy_call(dst, src), options);
}

template <Operand Dst, Operand Src>
void copy(const Dst& dst, const Src& src, const Options& options = {}) {
  detail::submit_blocking(detail::copy_call(dst, src), options);
}

/// As NumPy's `transpose`: `dst.extent(i) == src.extent(axes[i])`.
template <ExecutionSpace Space, Operand Dst, Operand Src>
void permute(const Space& exec, const Dst& dst, const Src& src, const Axes& axes,
             const Options& options = {}) {
  detail::submit(detail::Executor(exec), detail::permute_call(dst, src, axes), options);
}

template <Operand Dst, Operand Src>
void permute(const Dst& dst, const Src& src, const Axes& axes, const Options& options = {}) {
  detail::submit_blocking(detail::permute_call(dst, src, axes), options);
}

/// `c = a + b`, in any mix of layouts and types. `c` may be exactly `a` or `b`.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
void add(const Space& exec, const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::submit(detail::Executor(exec), detail::add_call<Space>(c, a, b), options);
}

template <Operand C, Operand A, Operand B>
void add(const C& c, const A& a, const B& b, const Options& options = {}) {
  detail::submit_blocking(detail::add_call<detail::AnySpace>(c, a, b), options);
}

/// `dst(i, j, ...) = value`, which is converted as by `copy`.
template <ExecutionSpace Space, Operand Dst, class Value>
void fill(const Space& exec, const Dst& dst, const Value& value, const Options& options = {}) {
  detail::submit(detail::Executor(exec), detail::fill_call(dst, value), options);
}

template <Operand Dst, class Value>
void fill(const Dst& dst, const Value& value, const Options& options = {}) {
  detail::submit_blocking(detail::fill_call(dst, value), options);
}

}  // namespace restride

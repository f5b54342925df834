// Making a plan once, tuning it, and running it many times.
#pragma once

#include <restride/axes.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/options.hpp>
#include <restride/plan.hpp>

namespace restride {

template <ExecutionSpace Space, Operand Dst, Operand Src>
Plan plan_copy(const Space& exec, const Dst& dst, const Src& src, const Options& options = {}) {
  return detail::make_plan(detail::Executor(exec), detail::copy_call<Space>(dst, src), options);
}

template <ExecutionSpace Space, Operand Dst, Operand Src>
Plan plan_permute(const Space& exec, const Dst& dst, const Src& src, const Axes& axes,
                  const Options& options = {}) {
  return detail::make_plan(detail::Executor(exec), detail::permute_call<Space>(dst, src, axes),
                           options, axes);
}

template <ExecutionSpace Space, Operand C, Operand A, Operand B>
Plan plan_add(const Space& exec, const C& c, const A& a, const B& b, const Options& options = {}) {
  return detail::make_plan(detail::Executor(exec), detail::add_call<Space>(c, a, b), options);
}

/// Queues a planned copy or permute. Throws `Error` if the operands don't match the plan.
template <ExecutionSpace Space, Operand Dst, Operand Src>
void execute(const Space& exec, const Plan& plan, const Dst& dst, const Src& src) {
  detail::submit(detail::Executor(exec), detail::copy_call<Space>(dst, src), plan);
  detail::mark_modified<Space>(dst);
}

/// Queues a planned add.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
void execute(const Space& exec, const Plan& plan, const C& c, const A& a, const B& b) {
  detail::submit(detail::Executor(exec), detail::add_call<Space>(c, a, b), plan);
  detail::mark_modified<Space>(c);
}

/// Times each of the plan's candidates on these operands and returns the fastest. It fences `exec`,
/// and leaves the result of the operation in the destination.
template <ExecutionSpace Space, Operand Dst, Operand Src>
Plan tune(const Space& exec, const Plan& plan, const Dst& dst, const Src& src) {
  Plan fastest = detail::tune(detail::Executor(exec), detail::copy_call<Space>(dst, src), plan);
  detail::mark_modified<Space>(dst);
  return fastest;
}

/// The add runs many times, so here `c` must be neither `a` nor `b`.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
Plan tune(const Space& exec, const Plan& plan, const C& c, const A& a, const B& b) {
  Plan fastest = detail::tune(detail::Executor(exec), detail::add_call<Space>(c, a, b), plan);
  detail::mark_modified<Space>(c);
  return fastest;
}

}  // namespace restride

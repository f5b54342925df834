// Making a plan once, tuning it, and running it many times.
#pragma once

#include <restride/axes.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/options.hpp>
#include <restride/plan.hpp>

namespace restride {
namespace detail {

template <class Space, class C, class A, class B>
Plan plan_verb(const Space& exec, Verb verb, const C& c, const A& a, const B& b,
               const Options& options) {
  return with_labels(
      [&] { return make_plan(Executor(exec), binary_call<Space>(verb, c, a, b), options); }, c, a,
      b);
}

}  // namespace detail

template <ExecutionSpace Space, Operand Dst, Operand Src>
Plan plan_copy(const Space& exec, const Dst& dst, const Src& src, const Options& options = {}) {
  using namespace detail;
  return with_labels([&] { return make_plan(Executor(exec), copy_call<Space>(dst, src), options); },
                     dst, src);
}

template <ExecutionSpace Space, Operand Dst, Operand Src>
Plan plan_permute(const Space& exec, const Dst& dst, const Src& src, const Axes& axes,
                  const Options& options = {}) {
  using namespace detail;
  return with_labels(
      [&] { return make_plan(Executor(exec), permute_call<Space>(dst, src, axes), options, axes); },
      dst, src);
}

template <ExecutionSpace Space, Operand C, Operand A, Operand B>
Plan plan_add(const Space& exec, const C& c, const A& a, const B& b, const Options& options = {}) {
  return detail::plan_verb(exec, detail::Verb::add, c, a, b, options);
}

template <ExecutionSpace Space, Operand C, Operand A, Operand B>
Plan plan_multiply(const Space& exec, const C& c, const A& a, const B& b,
                   const Options& options = {}) {
  return detail::plan_verb(exec, detail::Verb::multiply, c, a, b, options);
}

template <ExecutionSpace Space, Operand C, Operand A, Operand B>
Plan plan_minimum(const Space& exec, const C& c, const A& a, const B& b,
                  const Options& options = {}) {
  return detail::plan_verb(exec, detail::Verb::minimum, c, a, b, options);
}

template <ExecutionSpace Space, Operand C, Operand A, Operand B>
Plan plan_maximum(const Space& exec, const C& c, const A& a, const B& b,
                  const Options& options = {}) {
  return detail::plan_verb(exec, detail::Verb::maximum, c, a, b, options);
}

/// Queues a planned copy or permute. Throws `Error` if the operands don't match the plan.
template <ExecutionSpace Space, Operand Dst, Operand Src>
void execute(const Space& exec, const Plan& plan, const Dst& dst, const Src& src) {
  using namespace detail;
  with_labels([&] { submit(Executor(exec), copy_call<Space>(dst, src), plan); }, dst, src);
  mark_modified<Space>(dst);
}

/// Queues a planned call with two inputs.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
void execute(const Space& exec, const Plan& plan, const C& c, const A& a, const B& b) {
  using namespace detail;
  with_labels([&] { submit(Executor(exec), binary_call<Space>(verb_of(plan), c, a, b), plan); }, c,
              a, b);
  mark_modified<Space>(c);
}

/// Times each of the plan's candidates on these operands and returns the fastest. It fences `exec`,
/// and leaves the result of the operation in the destination.
template <ExecutionSpace Space, Operand Dst, Operand Src>
Plan tune(const Space& exec, const Plan& plan, const Dst& dst, const Src& src) {
  Plan fastest = detail::tune(detail::Executor(exec), detail::copy_call<Space>(dst, src), plan);
  detail::mark_modified<Space>(dst);
  return fastest;
}

/// The call runs many times, so here `c` must be neither `a` nor `b`.
template <ExecutionSpace Space, Operand C, Operand A, Operand B>
Plan tune(const Space& exec, const Plan& plan, const C& c, const A& a, const B& b) {
  Plan fastest = detail::tune(detail::Executor(exec),
                              detail::binary_call<Space>(detail::verb_of(plan), c, a, b), plan);
  detail::mark_modified<Space>(c);
  return fastest;
}

}  // namespace restride

// Many copies and adds in a few launches.
#pragma once

#include <restride/batch_plan.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/detail/fill.hpp>
#include <restride/detail/owner.hpp>
#include <restride/error.hpp>

namespace restride {

/// A list of calls, numbered from 0. Nothing moves until its plan is executed. An entry
/// that is wrong by itself throws `Error`, as the call would, and is not listed.
class Batch : public detail::BatchList {
 public:
  Batch() = default;
  /// Every operand that lies in one of these moves with it, to the array that `execute` is given in
  /// its place. The batch and its plans don't keep them alive.
  explicit Batch(std::initializer_list<detail::Parameter> parameters)
      : BatchList(std::span(parameters)) {}
  explicit Batch(const detail::ListOf<detail::Parameter>& parameters)
      : BatchList(parameters.items()) {}

  template <Operand Dst, Operand Src>
  void copy(const Dst& dst, const Src& src) {
    list(detail::copy_call<detail::AnySpace>(dst, src), dst, src);
  }

  /// The elements have 1, 2, 4, 8 or 16 bytes.
  template <Operand Dst, class Value = detail::ValueOf<Dst>>
  void fill(const Dst& dst, const Value& value) {
    detail::with_fill_call<detail::AnySpace>(dst, value,
                                             [&](const detail::Call& call) { list(call, dst); });
  }

  template <Operand C, Operand A, Operand B>
  void add(const C& c, const A& a, const B& b) {
    combine(detail::Verb::add, c, a, b);
  }

  template <Operand C, Operand A, Operand B>
  void multiply(const C& c, const A& a, const B& b) {
    combine(detail::Verb::multiply, c, a, b);
  }

  template <Operand C, Operand A, Operand B>
  void minimum(const C& c, const A& a, const B& b) {
    combine(detail::Verb::minimum, c, a, b);
  }

  template <Operand C, Operand A, Operand B>
  void maximum(const C& c, const A& a, const B& b) {
    combine(detail::Verb::maximum, c, a, b);
  }

 private:
  template <class C, class A, class B>
  void combine(detail::Verb verb, const C& c, const A& a, const B& b) {
    list(detail::binary_call<detail::AnySpace>(verb, c, a, b), c, a, b);
  }

  template <class... X>
  void list(const detail::Call& call, const X&... operands) {
    const auto fixed = append(call, {detail::label_of(operands)...});
    int k = 0;
    ((fixed[k] ? hold(operands, k == detail::dst_operand) : void(), ++k), ...);
  }

  template <class X>
  void hold(const X& x, [[maybe_unused]] bool written) {
    if constexpr (detail::IsAdapted<X>) {
      hold(x.container, written);
    } else if constexpr (detail::DualView<X>) {
      const bool host = detail::uses_host_side<detail::AnySpace>(x);
      watch([dual = x, host, written](bool runs) {
        if (host ? dual.need_sync_host() : dual.need_sync_device()) {
          throw Error(std::string("restride: the batch uses the ") + (host ? "host" : "device") +
                      " side of a DualView, which needs a sync");
        }
        X handle = dual;  // Copies share their flags.
        if (runs && written) host ? handle.modify_host() : handle.modify_device();
      });
    } else {
      keep(detail::owner_of(x));
    }
  }
};

/// Throws `Error`, naming two entries, if one writes what the other reads or writes. Entries that
/// combine an input with their own output may share their outputs, and then apply in the order
/// listed. It waits for `exec`.
template <ExecutionSpace Space>
BatchPlan plan_batch(const Space& exec, const Batch& batch, const Options& options = {}) {
  return detail::make_plan(detail::Executor(exec), batch, options);
}

/// Queues every entry. It neither allocates nor fences.
template <ExecutionSpace Space>
void execute(const Space& exec, const BatchPlan& plan) {
  detail::submit(detail::Executor(exec), plan);
}

/// The same, with an array for each of the batch's parameters: a braced list or a container. Throws
/// `Error`, with nothing written, unless each has its parameter's type, extents, strides and
/// memory, and what is written shares nothing with another argument or a fixed operand.
template <ExecutionSpace Space>
void execute(const Space& exec, const BatchPlan& plan,
             const detail::ListOf<detail::Argument>& arguments) {
  detail::submit(detail::Executor(exec), plan, arguments.items());
}

}  // namespace restride

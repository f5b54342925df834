// Many copies and adds in a few launches.
#pragma once

#include <restride/batch_plan.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/detail/owner.hpp>
#include <restride/error.hpp>

namespace restride {

/// A list of calls, numbered from 0. Nothing moves until its plan is executed. An entry
/// that is wrong by itself throws `Error`, as the call would, and is not listed.
class Batch : public detail::BatchList {
 public:
  template <Operand Dst, Operand Src>
  void copy(const Dst& dst, const Src& src) {
    append(detail::copy_call<detail::AnySpace>(dst, src));
    hold(dst, true);
    hold(src, false);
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
    append(detail::binary_call<detail::AnySpace>(verb, c, a, b));
    hold(c, true);
    hold(a, false);
    hold(b, false);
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

}  // namespace restride

#include "dispatch/submit.hpp"

#include <algorithm>

#include "core/simplify.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/cache.hpp"
#include "dispatch/spaces.hpp"
#include "ops/operations.hpp"
#include "transfer/across.hpp"

namespace restride::detail {
namespace {

std::ptrdiff_t count_in(const Call& call, Memory memory) {
  return std::count_if(call.operands().begin(), call.operands().end(),
                       [&](const Array& array) { return array.memory == memory; });
}

/// Only a call with at most one input can have its two sides in different memories.
bool can_cross(const Call& call) { return call.inputs().size() <= 1; }

/// A kernel could reach pinned memory itself, but only the copy engines fill the bus.
bool needs_transfer(const Executor& exec, const Call& call) {
  if (!exec.on_device() || call.inputs().size() != 1) return false;
  const auto host = count_in(call, Memory::host);
  return host == 1 || (host == 0 && count_in(call, Memory::pinned) == 1);
}

/// False if a copy or fill has to go to the other kind of execution space. Throws for an add, which
/// is the caller's to place, and if there is no other kind.
bool reaches_all(const Executor& exec, const Call& call) {
  const Memory out_of_reach = exec.on_device() ? Memory::host : Memory::device;
  for (int k = 0; k < call.count; ++k) {
    if (call.arrays[k].memory != out_of_reach) continue;
    if (can_cross(call) && build_has_device()) return false;
    fail("a ", exec.on_device() ? "device" : "host", " execution space can't reach ",
         name_of(call, k), ", which is in ", to_string(out_of_reach), " memory");
  }
  return true;
}

}  // namespace

bool wants_device(const Call& call) {
  if (count_in(call, Memory::device) > 0) return true;
  return count_in(call, Memory::managed) > 0 &&
         (can_cross(call) || count_in(call, Memory::host) == 0);
}

Checked check(const Executor& exec, const Call& call, const Options& options) {
  check_shapes(call);
  check_options(options);
  const Operation operation = operation_of(call);
  if (moves_nothing(call, operation)) return {Action::nothing, operation};
  const Action action = needs_transfer(exec, call) ? Action::transfer
                        : reaches_all(exec, call)  ? Action::launch
                                                   : Action::hand_over;
  check_addresses(call, operation);
  return {action, operation};
}

Request make_request(const Executor& exec, const Call& call, const Options& options) {
  Request request{options,
                  exec.on_device(),
                  exec.concurrency(),
                  static_cast<std::int64_t>(call.dst().element_size),
                  1,
                  &exec.gpu()};
  request.options.workspace = nullptr;
  return request;
}

void submit_transfer(const Executor& exec, const Call& call, const Options& options,
                     WorkspaceData* workspace) {
  const auto copy_locally = [](const Executor& where, const LocalCopy& copy) {
    Request request = make_request(where, copy.call, copy.options);
    request.parts = copy.parts;
    const Operation operation = operation_of(copy.call);
    const auto launches = cached_launches(make_problem(copy.call, operation), request);
    if (!copy.rehearsal) enqueue(where, *launches, arguments_of(copy.call, operation));
  };
  copy_across(exec, call, options, workspace, copy_locally);
}

void perform(const Executor& exec, const Call& call, const Checked& checked, const Options& options,
             WorkspaceData* workspace) {
  if (checked.action == Action::launch) {
    enqueue(
        exec,
        *cached_launches(make_problem(call, checked.operation), make_request(exec, call, options)),
        arguments_of(call, checked.operation));
  } else if (checked.action == Action::transfer) {
    submit_transfer(exec, call, options, workspace);
  } else if (checked.action == Action::hand_over) {
    exec.fence();
    on_default_instance(!exec.on_device(), [&](const Executor& other) {
      perform(other, call, check(other, call, options), options, workspace);
    });
  }
}

void submit(const Executor& exec, const Call& call, const Options& options) {
  perform(exec, call, check(exec, call, options), options,
          options.workspace != nullptr ? options.workspace->data().get() : nullptr);
}

}  // namespace restride::detail

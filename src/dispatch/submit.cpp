#include "dispatch/submit.hpp"

#include <algorithm>

#include "core/overlap.hpp"
#include "core/simplify.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/launch.hpp"
#include "ops/operations.hpp"
#include "transfer/across.hpp"

namespace restride::detail {
namespace {

std::ptrdiff_t count_in(const Call& call, Memory memory) {
  return std::count_if(call.operands().begin(), call.operands().end(),
                       [&](const Array& array) { return array.memory == memory; });
}

/// Only a call with one input can have its two sides in different memories.
bool can_cross(const Call& call) { return call.inputs().size() == 1; }

/// A kernel could reach pinned memory itself, but only the copy engines fill the bus.
bool needs_transfer(const Executor& exec, const Call& call) {
  if (!exec.on_device() || !can_cross(call)) return false;
  const auto host = count_in(call, Memory::host);
  return host == 1 || (host == 0 && count_in(call, Memory::pinned) == 1);
}

void check_reach(const Executor& exec, const Call& call) {
  const Memory out_of_reach = exec.on_device() ? Memory::host : Memory::device;
  for (int k = 0; k < call.count; ++k) {
    if (call.arrays[k].memory != out_of_reach) continue;
    fail("a ", exec.on_device() ? "device" : "host", " execution space can't reach ",
         name_of(call, k), ", which is in ", to_string(out_of_reach), " memory");
  }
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
  if (is_empty(call.dst()) ||
      (operation.form == Form::bits && identical(call.dst(), call.arrays[src_operand]))) {
    return {Action::nothing, operation};
  }
  const bool crosses = needs_transfer(exec, call);
  if (!crosses) check_reach(exec, call);
  check_addresses(call);
  return {crosses ? Action::transfer : Action::launch, operation};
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
    const Launches launches =
        plan_launches(make_problem(copy.call, operation_of(copy.call)), request);
    if (!copy.rehearsal) enqueue(where, launches, copy.call);
  };
  copy_across(exec, call, options, workspace, copy_locally);
}

void submit(const Executor& exec, const Call& call, const Options& options) {
  const auto [action, operation] = check(exec, call, options);
  if (action == Action::launch) {
    enqueue(exec, plan_launches(make_problem(call, operation), make_request(exec, call, options)),
            call);
  } else if (action == Action::transfer) {
    submit_transfer(exec, call, options,
                    options.workspace != nullptr ? options.workspace->data().get() : nullptr);
  }
}

}  // namespace restride::detail

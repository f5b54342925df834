#include "dispatch/submit.hpp"

#include <algorithm>

#include "dispatch/cache.hpp"
#include "dispatch/spaces.hpp"
#include "gpu/device/device.hpp"
#include "gpu/planner/kernels.hpp"
#include "transfer/across.hpp"

namespace restride::detail {
namespace {

void copy_locally(const Executor& exec, const LocalCopy& copy) {
  const Prepared& found = prepared(exec, copy.call, copy.options, copy.parts);
  if (!copy.rehearsal) run(exec, copy.call, found, found.launches, nullptr);
}

/// For a call that reads no input. Zero bits are zero in every type, and so is a product with 0.
bool fills_with_zeros(const Call& call) {
  const Array& value = call.arrays[src_operand];
  return call.verb != Verb::fill ||
         std::ranges::all_of(
             std::span(static_cast<const std::byte*>(value.data), value.element_size),
             [](std::byte byte) { return byte == std::byte{0}; });
}

/// These prepare other calls, which may drop the first from its table. So they take none of it.
[[gnu::noinline]] void delegate(const Executor& exec, const Call& call, Action action,
                                transfer::Route route, Options options, WorkspaceData* workspace) {
  if (action == Action::stage) return stage(exec, call, route, options, workspace, copy_locally);
  exec.fence();
  on_default_instance(!exec.on_device(), [&](const Executor& other) {
    const Prepared& found = prepared(other, call, options);
    run(other, call, found, found.launches, workspace);
  });
}

}  // namespace

void run(const Executor& exec, const Call& call, const Prepared& found, const Launches& launches,
         WorkspaceData* workspace) {
  if (found.action == Action::nothing) return;
  found.check_apart(call);
  const KeepsDevice keeps(exec.on_device() || found.action == Action::hand_over);
  if (exec.on_device()) exec.kernels().warm_up(exec);
  if (found.action == Action::stage || found.action == Action::hand_over)
    return delegate(exec, call, found.action, found.route, found.request.options, workspace);
  const Problem& problem = found.problem;
  const auto first_word = [&](int k) {
    return static_cast<std::byte*>(array_of(call, problem.operation, k).data) + problem.origin[k];
  };
  if (found.action == Action::request)
    return request_copy(exec, call, first_word(dst_operand), first_word(src_operand),
                        problem.span(dst_operand));
  if (found.run_bytes > 0 && &launches == &found.launches) {
    const bool copies = problem.moves_bits();
    if ((copies || fills_with_zeros(call)) &&
        exec.copy_run(first_word(dst_operand), copies ? first_word(src_operand) : nullptr,
                      found.run_bytes)) {
      return;
    }
  }
  enqueue(exec, launches, arguments_of(call, problem.operation));
}

void submit(const Executor& exec, const Call& call, const Options& options) {
  const Prepared& found = prepared(exec, call, options);
  run(exec, call, found, found.launches,
      options.workspace != nullptr ? options.workspace->data().get() : nullptr);
}

}  // namespace restride::detail

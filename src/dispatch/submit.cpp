#include "dispatch/submit.hpp"

#include "core/simplify.hpp"
#include "dispatch/cache.hpp"
#include "dispatch/spaces.hpp"
#include "gpu/device/device.hpp"
#include "transfer/across.hpp"

namespace restride::detail {
namespace {

void copy_locally(const Executor& exec, const LocalCopy& copy) {
  const Prepared& found = prepared(exec, copy.call, copy.options, copy.parts);
  if (!copy.rehearsal) run(exec, copy.call, found, found.launches, nullptr);
}

/// These prepare other calls, which may drop the first from its table. So they take none of it.
[[gnu::noinline]] void delegate(const Executor& exec, const Call& call, Action action,
                                transfer::Route route, Options options, WorkspaceData* workspace) {
  const KeepsDevice keeps;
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
  if (found.action == Action::stage || found.action == Action::hand_over)
    return delegate(exec, call, found.action, found.route, found.request.options, workspace);
  const KeepsDevice keeps(exec.on_device());
  const Problem& problem = found.problem;
  const Arguments arguments = arguments_of(call, problem.operation);
  if (found.action == Action::launch) return enqueue(exec, launches, arguments);
  const Pointers at = pointers_of(problem, arguments.data);
  request_copy(exec, call, at[dst_operand], at[src_operand], problem.span(dst_operand));
}

void submit(const Executor& exec, const Call& call, const Options& options) {
  const Prepared& found = prepared(exec, call, options);
  run(exec, call, found, found.launches,
      options.workspace != nullptr ? options.workspace->data().get() : nullptr);
}

}  // namespace restride::detail

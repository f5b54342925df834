// Checks a call, and sends it to kernels or across to the other memory.
#pragma once

#include <restride/detail/call.hpp>
#include <restride/plan.hpp>
#include <restride/workspace.hpp>

#include "core/operation.hpp"
#include "core/request.hpp"

namespace restride::detail {

/// Whether a blocking call belongs on the device: it has an operand there, and the device can take
/// it.
bool wants_device(const Call& call);

enum class Action {
  nothing,
  launch,
  transfer,
  hand_over,  ///< To the other kind of execution space, once this instance has finished its work.
};

struct Checked {
  Action action;
  Operation operation;
};

/// Throws `Error` for whatever is wrong with the call.
Checked check(const Executor& exec, const Call& call, const Options& options);

Request make_request(const Executor& exec, const Call& call, const Options& options);

/// Does what `check` found. Without a workspace, a transfer takes the shared one.
void perform(const Executor& exec, const Call& call, const Checked& checked, const Options& options,
             WorkspaceData* workspace);

/// With the plan's permutation applied.
Call as_planned(Call call, const Plan& plan);

/// For a call whose action is `transfer`.
void submit_transfer(const Executor& exec, const Call& call, const Options& options,
                     WorkspaceData* workspace);

}  // namespace restride::detail

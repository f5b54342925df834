// Runs a prepared call on today's addresses.
#pragma once

#include <restride/plan.hpp>

#include "dispatch/prepared.hpp"

namespace restride::detail {

/// The call must fit, and the launches be for its problem. Without a workspace, a call that stages
/// takes the shared one.
void run(const Executor& exec, const Call& call, const Prepared& found, const Launches& launches,
         WorkspaceData* workspace);

/// With the plan's permutation applied.
Call as_planned(Call call, const Plan& plan);

}  // namespace restride::detail

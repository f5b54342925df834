// Chooses a kernel family and its tiles. A problem has at most `max_piece_words`.
#pragma once

#include <vector>

#include "core/problem.hpp"
#include "core/request.hpp"
#include "gpu/planner/plan.hpp"

namespace restride::detail {

/// Throws `Error` for an impossible override.
GpuPlan plan_for_gpu(const Problem& problem, const Request& request);

/// What else could do the work within the overrides, the most promising first.
std::vector<GpuPlan> gpu_candidates(const Problem& problem, const Request& request);

}  // namespace restride::detail

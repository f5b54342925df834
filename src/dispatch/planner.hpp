// Chooses a kernel family and its tiles.
#pragma once

#include <vector>

#include "core/problem.hpp"
#include "dispatch/request.hpp"
#include "dispatch/step.hpp"

namespace restride::detail {

/// The problem must have at most `max_piece_words`. Throws `Error` for an impossible override.
Step plan_step(const Problem& problem, const Request& request);

/// What else could do the work within the overrides, the most promising first.
std::vector<Step> candidate_steps(const Problem& problem, const Request& request);

}  // namespace restride::detail

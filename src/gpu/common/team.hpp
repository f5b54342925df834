// Runs a kernel's groups on teams. A kernel is a sequence of phases, each a function of a thread's
// rank, with barriers between them. So the tests can run it on a CPU, with teams of their own.
//
// Either header gives `launch_teams(exec, label, grid, body)`, where `grid.teams` is from 1 to
// `grid.groups`, and `launch_range` for a grid that `is_range` and a kernel without scratch.
#pragma once

#include "gpu/common/grid.hpp"
#include "gpu/common/primitives.hpp"

namespace restride::detail {

/// All that the team of this number does.
template <class Team, class Body>
RESTRIDE_FUNCTION void run_groups(const Team& team, int number, const Grid& grid,
                                  const Body& body) {
  RESTRIDE_NO_UNROLL
  for (int group = number;; group += grid.teams) {
    body(team, group);
    if (group >= grid.groups - grid.teams) break;
    if constexpr (Body::uses_scratch) team.barrier();
  }
}

}  // namespace restride::detail

#ifdef RESTRIDE_EMULATED_TEAMS
#include RESTRIDE_EMULATED_TEAMS
#else
#include "gpu/device/teams.hpp"
#endif

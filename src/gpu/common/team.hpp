// Runs a kernel's groups on teams. A kernel is a sequence of phases, each a function of a thread's
// rank, so a CPU thread can do a whole team's work with the index arithmetic that a GPU runs.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <restride/detail/executor.hpp>
#include <restride/detail/spaces.hpp>
#include <restride/options.hpp>

#include "core/scratch.hpp"
#include "gpu/common/bounds.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/primitives.hpp"

namespace restride::detail {

struct SerialTeam {
  int size;
  std::byte* scratch;

  template <class Phase>
  RESTRIDE_FUNCTION void each(const Phase& phase) const {
    for (int thread = 0; thread < size; ++thread) phase(thread);
  }
  RESTRIDE_FUNCTION void barrier() const {}
};

template <class Member>
struct ParallelTeam {
  const Member& member;
  int size;
  std::byte* scratch;

  template <class Phase>
  RESTRIDE_FUNCTION void each(const Phase& phase) const {
    int thread = member.team_rank();
#ifdef __CUDA_ARCH__
    // Otherwise the compiler works out every phase's indices ahead of the loop over groups, which
    // seldom repeats, and runs out of registers to keep them in.
    asm volatile("" : "+r"(thread));
#endif
    phase(thread);
  }
  RESTRIDE_FUNCTION void barrier() const { member.team_barrier(); }
};

/// One thread of a team that needs no scratch and no barrier.
struct LoneThread {
  static constexpr int size = range_team_size;
  int thread;

  template <class Phase>
  RESTRIDE_FUNCTION void each(const Phase& phase) const {
    phase(thread);
  }
};

template <class Body>
struct RangeFunctor {
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(unsigned index) const {
    body(LoneThread{static_cast<int>(index % range_team_size)},
         static_cast<int>(index / range_team_size));
  }
};

template <class Body>
struct TeamFunctor {
  Body body;
  Grid grid;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
    std::byte* scratch = nullptr;
    if constexpr (Body::uses_scratch) {
      scratch = static_cast<std::byte*>(member.team_shmem().get_shmem(0));
      scratch += -low_bits(scratch, bank_line_bytes) & (bank_line_bytes - 1);
    }
    const ParallelTeam<Member> team{member, grid.team_size, scratch};
    RESTRIDE_NO_UNROLL
    for (int group = member.league_rank();; group += grid.teams) {
      body(team, group);
      if (group >= grid.groups - grid.teams) break;
      if constexpr (Body::uses_scratch) team.barrier();
    }
  }
};

/// Without the hint, a large functor goes through constant memory, which waits on an event.
template <class Policy, class Functor>
void launch_lightly(const char* label, const Policy& policy, const Functor& functor) {
  using Kokkos::Experimental::WorkItemProperty;
  Kokkos::parallel_for(
      label, Kokkos::Experimental::require(policy, WorkItemProperty::HintLightWeight), functor);
}

template <class Space, class Body>
void launch_on_device(const Space& space, const char* label, const Grid& grid, const Body& body) {
  static_assert(Body::resident_threads <= max_resident_threads);
  Kokkos::TeamPolicy<Space, Bounds<Body::resident_threads>> policy(space, grid.teams,
                                                                   grid.team_size);
  const TeamFunctor<Body> functor{body, grid};
  if constexpr (Body::uses_scratch) {
    policy.set_scratch_size(0, Kokkos::PerTeam(grid.scratch_bytes + bank_line_bytes));
    const Kokkos::Experimental::DesiredOccupancy occupancy(grid.occupancy);
    launch_lightly(label, Kokkos::Experimental::prefer(policy, occupancy), functor);
  } else {
    launch_lightly(label, policy, functor);
  }
}

template <class Body>
void launch_on_host(const Executor& exec, const char* label, const Grid& grid, const Body& body) {
  exec.for_blocks(label, grid.teams, [&](std::int64_t first) {
    static_assert(max_scratch_bytes <= thread_scratch_bytes);
    const SerialTeam team{grid.team_size, Body::uses_scratch ? thread_scratch() : nullptr};
    for (std::int64_t group = first; group < grid.groups; group += grid.teams) {
      body(team, static_cast<int>(group));
    }
  });
}

/// `grid.teams` must be from 1 to `grid.groups`.
template <class Body>
void launch_teams(const Executor& exec, const char* label, const Grid& grid, const Body& body) {
  if constexpr (has_device) {
    if (exec.on_device()) return launch_on_device(exec.as<DeviceExec>(), label, grid, body);
  }
  launch_on_host(exec, label, grid, body);
}

/// The same for a grid that `is_range`, and a kernel without scratch.
template <class Body>
void launch_range(const Executor& exec, const char* label, const Grid& grid, const Body& body) {
  if constexpr (has_device) {
    using Policy = Kokkos::RangePolicy<DeviceExec, Kokkos::IndexType<unsigned>,
                                       Bounds<Body::resident_threads, range_team_size>>;
    if (exec.on_device()) {
      return launch_lightly(label, Policy(exec.as<DeviceExec>(), 0, grid.groups * range_team_size),
                            RangeFunctor<Body>{body});
    }
  }
  launch_on_host(exec, label, grid, body);
}

}  // namespace restride::detail

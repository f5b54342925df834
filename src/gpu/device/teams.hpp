// A GPU's teams, as Kokkos launches them. gpu/common/team.hpp includes this.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <restride/detail/executor.hpp>
#include <restride/detail/spaces.hpp>
#include <restride/options.hpp>

#include "gpu/common/grid.hpp"
#include "gpu/common/primitives.hpp"
#include "gpu/device/bounds.hpp"

namespace restride::detail {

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
    run_groups(ParallelTeam<Member>{member, grid.team_size, scratch}, member.league_rank(), grid,
               body);
  }
};

/// Without the hint, a large functor goes through constant memory, which waits on an event.
template <class Policy, class Functor>
void launch_lightly(const char* label, const Policy& policy, const Functor& functor) {
  using Kokkos::Experimental::WorkItemProperty;
  Kokkos::parallel_for(
      label, Kokkos::Experimental::require(policy, WorkItemProperty::HintLightWeight), functor);
}

template <class Body>
void launch_teams(const Executor& exec, const char* label, const Grid& grid, const Body& body) {
  static_assert(Body::resident_threads <= max_resident_threads);
  Kokkos::TeamPolicy<DeviceExec, Bounds<Body::resident_threads>> policy(exec.as<DeviceExec>(),
                                                                        grid.teams, grid.team_size);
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
void launch_range(const Executor& exec, const char* label, const Grid& grid, const Body& body) {
  static_assert(!Body::uses_scratch);
  using Policy = Kokkos::RangePolicy<DeviceExec, Kokkos::IndexType<unsigned>,
                                     Bounds<Body::resident_threads, range_team_size>>;
  launch_lightly(label, Policy(exec.as<DeviceExec>(), 0, grid.groups * range_team_size),
                 RangeFunctor<Body>{body});
}

}  // namespace restride::detail

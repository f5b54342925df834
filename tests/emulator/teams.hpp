// A GPU's teams on a CPU. src/gpu/common/team.hpp includes this in place of Kokkos's.
//
// Most teams run each phase for every thread in turn. Two teams of a launch take each thread as far
// as it can go before the next one starts, which only the barriers hold back.
#pragma once

#include <cstring>
#include <functional>

#include <restride/detail/executor.hpp>

#include "core/scratch.hpp"

namespace restride::detail {

/// Runs `work(thread)` for each thread, from one `wait_for_team` to the next.
void run_thread_by_thread(int threads, const std::function<void(int)>& work);
void wait_for_team();

/// Sanitizers lose track of a program that changes its stack.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool has_real_barriers = false;
#else
inline constexpr bool has_real_barriers = true;
#endif

struct EmulatedTeam {
  int size;
  std::byte* scratch;
  int first;  ///< The threads that this stands for.
  int end;

  template <class Phase>
  void each(const Phase& phase) const {
    for (int thread = first; thread < end; ++thread) phase(thread);
  }
  void barrier() const {
    if (end - first < size) wait_for_team();
  }
};

template <class Body>
void launch_teams(const Executor& exec, const char* label, const Grid& grid, const Body& body) {
  static_assert(max_scratch_bytes <= thread_scratch_bytes);
  exec.for_blocks(label, grid.teams, [&](std::int64_t number) {
    std::byte* const scratch = thread_scratch();
    const auto run = [&](int first, int end) __attribute__((noinline)) {
      run_groups(EmulatedTeam{grid.team_size, scratch, first, end}, static_cast<int>(number), grid,
                 body);
    };
    if (!has_real_barriers || (number != 0 && number != grid.teams / 2))
      return run(0, grid.team_size);
    // What an earlier launch left here could pass for what this one should have waited for.
    std::memset(scratch, 0, grid.scratch_bytes);
    run_thread_by_thread(grid.team_size, [&](int thread) { run(thread, thread + 1); });
  });
}

template <class Body>
void launch_range(const Executor& exec, const char* label, const Grid& grid, const Body& body) {
  launch_teams(exec, label, grid, body);
}

}  // namespace restride::detail

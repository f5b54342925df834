#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/integers.hpp"
#include "core/request.hpp"
#include "gpu/common/model.hpp"

namespace restride::detail {

/// Team scratch has banks of 4 bytes, which repeat after a line.
inline constexpr int bank_bytes = 4;
inline constexpr int bank_line_bytes = 128;

inline constexpr int cache_line_bytes = 128;

/// Memory serves aligned bursts of this size at full speed in any order, but not parts of them.
inline constexpr int burst_bytes = 256;

/// No tile takes more scratch on any GPU, so a place in one fits 16 bits.
inline constexpr int max_scratch_bytes = 48 * 1024;

/// What a team may use on this one, less room to align.
inline int scratch_limit(const GpuLimits& gpu) {
  return std::min(max_scratch_bytes, gpu.team_scratch - bank_line_bytes);
}

/// The block that Kokkos gives a RangePolicy on CUDA. Such a kernel starts sooner than one of
/// teams.
inline constexpr int range_team_size = 128;

/// A launch shape. A group is the work that one team does at a time.
struct Grid {
  int groups = 0;
  int teams = 0;
  int team_size = 0;
  int scratch_bytes = 0;
  int occupancy = 100;  ///< The percentage of a multiprocessor's threads to ask for.

  [[nodiscard]] bool is_range() const { return team_size == range_team_size && teams == groups; }
};

/// Small calls are bound by latency, so they take smaller teams to reach more multiprocessors.
inline void size_grid(const GpuLimits& gpu, Grid& grid, int items, int per_thread,
                      int largest_team) {
  const int enough_teams = gpu.wave() / 256;
  if (grid.team_size == 0) {
    grid.team_size = static_cast<int>(std::bit_floor(1U * std::min(largest_team, gpu.team_size)));
    while (grid.team_size > range_team_size &&
           items / (grid.team_size * per_thread) < enough_teams) {
      grid.team_size /= 2;
    }
  }
  grid.groups = std::max(1, ceil_div(items, grid.team_size * per_thread));
}

/// Loads in flight wait in L1, so the teams leave that about a third of the memory. Kokkos keeps 8
/// bytes of scratch for each thread.
inline int teams_leaving_cache(const GpuLimits& gpu, int scratch_bytes, int team_size) {
  const int room = gpu.multiprocessor_scratch / 57 * 40;
  return std::max(1, room / (scratch_bytes + 2 * bank_line_bytes + 8 * team_size));
}

/// Fills in what follows from the groups, the team size and the scratch.
inline void finish_grid(Grid& grid, const Request& request) {
  constexpr int teams_per_cpu_thread = 4;
  const int usual = request.on_device ? grid.groups : teams_per_cpu_thread * request.concurrency;
  grid.teams = std::min(grid.groups, request.options.teams > 0 ? request.options.teams : usual);
  if (grid.scratch_bytes == 0) return;
  const GpuLimits& gpu = request.gpu->limits;
  const int threads = teams_leaving_cache(gpu, grid.scratch_bytes, grid.team_size) * grid.team_size;
  grid.occupancy = std::clamp(100 * threads / gpu.multiprocessor_threads, 1, 100);
}

/// What a tile or a brick must keep to.
struct TileLimits {
  const GpuModel& gpu;
  Tile forced;  ///< In words. A side at zero is free.
  int team_size = 0;
};

/// About `wanted` steps of a range for a tile, in this multiple where that costs little, and evened
/// out so that the last tile is no sliver. A range of up to `slack` more is taken whole.
inline int even_count(int extent, int wanted, int multiple, int slack) {
  if (extent <= wanted + slack) return extent;
  const int count = ceil_div(extent, ceil_div(extent, wanted));
  return multiple > count ? count : std::min(extent, round_up(count, multiple));
}

}  // namespace restride::detail

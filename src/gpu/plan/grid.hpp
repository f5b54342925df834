#pragma once

#include <algorithm>

namespace restride::detail {

inline constexpr int warp_size = 32;

/// Team scratch has banks of 4 bytes, which repeat after a line.
inline constexpr int bank_bytes = 4;
inline constexpr int bank_line_bytes = 128;

/// What a team may use on any back end: CUDA's 48 KiB, less what Kokkos keeps (8 bytes for each
/// thread of whole warps, and a few more) and room to align.
constexpr int scratch_limit(int team_size) { return 48 * 1024 - 8 * (team_size + warp_size) - 256; }

/// An H100's multiprocessor holds this many threads, and divides one memory between scratch and L1.
/// Loads in flight wait in L1, so a kernel whose teams take more scratch than this starves.
inline constexpr int multiprocessor_threads = 2048;
inline constexpr int multiprocessor_scratch = 180 * 1024;

/// The block that Kokkos gives a RangePolicy on CUDA. Such a kernel starts sooner than one of
/// teams.
inline constexpr int range_team_size = 128;

/// A launch shape. A group is the work that one team does at a time.
struct Grid {
  int groups = 0;
  int teams = 0;
  int team_size = 0;
  int scratch_bytes = 0;

  [[nodiscard]] bool is_range() const { return team_size == range_team_size && teams == groups; }

  /// The percentage of a multiprocessor's threads that leaves it enough L1.
  [[nodiscard]] int occupancy() const {
    const int resident = multiprocessor_scratch / (scratch_bytes + 8 * team_size) * team_size;
    return std::clamp(100 * resident / multiprocessor_threads, 1, 100);
  }
};

}  // namespace restride::detail

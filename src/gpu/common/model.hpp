// What the planner knows about a GPU.
#pragma once

#include <bit>
#include <string_view>

namespace restride::detail {

/// What a launch must stay within. These are read from the device at run time.
struct GpuLimits {
  int warp_size;
  int multiprocessors;
  int multiprocessor_threads;
  int multiprocessor_registers;
  int multiprocessor_scratch;  ///< Bytes. On NVIDIA's GPUs, L1 has what scratch leaves.
  int team_size;               ///< Kokkos's `team_size_max`
  int team_scratch;            ///< and `scratch_size_max(0)`.

  /// About as many threads as run at once.
  [[nodiscard]] int wave() const {
    return static_cast<int>(std::bit_floor(1U * multiprocessors * multiprocessor_threads));
  }
};

/// The constants of the cost model, fitted to one GPU by `restride-fit`. They only rank plans, so
/// an error costs only speed.
struct GpuTuning {
  std::string_view gpu;  ///< A word of the name that its driver gives it.

  /// Memory is slower in short runs, as if each had this many more bytes,
  float src_run_bytes;
  float dst_run_bytes;
  float split_line_bytes;      ///< and more if it ends inside a cache line
  float partial_sector_bytes;  ///< or inside a sector, which must be read before it is written.
  float extra_reads;           ///< The cost of reading a word twice, mostly from L2.
  float even_tile_bytes;       ///< Tiles of this size would keep memory busy half the time.

  /// What a multiprocessor gets through while memory moves a pack for each thread of a warp:
  float instructions;
  float bank_cycles;
  float latency;        ///< and, for each resident team, steps of a tile's longest path.
  float cache_lines;    ///< Lines that the indexed kernel loads from the first-level cache,
  float cache_sectors;  ///< and sectors from the second-level one.
};

struct GpuModel {
  GpuLimits limits;
  GpuTuning tuning;
};

/// The constants for the GPU of this name, or the H100's if none have been fitted.
const GpuTuning& tuning_for(std::string_view name);

/// An H100, which is also what a CPU plans for when it is told to run a GPU's kernel.
const GpuModel& reference_gpu();

}  // namespace restride::detail

// What the planner knows about a GPU.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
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
  float src_cut_bytes;  ///< and more if it ends inside a burst whose other part has left the cache,
  float dst_cut_bytes;
  float partial_sector_bytes;  ///< or inside a sector, which must be read before it is written.
  float crowding_bytes;        ///< So much of tiles on each multiprocessor would halve its speed.

  /// What a multiprocessor gets through while memory moves a pack for each thread of a warp:
  float instructions;
  float bank_cycles;
  float latency;        ///< and, for each resident team, steps of a tile's longest path.
  float cache_lines;    ///< Lines that the indexed kernel loads from the first-level cache,
  float cache_sectors;  ///< and sectors from the second-level one.

  /// The mean cost that these gave a fixed sample of calls when they were fitted. A test compares
  /// it with today's, so that the model can't change without a new fit.
  float stamp = 0;
};

// The policies were set by timing an H100 and an H200, and serve every GPU. Like the fitted
// constants they change only speed. The counts of instructions that describe a kernel are in its
// family's cost.

struct SharedPolicy {
  std::int64_t cached_bytes = 16 << 20;  ///< What is read is still in L2 after this much more.
  float bytes_in_a_search = 20e6F;       ///< What a GPU moves while the host searches for a plan.
  float scratch_start_bytes = 3.9e6F;  ///< And while the first tiles or bricks fill their scratch.
  float good_enough = 1.05F;           ///< Within this of the least cost, a search is not begun.
  int team_size = 256;                 ///< Of a long call without scratch.
  int largest_teams_waves = 32;        ///< So long a dense add or fill takes the largest teams.
};

struct RowsPolicy {
  int team_size = 128;
  int long_row_bytes = 256;  ///< From here on, aligned rows are as fast as any tile.
  float visit_bytes = 17;    ///< A copy's other rows are lone visits to pages, which cost as much.
  float start_bytes = 0.63e6F;  ///< What memory moves while the first threads find their rows.
};

struct SquaresPolicy {
  int run_lines = 2;       ///< The shortest runs at full speed.
  int wide_run_lines = 4;  ///< Squares of 8-byte words are small, so a team affords longer ones.
  int axes_per_pack = 4;   ///< The divisions, one an axis, that each pack of a square pays for.
};

struct TilesPolicy {
  std::array<int, 3> bytes{8 << 10, 16 << 10, 32 << 10};
  int short_run_bytes = 128;  ///< The source runs that are tried lie between these two.
  int long_run_bytes = 512;
  int row_bytes = 256;   ///< Of a fused tile's destination rows.
  int dst_priority = 4;  ///< The destination's run grows until it is so many times the source's.
  int abreast = 8;
  int small_team_bytes = 12000;         ///< Tiles up to this size may take 64 threads,
  int large_team_bytes = 7000;          ///< and from this size on 256.
  std::int64_t probed_words = 1 << 23;  ///< A probe of the banks pays only in so long a call,
  std::size_t probed_shapes = 8;        ///< and is made of so many shapes,
  float guess_error = 1.1F;             ///< unless their guessed cost is this far above the best.
  float read_window_bytes = 37e6F;      ///< After so much, L2 has lost half of what was read,
  float write_window_bytes = 0.47e6F;   ///< and has sent on half of what was written.
  float ragged_ends = 0.19F;         ///< What storing a run's ends word by word adds to their cost.
  float narrow_stores = 1.2F;        ///< What storing a pack at a time would cost more than a line,
  float few_lanes = 0.025F;          ///< and more again in a shifted row.
  float idle_turns = 0.25F;          ///< What a loop's turn costs past the array's edge.
  float tail_tiles = 100;            ///< A launch's uneven end costs as much as so many tiles.
  float start_steps = 75;            ///< On a tile's longest path: for any tile,
  float instruction_steps = 0.062F;  ///< for each instruction of a warp,
  float turn_steps = 3.4F;           ///< for each turn of the stores' loop,
  float addend_steps = 33;           ///< more if that loads an addend,
  float table_steps = 1.5F;          ///< and for each turn of a table's.
};

struct BricksPolicy {
  std::array<int, 2> bytes{16 << 10, 20 << 10};  ///< As large as scratch allows does best.
  int large_team_bytes = 9000;                   ///< Larger images take 256 threads.
  float dst_runs = 21.8F;  ///< Weights of the fitted bytes for a run and for a partial sector.
  float src_runs = 1.12F;
  float partial_sectors = 1.15F;
  float shared_reads = 0.05F;  ///< A sector that two bricks share is mostly read from L2.
  float overhead = 0.05F;
  float sectors = 0.962F;
  float tail_bricks = 57.3F;  ///< A launch's uneven end costs as much as so many bricks.
  float accesses = 649;       ///< For the seven loads and stores of each word.
};

struct OrdersPolicy {
  int run_bytes = 256;    ///< Teams that run together cover runs of this length,
  int sharers = 16;       ///< and so many share a broadcast input's words.
  float sectors = 1.07F;  ///< Weights of the sectors touched, of the fitted bytes for a run,
  float runs = 1.1F;
  float other_halves = 0.72F;  ///< of the sectors that memory delivers with them,
  float split_sectors = 1.4F;  ///< of sectors that two teams write,
  float idle_threads = 0.42F;  ///< and of threads past an end.
  float loads_in_a_store = 15;
  float lines_in_a_break = 5.3F;    ///< For a warp that jumps over its threads' own words.
  float sectors_in_a_line = 0.35F;  ///< Each line that a load touches takes so much of L2's time.
  float bytes_in_a_page = 3.5F;     ///< Each further page in a load has its address translated.
  std::int64_t prefetched_bytes = 10 << 20;  ///< A shorter call ends before its stores queue up.
  float prefetched_partial = 1.F / 6;  ///< The least share of partial sectors that is prefetched,
  float prefetched_of_lines = 0.8F;  ///< and the least that lone sectors must fill of their lines.
};

struct GpuModel {
  GpuLimits limits;
  GpuTuning tuning;
  SharedPolicy all{};
  RowsPolicy rows{};
  SquaresPolicy squares{};
  TilesPolicy tiles{};
  BricksPolicy bricks{};
  OrdersPolicy orders{};
};

std::span<const GpuTuning> all_tunings();

/// The constants for the GPU of this name, or the H100's if none have been fitted.
const GpuTuning& tuning_for(std::string_view name);

/// An H100, which is also what a CPU plans for when it is told to run a GPU's kernel.
const GpuModel& reference_gpu();

}  // namespace restride::detail

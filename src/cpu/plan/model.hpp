// What the planner knows about a processor.
#pragma once

#include <cstdint>
#include <numeric>

#include "cpu/plan/limits.hpp"

namespace restride::detail::cpu {

/// A processor that runs one of these runs those before it.
enum class Isa : std::uint8_t { portable, avx2, avx512 };

constexpr int vector_bytes(Isa isa) { return 16 << static_cast<int>(isa); }

/// From timing the groupings of random dense copies and adds on a Zen 3.
struct Cycles {
  double fetched_line = 25;
  double touched_line = 30;
  double written_line = 5;
  double buffered_line = 10;
  double tile = 550;
  double src_run = 25;
  double scattered_read = 75;
  double scattered_write = 27;
  double aligned_dst_run = 7;
  double ragged_dst_run = 95;
  double table_entry = 32;
  double listed_row = 32;
  double missing_line = 35;
  double listed_word = 3;
  double word_entry = 5;
  double sheet = 200;
  double shuffled_line = 16;
  double zipped_line = 11;
  double gathered_cell = 4;
};

/// The figures were measured on a Zen 3, and those for AVX-512 on a Zen 4. They change only speed.
struct CpuModel {
  Isa isa = Isa::portable;
  /// Whether the hardware follows a few streams of short steps faster than it can be told to. A
  /// Zen 3 does. A Zen 5 or a Xeon does not.
  bool follows_steps = true;

  std::int64_t way_bytes = 4 * kib;  ///< The first-level cache's shape.
  std::int64_t ways = 8;
  std::int64_t private_cache =
      2 * mib;                          ///< Operands of this much a thread are likely to be cached.
  std::int64_t shared_cache = 8 * mib;  ///< Smaller ones are better left in it for the caller.
  std::int64_t recent_bytes = mib;      ///< A page is found as it was left within so many bytes.

  /// A thread's share should outweigh waking it, and the lines that it fetches from other cores.
  std::int64_t thread_bytes = 32 * kib;
  std::int64_t long_run = 4 * kib;  ///< The hardware prefetches runs of this length,
  std::int64_t few_streams = 8;     ///< and so many at once.
  std::int64_t short_run = 512;     ///< Streaming would fill few lines of a shorter one.
  /// Shared rows shorter than this are tiled as cells, so that a page is read while it is in the
  /// TLB.
  std::int64_t cell_limit = 1024;
  std::int64_t few_words = 300;  ///< Fewer are done before a tile is set up.

  std::int64_t src_run =
      256;  ///< Scattered runs of this length are read nearly as fast as long ones,
  std::int64_t dst_run = 256;           ///< and written.
  std::int64_t buffered_dst_run = 512;  ///< Rows from a buffer or a table take a while to start.
  std::int64_t ragged_dst_run =
      1024;  ///< Misaligned ones buffer up to a line that they don't write.
  std::int64_t tile_bytes =
      16 * kib;                   ///< It stays in the first-level cache, and hides its placing.
  std::int64_t band_rows = 4096;  ///< Even columns of bytes then use up their pages.
  std::int64_t narrow_step = 16;  ///< Columns with steps of so many bytes take tiles of this shape.
  std::int64_t narrow_columns = 16;
  std::int64_t narrow_rows = 128;

  /// From here on, comparing a dozen plans takes a small part of a call's time.
  std::int64_t search_words = 1 << 17;
  /// The estimate is rough, so another plan must take no more than this share of the usual one's
  /// time.
  double clearly_better = 0.9;
  Cycles per{};

  /// Of so many lines, `stride` bytes apart, those that compete for one set of the first-level
  /// cache.
  [[nodiscard]] std::int64_t lines_per_set(std::int64_t lines, std::int64_t stride) const {
    return ceil_div(lines, way_bytes / std::gcd(way_bytes, stride));
  }
};

/// The processor that runs this, with its best instruction set.
const CpuModel& this_cpu();

/// A usual one with this instruction set, whose plans are the same on every machine.
const CpuModel& reference_cpu(Isa isa);

}  // namespace restride::detail::cpu

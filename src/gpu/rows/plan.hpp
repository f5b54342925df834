// Plans for the families that move packs straight from the sources to the destination.
#pragma once

#include <cstdint>

#include "core/problem.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"

namespace restride::detail {

/// One pack a thread, between a head and a tail of single words.
struct Contiguous {
  int head = 0;  ///< In the words that the kernel moves, which are bytes for a copy.
  int packs = 0;
  int tail = 0;
};

/// A row is a stretch that is dense in every operand, and a run is one or more rows that are
/// adjacent in the destination. A thread stores aligned packs of a run, wherever its rows start.
struct Rows {
  static constexpr int packs_per_thread = 2;
  static constexpr int max_axes = 9;

  int packs = 0;
  Divisor packs_per_run;  ///< Enough for the worst alignment.
  int window = 0;         ///< A run's first pack starts on a multiple of this many bytes.
  int run_words = 0;
  Divisor row_words;
  Radix<std::int64_t, max_operands, max_axes> runs;
  Radix<std::int64_t, 1, max_axes> rows;  ///< A row's place in the source, within its run.
  bool straddles = false;                 ///< Some packs hold the ends of two rows.
  bool aligned[max_operands] = {};        ///< Whole packs of this source need no shifting.
};

bool suits_contiguous(const Problem& problem);
bool suits_rows(const Problem& problem);

/// Each is given the grid that the caller asked for. It fills in the groups, and the team size if
/// that is zero.
Contiguous plan_contiguous(const Problem& problem, const GpuModel& gpu, Grid& grid);
Rows plan_rows(const Problem& problem, const GpuModel& gpu, Grid& grid);

float rows_cost(const Problem& problem, const GpuModel& gpu);

}  // namespace restride::detail

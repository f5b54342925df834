// Plans for the families that move words straight from the sources to the destination.
#pragma once

#include <cstdint>

#include "core/problem.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/plan/radix.hpp"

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

/// Words in the destination's order, each at a computed offset.
struct Indexed {
  /// A short call ends soonest with one word a thread. A longer one needs more loads in flight, and
  /// has registers for the most if a single axis spares it the divisions. An operation of
  /// the general form has none to spare.
  enum class Walk { brief, nested, flat, general };
  static constexpr int words_per_thread(Walk walk) {
    return walk == Walk::nested ? 4 : walk == Walk::flat ? 8 : 1;
  }

  /// A launch pays for the size of its arguments. A piece has at most 30 axes.
  static constexpr int most_axes(Walk walk) {
    return walk == Walk::flat ? 1 : walk == Walk::brief ? 9 : 30;
  }

  int words = 0;
  Walk walk = Walk::nested;
  Radix<std::int64_t, max_operands, 30> axes;
};

bool suits_contiguous(const Problem& problem);

/// Each is given the grid that the caller asked for. It fills in the groups, and the team size if
/// that is zero.
Contiguous plan_contiguous(const Problem& problem, const GpuLimits& gpu, Grid& grid);
Rows plan_rows(const Problem& problem, const GpuLimits& gpu, Grid& grid);
Indexed plan_indexed(const Problem& problem, const GpuLimits& gpu, Grid& grid);

}  // namespace restride::detail

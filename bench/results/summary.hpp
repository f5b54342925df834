// What the console shows after the table.
#pragma once

#include <cstdio>

#include "measure/row.hpp"
#include "results/context.hpp"

namespace restride::bench {

/// For each list of cases: every implementation's geometric mean and worst case.
void print_means(std::FILE* out, const Rows& rows);

/// Each implementation's fastest point.
void print_best_points(std::FILE* out, const Rows& rows);

/// The most that a one-shot call, and the first of its shape, cost beyond a bare launch.
void print_call_cost(std::FILE* out, const Rows& rows);

/// Returns whether every measured wait, less the offset, is within `tolerance_us` of the one asked.
bool print_timer_verdict(std::FILE* out, const Rows& rows, double tolerance_us);

/// Gives each rank its verdict and the reason. One is slow if a row of its own is, or if it is
/// behind its fellows by more than `tolerance`.
void judge_ranks(Context& context, const Rows& rows, double tolerance);

/// One line on the worst of the judged ranks; empty if all are well.
std::string worst_reason(const Context& context);

void print_ranks(std::FILE* out, const Context& context, const Rows& rows);

/// How many results were checked, wrong, skipped and tainted.
void print_tally(std::FILE* out, const Rows& rows);

}  // namespace restride::bench

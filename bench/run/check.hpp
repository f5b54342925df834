// A node's verdict.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "errors.hpp"
#include "fleet/norms.hpp"
#include "measure/row.hpp"
#include "results/context.hpp"

namespace restride::bench {

struct Thresholds {
  double memcpy_of_nominal = 0.7;
  double of_memcpy = 0.75;
  double of_native = 0.85;
  bool strict = false;  ///< Times that were all disturbed are inconclusive.
  int gpus = 0;         ///< The fewest that a node may have.
  Norms baseline = {};  ///< Empty for none.
  std::optional<double> tolerance = {};
};

/// A CPU's layout-converting copy is much further from its memcpy than a GPU's.
inline constexpr double host_of_memcpy = 0.1;

/// Gives the rows that are too slow their `shortfall`, and the rows and ranks that fail otherwise
/// their `fault`.
void mark_shortfalls(Context& context, Rows& rows, const Thresholds& thresholds);

/// Prints which GPUs were tested and how they did. The ranks must have been judged.
ExitCode print_check_verdict(std::FILE* out, const Context& context, const Rows& rows,
                             const Thresholds& thresholds);

}  // namespace restride::bench

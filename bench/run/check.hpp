// A node's verdict.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "errors.hpp"
#include "measure/row.hpp"
#include "operands.hpp"
#include "results/context.hpp"

namespace restride::bench {

struct Thresholds {
  double memcpy_of_nominal = 0.7;
  double of_memcpy = 0.75;
  double of_native = 0.85;
  bool strict = false;  ///< Times that were all disturbed are inconclusive.
};

/// A CPU's layout-converting copy is much further from its memcpy than a GPU's.
inline constexpr double host_of_memcpy = 0.1;

/// Each way in which the rows fall short, as a row and a sentence.
std::vector<std::pair<const Row*, std::string>> shortfalls(const Rows& rows,
                                                           const Thresholds& thresholds);

/// Marks the rows that are too slow, and prints which GPUs were tested and how they did.
ExitCode print_check_verdict(std::FILE* out, const Context& context, Rows& rows,
                             const Thresholds& thresholds);

}  // namespace restride::bench

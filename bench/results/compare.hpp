// Two result files, row by row.
#pragma once

#include <cstdio>
#include <optional>

#include "errors.hpp"
#include "results/json.hpp"

namespace restride::bench {

struct CompareSettings {
  std::optional<double> tolerance;           ///< The slow-down that is allowed beyond the noise.
  std::vector<std::string> implementations;  ///< Empty for all.
  bool strict = false;                       ///< Any missing row fails.
};

/// Prints what changed and what has no match. Throws `UsageError` if the runs share no row.
ExitCode compare(std::FILE* out, const StoredRun& old_run, const StoredRun& new_run,
                 const CompareSettings& settings);

}  // namespace restride::bench

// Norms in a file.
#pragma once

#include <string>

#include "fleet/norms.hpp"

namespace restride::bench {

std::string format_baseline(const Norms& norms);

/// A saved baseline, or the result file of a sound node. Throws `UsageError` if it is neither.
Norms read_baseline(const std::string& path);

}  // namespace restride::bench

// The jobs that gather and scatter records through a list of indices.
#pragma once

#include <string>
#include <vector>

#include "measure/job.hpp"

namespace restride::bench {

std::vector<std::string> take_suite_names();

/// With no suite, `gather` and `scatter`. Throws `UsageError` for a scale that is too large.
std::vector<Job> take_jobs(std::vector<std::string> suites, double scale);

}  // namespace restride::bench

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "measure/job.hpp"

namespace restride::bench {

/// Registers each job with Google Benchmark as `OP/CASE`, and has it run those that match the
/// regular expression `filter`. `body` gets the job's index, and returns false to end the run.
void run_registered(const std::vector<Job>& jobs, const std::string& filter,
                    const std::function<bool(std::size_t)>& body);

}  // namespace restride::bench

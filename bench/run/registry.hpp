#pragma once

#include <functional>
#include <string>
#include <vector>

#include "input/filter.hpp"
#include "measure/job.hpp"

namespace restride::bench {

/// Registers each job with Google Benchmark as `OP/CASE`, and has it run those whose `OP/CASE/` the
/// filter takes. `body` gets the job's index, and returns false to end the run.
void run_registered(const std::vector<Job>& jobs, const Filter& filter,
                    const std::function<bool(std::size_t)>& body);

}  // namespace restride::bench

// What a sweep can run, and what its axes mean.
#pragma once

#include <map>
#include <string>

#include "input/fields.hpp"
#include "measure/job.hpp"
#include "sweep/axis.hpp"

namespace restride::bench {

/// Throws `UsageError` if there is no such kernel.
std::map<std::string, AxisType> axes_of_kernel(const std::string& kernel);

/// `point` holds each axis's value. The job has no name yet.
Job job_at(const std::string& kernel, Fields point);

}  // namespace restride::bench

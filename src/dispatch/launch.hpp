// From a problem to its launches.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/problem.hpp"
#include "core/request.hpp"
#include "cpu/plan/blocking.hpp"
#include "gpu/planner/planner.hpp"
#include "ops/operations.hpp"

namespace restride::detail {

/// One kernel on one part of a call.
struct Launch {
  Problem problem;
  Blocking on_cpu;  ///< Unused on a device.
  /// A CPU that is asked for a GPU's kernel refuses what a GPU would, and reports this plan. Its
  /// own walk does the work.
  std::optional<GpuPlan> on_gpu;
};

using Launches = std::vector<Launch>;

/// On a CPU a team is a thread.
int threads_for(const Request& request);

/// Throws `Error` if some part can't honour an override.
Launches plan_launches(const Problem& problem, const Request& request);

/// Other ways to do the work within the overrides, the most promising first.
std::vector<Launches> candidate_launches(const Problem& problem, const Request& request);

/// Queues them on the operands of a call that has the problem that they were planned for.
void enqueue(const Executor& exec, const Launches& launches, const Arguments& arguments);

Kernel kernel_of(const Launch& launch);
std::string to_string(const Launch& launch);

}  // namespace restride::detail

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <restride/options.hpp>

#include "input/case.hpp"
#include "measure/row.hpp"
#include "measure/workload.hpp"

namespace restride::bench {

enum class Quantity {
  bandwidth,
  call_time,  ///< What a call costs the calling thread.
  wait_time,  ///< The timer itself, on a kernel that waits.
  memory,     ///< Whether all of the free memory holds its bits.
};

/// One row of the console: a case and how to run it.
struct Job {
  std::string list;  ///< The file or suite that it came from. Each list gets its own summary.
  Case work;         ///< Of a wait, a memory test or a workload, only the name counts.
  Quantity quantity = Quantity::bandwidth;
  Options options = {};
  std::optional<LaunchShape> grid = {};  ///< A sweep's launch shape, for the grid-stride kernels.
  double wait_seconds = 0;
  std::shared_ptr<const Workload> workload = {};  ///< In place of the case.

  [[nodiscard]] bool has_case() const { return !work.layouts.empty(); }

  /// The OP of `OP/CASE/IMPL`.
  [[nodiscard]] std::string operation() const {
    if (workload) return workload->operation;
    if (quantity == Quantity::bandwidth) return std::string(to_string(work.operation));
    if (quantity == Quantity::memory) return memory_operation;
    return quantity == Quantity::call_time ? "call" : "wait";
  }
};

inline Job workload_job(std::string list, std::string name, Workload workload) {
  Job job{std::move(list), {}};
  job.work.name = std::move(name);
  job.workload = std::make_shared<const Workload>(std::move(workload));
  return job;
}

}  // namespace restride::bench

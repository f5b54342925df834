// What mpirun, srun and their like tell a process in its environment.
#pragma once

#include <optional>
#include <string>

namespace restride::bench {

struct LaunchedTask {
  int rank = 0;
  int size = 0;        ///< Zero if no launcher started the process.
  int local_rank = 0;  ///< Among the tasks on this node.
  std::optional<int> local_size = {};

  /// Whether other tasks of the job may be on this node.
  [[nodiscard]] bool shares_node() const { return local_rank > 0 || local_size.value_or(size) > 1; }
};

LaunchedTask launched_task();

std::string host_name();

/// Whether the name has `%h` or `%r`.
bool is_per_task(const std::string& file);

/// With the node for `%h`, the task's rank for `%r`, and `%` for `%%`.
std::string task_file(const std::string& file, const std::string& node, const LaunchedTask& task);

}  // namespace restride::bench

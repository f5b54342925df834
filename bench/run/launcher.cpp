#include "run/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <initializer_list>

namespace restride::bench {
namespace {

std::optional<int> first_set(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::max(std::atoi(value), 0);
  }
  return {};
}

}  // namespace

// Slurm's come last: mpirun starts its helpers through srun, and its ranks inherit theirs.
LaunchedTask launched_task() {
  const auto rank = first_set({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"});
  const auto size =
      first_set({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE", "SLURM_STEP_NUM_TASKS"});
  // Slurm's count is a list such as "4(x2),3", of which the first will do.
  return {rank.value_or(first_set({"FLUX_TASK_RANK", "SLURM_PROCID"}).value_or(0)),
          // Some launchers tell a process only its rank.
          size.value_or(rank ? *rank + 1 : 0),
          first_set({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                     "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"})
              .value_or(0),
          first_set({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE",
                     "PALS_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"})};
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool is_per_task(const std::string& file) {
  return task_file(file, "a", {.rank = 0}) != task_file(file, "b", {.rank = 1});
}

std::string task_file(const std::string& file, const std::string& node, const LaunchedTask& task) {
  std::string name;
  for (std::size_t at = 0; at < file.size(); ++at) {
    const char code = file[at] == '%' ? file[at + 1] : '\0';
    if (code == 'h' || code == 'r') {
      name += code == 'h' ? node : std::to_string(task.rank);
    } else {
      name += file[at];
    }
    if (code == 'h' || code == 'r' || code == '%') ++at;
  }
  return name;
}

}  // namespace restride::bench

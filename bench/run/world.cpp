#include "run/world.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

namespace restride::bench {

int launched_ranks() {
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "FLUX_JOB_SIZE"}) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  // These launchers tell a process only its rank.
  for (const char* name : {"PMIX_RANK", "PMI_RANK", "PALS_RANKID"}) {
    if (std::getenv(name) != nullptr) return 1;
  }
  return 0;
}

std::optional<int> launched_local_rank() {
  // Slurm's comes last: mpirun starts its helpers through srun, and its ranks inherit theirs.
  for (const char* name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    if (const char* value = std::getenv(name)) return std::max(std::atoi(value), 0);
  }
  return {};
}

void World::give_up() const {
  throw std::runtime_error(fmt::format(
      "another rank has not answered for {} s; look for a hung GPU or node among the ranks "
      "that print no such message, or raise --timeout",
      timeout));
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace restride::bench

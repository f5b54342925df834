// The ranks of a job. world_mpi.cpp and world_single.cpp each define `join_world`.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace restride::bench {

/// By itself, a job of one rank. Every rank must make the same calls in the same order.
class World {
 public:
  virtual ~World() = default;

  int rank = 0;
  int size = 1;
  int local_rank = 0;  ///< Among the ranks on this node.
  int local_size = 1;
  /// A rank that waits this many seconds for the others throws.
  double timeout = 600;

  /// Whether any rank passed true. It is also a barrier.
  virtual bool any(bool mine) { return mine; }

  /// Every rank's message on rank 0, and nothing on the others.
  virtual std::vector<std::string> gather(const std::string& mine) { return {mine}; }

  /// For one that has waited `timeout` for another.
  [[noreturn]] void give_up() const;

  /// Ends all ranks of a job of several. Returns in a job of one.
  virtual void abort(int /*code*/) {}
};

std::unique_ptr<World> join_world();

/// The number of processes that mpirun or srun started, by their own account; 0 if neither did.
int launched_ranks();

/// This process's number among those of its node, by the launcher's account.
std::optional<int> launched_local_rank();

/// Forks into `count` processes, each of which returns as a rank. It must come before Kokkos
/// starts.
std::unique_ptr<World> fork_world(int count);

/// What `count` returns in a process of its own, up to 255; 0 if it fails. A GPU's driver can't be
/// used after a fork by a process that has started it.
int count_in_a_child(const std::function<int()>& count);

std::string host_name();

}  // namespace restride::bench

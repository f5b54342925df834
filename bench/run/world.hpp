// The ranks of a job. world_mpi.cpp and world_single.cpp each define `join_world`.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace restride::bench {

/// Another rank has ended, hung or given up. The message names it.
class RankLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// By itself, a job of one rank. Every rank must make the same calls in the same order. All of them
/// pass through rank 0, which so knows who is missing, and can go on without them.
class World {
 public:
  /// One for each rank, and empty for those that are lost.
  using Texts = std::vector<std::string>;

  virtual ~World() = default;

  int rank = 0;
  int size = 1;
  int local_rank = 0;  ///< Among the ranks on this node.
  int local_size = 1;
  double timeout = 600;          ///< A rank is lost once it keeps rank 0 waiting this many seconds.
  bool outlives_losses = false;  ///< Otherwise, rank 0 throws `RankLost` at the first.

  Texts hosts;                      ///< Each rank's on rank 0, and only rank 0's on the others.
  std::map<int, std::string> lost;  ///< On rank 0: who, and why.

  /// The first call, with the name of this rank's node.
  void meet(const std::string& host);

  /// Whether any rank passed true. It is also a barrier.
  bool any(bool mine);

  /// Every rank's text on rank 0, and nothing on the others.
  Texts gather(const std::string& mine);

  /// The last call. Once all have made it, rank 0 runs `decide`, and all return what that does.
  int finish(const std::function<int()>& decide);

  /// For a rank other than 0 that can't go on. It stays until rank 0 ends the job, since a launcher
  /// would take the others down with it.
  [[noreturn]] void leave(const std::string& reason);

  /// For rank 0, if it can't go on: answers the others until they finish. `take` gets each gather.
  void serve(const std::function<void(const Texts&)>& take);

  /// Ends all ranks of a job of several. Returns in a job of one.
  virtual void abort(int /*code*/) {}

 protected:
  /// Neither waits. `poll` also moves along what was sent, and throws `RankLost` if `from` is gone.
  virtual void send(int /*to*/, const std::string& /*message*/) {}
  virtual std::optional<std::string> poll(int /*from*/) { return {}; }

 private:
  Texts collect();
  bool answer_any(bool mine, const Texts& messages);
  void tell_all(const std::string& message);
  std::string hear();
  [[nodiscard]] std::string named(int whom) const;
};

/// The ranks of the launcher's job, in a build with MPI.
std::unique_ptr<World> join_world();

/// Forks into `count` processes, each of which returns as a rank. It must come before Kokkos
/// starts.
std::unique_ptr<World> fork_world(int count);

/// What `count` returns in a process of its own, up to 255; 0 if it fails or takes `timeout`
/// seconds. A GPU's driver can't be used after a fork by a process that has started it.
int count_in_a_child(const std::function<int()>& count, double timeout);

/// Calls `done` until it returns true or `seconds` have passed, and returns its last answer.
bool wait_until(const std::function<bool()>& done, double seconds);

}  // namespace restride::bench

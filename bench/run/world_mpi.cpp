#include <mpi.h>

#include <chrono>
#include <numeric>
#include <thread>

#include "measure/space.hpp"
#include "run/world.hpp"

namespace restride::bench {
namespace {

/// MPI's own errors end the job, as is its default. The calls are non-blocking, so that a rank that
/// is stuck, as on a hung GPU, makes the others give up rather than hang.
class MpiWorld final : public World {
 public:
  MpiWorld() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_size(node, &local_size);
    MPI_Comm_free(&node);
  }

  ~MpiWorld() override { MPI_Finalize(); }

  bool any(bool mine) override {
    flag_ = mine ? 1 : 0;
    MPI_Iallreduce(MPI_IN_PLACE, &flag_, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request_);
    await();
    return flag_ != 0;
  }

  std::vector<std::string> gather(const std::string& mine) override {
    sent_ = mine;
    flag_ = static_cast<int>(mine.size());
    sizes_.assign(rank == 0 ? size : 0, 0);
    MPI_Igather(&flag_, 1, MPI_INT, sizes_.data(), 1, MPI_INT, 0, MPI_COMM_WORLD, &request_);
    await();

    starts_.resize(sizes_.size());
    std::exclusive_scan(sizes_.begin(), sizes_.end(), starts_.begin(), 0);
    received_.resize(std::accumulate(sizes_.begin(), sizes_.end(), 0));
    MPI_Igatherv(sent_.data(), flag_, MPI_CHAR, received_.data(), sizes_.data(), starts_.data(),
                 MPI_CHAR, 0, MPI_COMM_WORLD, &request_);
    await();

    std::vector<std::string> messages(sizes_.size());
    for (std::size_t i = 0; i < messages.size(); ++i)
      messages[i] = received_.substr(starts_[i], sizes_[i]);
    return messages;
  }

  void abort(int code) override {
    if (size > 1) MPI_Abort(MPI_COMM_WORLD, code);
  }

 private:
  void await() {
    const double deadline = now() + timeout;
    for (int done = 0; MPI_Test(&request_, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
      if (now() > deadline) give_up();
      // Spinning would take a core from the ranks that are still measuring.
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  // MPI may use these until the job ends, after a wait was given up.
  MPI_Request request_ = MPI_REQUEST_NULL;
  int flag_ = 0;
  std::vector<int> sizes_;
  std::vector<int> starts_;
  std::string sent_;
  std::string received_;
};

}  // namespace

// Without a launcher, starting MPI is slow at best and fails on many clusters.
std::unique_ptr<World> join_world() {
  if (launched_ranks() == 0) return std::make_unique<World>();
  return std::make_unique<MpiWorld>();
}

}  // namespace restride::bench

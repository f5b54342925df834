#include <mpi.h>

#include <list>

#include "run/world.hpp"

namespace restride::bench {
namespace {

/// MPI's own errors end the job, as is its default. The calls are non-blocking, so that a rank that
/// is stuck, as on a hung GPU, makes the others give up rather than hang.
class MpiWorld final : public World {
 public:
  MpiWorld() {
    int provided = 0;
    // The watchdog's thread speaks for a rank that has hung.
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_size(node, &local_size);
    MPI_Comm_free(&node);
  }

  ~MpiWorld() override {
    for (Message& message : sending_) MPI_Wait(&message.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  void abort(int code) override {
    if (size > 1) MPI_Abort(MPI_COMM_WORLD, code);
  }

 private:
  /// MPI may use the text until the request is done.
  struct Message {
    std::string text;
    MPI_Request request = MPI_REQUEST_NULL;

    bool done() {
      int flag = 0;
      MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
      return flag != 0;
    }
  };

  void send(int to, const std::string& message) override {
    Message& sent = sending_.emplace_back(Message{message});
    MPI_Isend(sent.text.data(), static_cast<int>(message.size()), MPI_CHAR, to, 0, ranks_,
              &sent.request);
    if (sent.done()) sending_.pop_back();
  }

  std::optional<std::string> poll(int from) override {
    sending_.remove_if([](Message& message) { return message.done(); });
    if (!receiving_.contains(from)) {
      int count = 0;
      MPI_Status status;
      MPI_Iprobe(from, 0, ranks_, &count, &status);
      if (count == 0) return {};
      MPI_Get_count(&status, MPI_CHAR, &count);
      Message& coming = receiving_[from] = {std::string(count, ' ')};
      MPI_Irecv(coming.text.data(), count, MPI_CHAR, from, 0, ranks_, &coming.request);
    }
    if (!receiving_[from].done()) return {};
    return receiving_.extract(from).mapped().text;
  }

  MPI_Comm ranks_ = MPI_COMM_NULL;
  std::list<Message> sending_;
  std::map<int, Message> receiving_;
};

}  // namespace

std::unique_ptr<World> join_world() { return std::make_unique<MpiWorld>(); }

}  // namespace restride::bench

// The ranks of one node, with no MPI: rank 0 has a socket to each of the others.
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "measure/space.hpp"
#include "run/world.hpp"

namespace restride::bench {
namespace {

int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

class ForkedWorld final : public World {
 public:
  explicit ForkedWorld(int count) {
    size = local_size = count;
    std::fflush(nullptr);
    for (int next = 1; next < count && rank == 0; ++next) {
      std::array<int, 2> ends{};
      checked(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), "socketpair");
      const pid_t child = checked(fork(), "fork");
      if (child == 0) {
        for (const Peer& peer : peers_) close(peer.socket);
        peers_.clear();
        rank = local_rank = next;
      }
      close(ends[child == 0 ? 0 : 1]);
      peers_.push_back({child == 0 ? 0 : next, ends[child == 0 ? 1 : 0], child});
    }
  }

  ~ForkedWorld() override {
    for (const Peer& peer : peers_) close(peer.socket);
    for (const Peer& peer : peers_) {
      if (peer.process > 0) waitpid(peer.process, nullptr, 0);
    }
  }

  bool any(bool mine) override {
    const std::vector<std::string> all = gather(mine ? "1" : "");
    if (rank != 0) return !receive(peers_.front()).empty();
    const bool found = std::find(all.begin(), all.end(), "1") != all.end();
    for (const Peer& peer : peers_) transmit(peer, found ? "1" : "");
    return found;
  }

  std::vector<std::string> gather(const std::string& mine) override {
    if (rank != 0) {
      transmit(peers_.front(), mine);
      return {};
    }
    std::vector<std::string> all{mine};
    for (const Peer& peer : peers_) all.push_back(receive(peer));
    return all;
  }

  /// One that hangs in its GPU's driver may never end, so it is not waited for.
  void abort(int /*code*/) override {
    for (Peer& peer : peers_) {
      if (peer.process > 0) kill(peer.process, SIGKILL);
      peer.process = 0;
    }
  }

 private:
  struct Peer {
    int rank;
    int socket;
    pid_t process;  ///< Zero if it is not a child.
  };

  /// Calls `move(done)`, which sends or receives some of the rest, until all the bytes have gone.
  template <class Move>
  void move_all(const Peer& peer, short event, std::size_t bytes, const Move& move) const {
    const double deadline = now() + timeout;
    for (std::size_t done = 0; done < bytes;) {
      pollfd waiting{peer.socket, event, 0};
      if (now() > deadline) give_up();
      if (poll(&waiting, 1, 100) <= 0) continue;
      const ssize_t moved = move(done);
      if (moved <= 0) throw std::runtime_error(fmt::format("rank {} has ended", peer.rank));
      done += moved;
    }
  }

  void transmit(const Peer& peer, const std::string& text) const {
    const std::string message = fmt::format("{:{}}{}", text.size(), length_digits, text);
    move_all(peer, POLLOUT, message.size(), [&](std::size_t done) {
      return send(peer.socket, message.data() + done, message.size() - done, MSG_NOSIGNAL);
    });
  }

  [[nodiscard]] std::string receive(const Peer& peer) const {
    const auto next = [&](std::size_t bytes) {
      std::string text(bytes, ' ');
      move_all(peer, POLLIN, bytes, [&](std::size_t done) {
        return recv(peer.socket, text.data() + done, bytes - done, 0);
      });
      return text;
    };
    return next(std::stoul(next(length_digits)));
  }

  static constexpr std::size_t length_digits = 16;

  std::vector<Peer> peers_;
};

}  // namespace

std::unique_ptr<World> fork_world(int count) { return std::make_unique<ForkedWorld>(count); }

int count_in_a_child(const std::function<int()>& count) {
  std::fflush(nullptr);
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    try {
      std::_Exit(std::min(count(), 255));
    } catch (const std::exception&) {
      std::_Exit(0);
    }
  }
  int status = 0;
  checked(waitpid(child, &status, 0), "waitpid");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

}  // namespace restride::bench

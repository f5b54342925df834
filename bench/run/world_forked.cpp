// The ranks of one node, with no MPI: rank 0 has a socket to each of the others.
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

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
      peers_.push_back({ends[child == 0 ? 1 : 0], child});
    }
  }

  ~ForkedWorld() override {
    for (const Peer& peer : peers_) close(peer.socket);
    for (const Peer& peer : peers_) {
      if (peer.process > 0) waitpid(peer.process, nullptr, 0);
    }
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
    int socket;
    pid_t process;  ///< Zero if it is not a child.
    std::string unsent = {};
    std::string received = {};
  };

  Peer& peer_of(int other) { return peers_.at(rank == 0 ? other - 1 : 0); }

  static void flush(Peer& peer) {
    const ssize_t sent =
        ::send(peer.socket, peer.unsent.data(), peer.unsent.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent > 0) peer.unsent.erase(0, sent);
  }

  void send(int to, const std::string& message) override {
    peer_of(to).unsent += fmt::format("{:{}}{}", message.size(), length_digits, message);
    flush(peer_of(to));
  }

  std::optional<std::string> poll(int from) override {
    Peer& peer = peer_of(from);
    if (!peer.unsent.empty()) flush(peer);
    for (std::string& have = peer.received;;) {
      if (have.size() >= length_digits) {
        const std::size_t end = length_digits + std::stoul(have.substr(0, length_digits));
        if (have.size() >= end)
          return std::exchange(have, have.substr(end)).substr(length_digits, end - length_digits);
      }
      std::array<char, 4096> block{};
      const ssize_t count = recv(peer.socket, block.data(), block.size(), MSG_DONTWAIT);
      if (count < 0 && errno == EAGAIN) return {};
      if (count <= 0) throw RankLost("its process has ended");
      have.append(block.data(), count);
    }
  }

  static constexpr std::size_t length_digits = 16;

  std::vector<Peer> peers_;
};

}  // namespace

std::unique_ptr<World> fork_world(int count) { return std::make_unique<ForkedWorld>(count); }

int count_in_a_child(const std::function<int()>& count, double timeout) {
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
  const auto ended = [&] { return checked(waitpid(child, &status, WNOHANG), "waitpid") > 0; };
  if (wait_until(ended, timeout)) return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  kill(child, SIGKILL);
  return 0;
}

}  // namespace restride::bench

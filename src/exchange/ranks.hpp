// What the ranks of an exchange do together.
#pragma once

#include <mpi.h>

#include <array>
#include <functional>
#include <vector>

#include "exchange/letter.hpp"

namespace restride::detail::exchange {

/// Whether the MPI says that it takes this build's kind of device memory.
bool mpi_takes_device_memory();

/// A communicator of its own, and the messages that are under way on it.
class Ranks {
 public:
  explicit Ranks(MPI_Comm comm);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  [[nodiscard]] int rank() const { return rank_; }

  /// Throws `Error` before `MPI_Init`, and after `MPI_Finalize`.
  static void check_running();

  /// Every rank does its step. If any throws, all throw an `Error` with the lowest one's message.
  void together(const std::function<void()>& step) const;

  /// Whether all ranks passed the same.
  [[nodiscard]] bool agree(int value) const;

  /// Every rank's words, end to end.
  [[nodiscard]] Words gather(const Words& mine) const;

  /// Tells the ranks of one node from the others.
  [[nodiscard]] static std::int64_t node();

  /// Sets up a direction's messages, once. The route must last.
  void prepare(const Route& route, Direction direction);
  void start(Direction direction, const Shifts& shifts);
  /// For those that were last started, if it has not been called since.
  void wait();

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::array<std::vector<Letter>, direction_count> letters_;
  std::vector<MPI_Request> under_way_;
};

}  // namespace restride::detail::exchange

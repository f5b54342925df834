// All that an exchange asks of MPI.
#pragma once

#include <mpi.h>

#include <functional>
#include <vector>

#include "exchange/route.hpp"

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

  /// Every rank does its step. If any throws, all throw an `Error` with the lowest one's message.
  void together(const std::function<void()>& step) const;

  /// Whether all ranks passed the same.
  [[nodiscard]] bool agree(int value) const;

  /// Every rank's words, end to end.
  [[nodiscard]] Words gather(const Words& mine) const;

  /// Makes room, so that `post` allocates nothing.
  void reserve(const Route& route);
  void post(const Route& route, int tag);
  void wait();

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace restride::detail::exchange

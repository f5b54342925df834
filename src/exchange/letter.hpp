// A message as MPI takes it. A persistent request would be tied to one address.
#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "exchange/route.hpp"

namespace restride::detail::exchange {

class Letter {
 public:
  Letter(Message message, bool sends);

  [[nodiscard]] int peer() const { return message_.peer; }
  [[nodiscard]] bool sends() const { return sends_; }

  /// Starts to send or to receive it, at this run's addresses.
  void post(const Shifts& shifts, int tag, MPI_Comm comm, MPI_Request* request);

  /// It is freed with its last copy, unless MPI has ended.
  using Type = std::shared_ptr<MPI_Datatype>;

 private:
  [[nodiscard]] std::byte* address_of(std::size_t segment, const Shifts& shifts) const;
  void join_segments(const Shifts& shifts);

  Message message_;
  bool sends_;
  /// For each segment.
  std::vector<int> counts_;
  std::vector<MPI_Datatype> types_;
  std::vector<Type> own_types_;
  /// Of several segments: their distances from the first in the last run, and a type for those.
  std::vector<MPI_Aint> distances_;
  Type joined_;
};

}  // namespace restride::detail::exchange

// A message as MPI takes it. A persistent request would be tied to one address.
#pragma once

#include <mpi.h>

#include <vector>

#include "exchange/route.hpp"

namespace restride::detail::exchange {

class Letter {
 public:
  /// The message must outlast it.
  Letter(const Message& message, bool sends);

  /// Starts to send or to receive it, at this run's addresses.
  void post(const Shifts& shifts, int tag, MPI_Comm comm, MPI_Request* request);

  /// Its last use. No destructor does this, since MPI may have ended by then.
  void free_types();

 private:
  [[nodiscard]] std::byte* address_of(std::size_t segment, const Shifts& shifts) const;
  void join_segments(const Shifts& shifts);

  const Message* message_;
  bool sends_;
  /// For each segment.
  std::vector<int> counts_;
  std::vector<MPI_Datatype> types_;
  /// Of several segments: their distances from the first in the last run, and a type for those.
  std::vector<MPI_Aint> distances_;
  MPI_Datatype joined_ = MPI_DATATYPE_NULL;
};

}  // namespace restride::detail::exchange

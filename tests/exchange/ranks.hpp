// What the tests of exchanges share. Every rank runs every test, so none may return early by
// itself.
#pragma once

#include <mpi.h>

#include <vector>

#include <restride/detail/exchange_base.hpp>

#include "exchange/slices.hpp"
#include "support/space.hpp"

namespace restride::test {

using Pieces = std::vector<detail::HeldPiece>;

inline int my_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/// While it lasts, new exchanges have slices of so many bytes, unless that is 0.
class SmallSlices {
 public:
  explicit SmallSlices(std::int64_t bytes) {
    if (bytes > 0) detail::exchange::slice_bytes_in_use() = bytes;
  }
  SmallSlices(const SmallSlices&) = delete;
  SmallSlices& operator=(const SmallSlices&) = delete;
  ~SmallSlices() { detail::exchange::slice_bytes_in_use() = detail::exchange::most_slice_bytes; }
};

/// On the default instance, whose memory is `default_memory()`.
detail::ExchangeBase make_exchange(const Pieces& to, const Pieces& from,
                                   const ExchangeOptions& options = {},
                                   MPI_Comm comm = MPI_COMM_WORLD);

/// As `run`, or as `start` and then `finish`.
void run_with(detail::ExchangeBase& exchange, Direction direction,
              const std::vector<Array>& arguments, bool in_two_steps = false);

}  // namespace restride::test

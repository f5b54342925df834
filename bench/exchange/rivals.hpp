// How MPI codes exchange without restride. All ranks call each of these together, on host memory.
#pragma once

#include <cstddef>

#include "exchange/cases.hpp"

namespace restride::bench {

/// One rank's view of a case.
struct Seat {
  ExchangeCase exchange;
  int ranks;
  int rank;

  [[nodiscard]] std::int64_t element() const {
    return static_cast<std::int64_t>(size_of(exchange.dtype));
  }
  [[nodiscard]] Share to() const { return share_to(exchange, ranks, rank); }
  /// The array that holds what the rank has.
  [[nodiscard]] Share holder() const {
    return exchange.scheme == Scheme::halo ? to() : share_from(exchange, ranks, rank);
  }
  [[nodiscard]] std::int64_t elements_between(int receiver, int sender) const;
};

/// As many bytes between each two ranks as the case moves, end to end in both buffers.
Task bare_alltoallv(const Seat& seat, std::byte* received, const std::byte* sent);

/// On subarray types. Where the order changes, the receiver's are nested vectors.
Task typed_alltoallw(const Seat& seat, std::byte* to, const std::byte* holder);

bool fftw_applies(const ExchangeCase& exchange);
/// Planning it overwrites both arrays, and running it the source. Each has room for `bytes`.
Task fftw_transpose(const Seat& seat, std::byte* to, std::byte* from, std::int64_t bytes);

}  // namespace restride::bench

#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>

namespace restride::bench {

/// Queues `body(i)` for each `i` below `count`, for work that is not timed. It may take several
/// launches, since HIP refuses one of 2^32 threads.
template <class Space, class Body>
void for_each_index(const char* label, const Space& exec, std::int64_t count, const Body& body) {
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
  constexpr std::int64_t most = std::int64_t{1} << 30;
  for (std::int64_t first = 0; first < count; first += most) {
    Kokkos::parallel_for(label, Policy(exec, first, std::min(first + most, count)), body);
  }
}

}  // namespace restride::bench

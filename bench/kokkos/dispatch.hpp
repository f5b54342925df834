// From run-time descriptions to Kokkos's types.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

#include "operands.hpp"

namespace restride::bench {

/// Calls `body` with the default instance of the place's execution space.
template <class Body>
auto with_space(Place place, const Body& body) {
  if (place == Place::device) return body(Kokkos::DefaultExecutionSpace());
  return body(Kokkos::DefaultHostExecutionSpace());
}

/// Calls `body` with a value of `size` bytes, which is a power of two up to 16.
template <class Body>
Task with_word(std::size_t size, const Body& body) {
  if (size == 1) return body(std::uint8_t{});
  if (size == 2) return body(std::uint16_t{});
  if (size == 4) return body(float{});
  if (size == 8) return body(double{});
  return body(Kokkos::complex<double>{});
}

}  // namespace restride::bench

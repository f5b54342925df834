// The right answer on any back end, by one plain Kokkos kernel with no code of the library.
#pragma once

#include <cstddef>

#include "operands.hpp"

namespace restride::bench {

/// Does the operation on the place's default instance, and waits for it. Strides may have any sign.
void kokkos_oracle(Place place, const Operands& operands);

/// An element in host memory, as the oracle reads it. Of a complex one it gives the real part.
double load_number(Dtype dtype, const std::byte* from);

}  // namespace restride::bench

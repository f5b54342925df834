// The values that an input is filled with.
#pragma once

#include "measure/space.hpp"

namespace restride::bench {

/// Random elements of type `from`, in a range that leaves them different as elements of type `to`.
/// Floats are finite, since what arithmetic makes of a NaN is up to the hardware and cuBLAS
/// multiplies even to copy. So no float is the poison either.
Pattern pattern_for(Dtype from, Dtype to, std::uint64_t seed);

}  // namespace restride::bench

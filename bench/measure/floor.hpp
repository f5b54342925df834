// The least time that a case could take, by the sectors that it moves.
#pragma once

#include <cstdint>

#include "measure/space.hpp"

namespace restride::bench {

/// The bytes a second, read plus written, of a large plain copy from a cold cache. Zero if there is
/// no room for one. It overwrites the space's buffer.
double measure_copy_rate(Space& space);

/// A launch, and then these bytes at that rate.
double floor_seconds(std::int64_t bytes, double copy_rate);

}  // namespace restride::bench

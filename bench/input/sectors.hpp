// How much of memory a case can't help moving.
#pragma once

#include <cstdint>

#include "input/case.hpp"

namespace restride::bench {

/// The bytes of the 32-byte sectors that the case reads, and of those that it writes, twice if it
/// writes only a part. An input's axes that interleave count as reading all that they span.
std::int64_t sector_bytes(const Case& work);

}  // namespace restride::bench

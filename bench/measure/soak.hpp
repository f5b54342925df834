// Writes and verifies nearly all of a space's free memory, for as long as is asked.
#pragma once

#include <cstdint>

#include "measure/nvml.hpp"
#include "measure/row.hpp"
#include "measure/space.hpp"

namespace restride::bench {

struct MemoryTest {
  double duration = 60;  ///< Passes go on for this many seconds, and there are at least two.
  bool allows_power_cap = false;
};

/// Fills in the row. It gets an `error` for a wrong bit, and a `fault` for too little memory,
/// throttling or uncorrected ECC errors. `going` is asked often, and ends the test by saying no.
void test_memory(Row& row, Space& space, const Claim& memory, const Nvml& nvml,
                 const MemoryTest& test, const std::function<bool()>& going);

}  // namespace restride::bench

#pragma once

#include "operands.hpp"

namespace restride::bench {

/// The operation as a plain loop on the host's threads.
void host_oracle(const Operands& operands);

}  // namespace restride::bench

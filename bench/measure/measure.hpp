// Checks and times one implementation on one case.
#pragma once

#include "measure/implementations.hpp"
#include "measure/row.hpp"
#include "measure/sampling.hpp"

namespace restride::bench {

/// A row that has its names and sizes, but no measurement.
Row blank_row(const Job& job, const std::string& implementation);

/// The output is poisoned, and checked after the first run and again after the last. A rival that
/// throws is skipped, as is an override that the library refuses. A device fault is thrown on.
Row measure(const Job& job, Trial& trial, const Implementation& implementation,
            const Sampling& sampling);

Timing time_wait(Space& space, double seconds, const Sampling& sampling);

}  // namespace restride::bench

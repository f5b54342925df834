// Checks and times one implementation on one case.
#pragma once

#include "measure/job.hpp"
#include "measure/row.hpp"
#include "measure/sampling.hpp"

namespace restride::bench {

/// An implementation on one arena.
struct Entrant {
  std::string name;
  std::function<Contender()> prepare;
  bool ours;  ///< It is the library, whose exception is a failure rather than a skip.
};

/// A row that has its names and sizes, but no measurement.
Row blank_row(const Job& job, const std::string& implementation);

/// The output is poisoned, and checked after the first run and again after the last. A rival that
/// throws is skipped, as is an override that the library refuses. A device fault is thrown on.
Row measure(const Job& job, Arena& arena, const Entrant& entrant, const Sampling& sampling);

Timing time_wait(Space& space, double seconds, const Sampling& sampling);

}  // namespace restride::bench

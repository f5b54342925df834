// From an exchange to a job. scene_mpi.cpp and scene_none.cpp each define it.
#pragma once

#include <restride/detail/piece.hpp>

#include "exchange/cases.hpp"
#include "measure/job.hpp"

namespace restride::bench {

/// Starts MPI if no launcher had it started. Throws `UsageError` in a build without it.
Job exchange_job(const ExchangeCase& exchange, Place place, Buffers buffers);

}  // namespace restride::bench

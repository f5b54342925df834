// MPI's calls, with their results checked.
#pragma once

#include <mpi.h>

#include <span>

namespace restride::detail::exchange {

/// Throws `std::runtime_error`, in MPI's own words, unless the call succeeded.
void check(int result);

bool mpi_is_running();

/// Throws `Error` before `MPI_Init`, and after `MPI_Finalize`.
void require_mpi();

/// Whether all have ended. It drives their messages.
bool have_ended(std::span<MPI_Request> requests);

/// Whether the MPI takes this build's kind of device memory, in this job.
bool mpi_takes_device_memory();

#ifdef OPEN_MPI
/// One of its parameters that are on or off. False if it has none of that name.
bool is_switched_on(const char* name);
#endif

}  // namespace restride::detail::exchange

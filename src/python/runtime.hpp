// Kokkos's lifetime in a Python process, and the instances that run its calls. Nothing here needs
// the interpreter lock.
#pragma once

#include <cstdint>
#include <optional>

#include <restride/detail/call.hpp>
#include <restride/options.hpp>

namespace restride::python {

/// A CUDA stream, as its handle. The legacy default stream is 1, as in DLPack and CUDA.
struct Stream {
  int device;
  std::uintptr_t handle;
};

bool has_cuda();

/// Queues the call on `stream`, or runs it on the CPU if there is none. Either way, host memory is
/// no longer in use when this returns. The first call starts Kokkos.
void run(const detail::Call& call, const Options& options, const std::optional<Stream>& stream);

/// Ends Kokkos if `run` started it. Later calls throw.
void stop();

}  // namespace restride::python

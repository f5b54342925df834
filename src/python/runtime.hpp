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

/// To be called once, before anything below.
void watch_for_forks();

// The first call of either of these starts Kokkos. Host memory is no longer in use when they
// return.

/// Queues the call on `stream`, and marks those of its arrays that prove to be pinned.
void run_on_gpu(detail::Call& call, const Options& options, const Stream& stream);

/// False, with nothing done, in a forked child and in a CUDA build that has no GPU.
bool run_on_host_threads(const detail::Call& call, const Options& options);

/// Ends Kokkos if it was started here. Later calls throw.
void stop();

}  // namespace restride::python

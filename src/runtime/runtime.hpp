// Kokkos for programs that are not written in it: its lifetime, and the instances that run their
// calls. Any thread may call these.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include <restride/detail/call.hpp>

namespace restride::runtime {

/// A CUDA stream, as its handle. The legacy default stream is 1, as in DLPack and CUDA.
struct Stream {
  static constexpr int kokkos_device = -1;
  /// In place of a handle, on any back end: wait for all earlier work, and for this.
  static constexpr std::uintptr_t blocking = 0;

  int device;
  std::uintptr_t handle;
};

struct Job {
  std::function<void(const detail::Executor&)> work;
  /// If one is on the host, a job on the GPU waits, and those that prove to be pinned are marked
  /// so.
  std::span<Array> operands = {};
  bool allocates = false;
};

bool has_cuda();

/// To be called once, before anything below.
void watch_for_forks();

/// Starts Kokkos if nobody has. False if it can't run here.
bool start();

/// Queues the job on `stream`, or does it on the CPU if there is none. Either way, host memory is
/// no longer in use when this returns.
void run(const Job& job, const std::optional<Stream>& stream);

/// Ends Kokkos if it was started here. Later calls throw.
void stop();

// The parts of `run` that need Kokkos.

void run_on_gpu(const Job& job, const Stream& stream);

/// False, with nothing done, in a forked child and in a CUDA build that has no GPU.
bool run_on_host_threads(const Job& job);

}  // namespace restride::runtime

// Kokkos for programs that are not written in it: its lifetime, and the instances that run their
// calls. Any thread may call these.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include <restride/detail/call.hpp>

#include "dispatch/placement.hpp"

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
  /// It allocates unless it is a `std::ref`, or captures at most two references.
  std::function<void(const detail::Executor&)> work;
  /// A call's. On the GPU, those that prove to be pinned are marked so before the work.
  std::span<Array> operands = {};
  bool allocates = false;
  /// A batch's, in place of operands.
  std::optional<detail::Memories> listed = {};

  [[nodiscard]] detail::Memories memories() const {
    return listed ? *listed : detail::Memories(operands);
  }
};

bool has_cuda();

/// To be called once, before anything below.
void watch_for_forks();

/// Starts Kokkos if nobody has. False if it can't run here.
bool start();

/// Queues the job on `stream` if its memories belong on the GPU. Otherwise the CPU does it, after
/// the stream's earlier work if that can reach them. Either way, host memory is no longer in use
/// when this returns, unless it is pinned and a graph is being captured.
void run(const Job& job, const std::optional<Stream>& stream);

/// If one of them is on a GPU, marks those on the host that prove to be pinned.
void find_pinned(std::span<Array> arrays);

/// For a job on the GPU: whether an array has elements on the host that are out of its reach.
bool is_pageable(Array array);

/// Whether this is a child that was forked after Kokkos had started.
bool kokkos_is_lost();

/// Ends Kokkos if it was started here. Later calls throw.
void stop();

// The parts of `run` that need Kokkos.

void run_on_gpu(const Job& job, const Stream& stream);

/// False, with nothing done, in a forked child, in an OpenMP parallel region, and in a CUDA build
/// that has no GPU.
bool run_on_host_threads(const Job& job);

}  // namespace restride::runtime

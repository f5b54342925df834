// The transfer queue and the marks that order it against the caller's instance. Kokkos can order
// two instances only by fencing one, so CUDA's own streams and events serve here.
#pragma once

#include <Kokkos_Core.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <restride/detail/spaces.hpp>
#include <restride/error.hpp>

#include "transfer/channel.hpp"

namespace restride::detail::transfer {

#ifdef KOKKOS_ENABLE_CUDA

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("restride: a copy between host and device failed: ") +
                             cudaGetErrorString(status));
  }
}

inline void transfer_on(cudaStream_t stream, const Transfer& request, Direction direction) {
  const bool up = direction == Direction::upload;
  const cudaPitchedPtr host{request.host, request.host_pitch, request.row_bytes,
                            request.pitches_in_plane};
  const cudaPitchedPtr device{request.device, request.row_bytes, request.row_bytes, request.rows};
  cudaMemcpy3DParms copy{};
  const cudaPitchedPtr& to = copy.dstPtr = up ? device : host;
  const cudaPitchedPtr& from = copy.srcPtr = up ? host : device;
  copy.extent = {request.row_bytes, request.rows, request.planes};
  copy.kind = cudaMemcpyDefault;
  if (request.planes > 1) {
    check_cuda(cudaMemcpy3DAsync(&copy, stream));
  } else if (request.rows > 1) {
    check_cuda(cudaMemcpy2DAsync(to.ptr, to.pitch, from.ptr, from.pitch, request.row_bytes,
                                 request.rows, copy.kind, stream));
  } else {
    check_cuda(cudaMemcpyAsync(to.ptr, from.ptr, request.row_bytes, copy.kind, stream));
  }
}

inline void transfer_on(const DeviceExec& exec, const Transfer& request, Direction direction) {
  transfer_on(exec.cuda_stream(), request, direction);
}

/// Whether a request that has just been made no longer needs this host memory. The driver moves
/// pageable memory through a buffer of its own before it returns, unless the GPU can reach it.
inline bool is_done_with(const DeviceExec& exec, const std::byte* host) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, host));
  return attributes.type == cudaMemoryTypeUnregistered &&
         exec.cuda_device_prop().pageableMemoryAccessUsesHostPageTables == 0;
}

/// On the default instance's GPU.
class Queues {
 public:
  Queues() {
    check_cuda(cudaSetDevice(device_));
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream);
    for (auto& owner : events_) {
      cudaEvent_t event = nullptr;
      check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
      owner.reset(event);
    }
  }

  /// Comes before the other calls that take `exec`. Each host thread has its own current GPU.
  void attach(const DeviceExec& exec) const {
    if (exec.cuda_device() != device_) {
      throw Error("restride: the execution space is on GPU " + std::to_string(exec.cuda_device()) +
                  ", but staging memory is on Kokkos's default, GPU " + std::to_string(device_));
    }
    check_cuda(cudaSetDevice(device_));
  }

  void send(const DeviceExec& /*exec*/, const Transfer& request, Direction direction) const {
    transfer_on(stream_.get(), request, direction);
  }

  void set(const DeviceExec& exec, Mark mark) const {
    check_cuda(cudaEventRecord(event(mark), stream(exec, mark.queue)));
  }

  void wait(const DeviceExec& exec, Queue queue, Mark mark) const {
    check_cuda(cudaStreamWaitEvent(stream(exec, queue), event(mark), 0));
  }

  void wait_on_host(Mark mark) const { check_cuda(cudaEventSynchronize(event(mark))); }

  /// For destructors. A failure stays with the context, and the next CUDA call reports it.
  void drain() const noexcept {
    for (const auto& owner : events_) cudaEventSynchronize(owner.get());
  }

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  };
  template <class Handle>
  using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

  [[nodiscard]] cudaStream_t stream(const DeviceExec& exec, Queue queue) const {
    return queue == Queue::compute ? exec.cuda_stream() : stream_.get();
  }
  [[nodiscard]] cudaEvent_t event(Mark mark) const {
    return events_[static_cast<int>(mark.queue) * slot_count + mark.slot].get();
  }

  int device_ = DeviceExec().cuda_device();
  Owner<cudaStream_t> stream_;
  std::array<Owner<cudaEvent_t>, 2 * slot_count> events_;
};

#else

inline void transfer_on(const DeviceExec& exec, const Transfer& request, Direction direction) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  for (std::size_t row = 0; row < request.rows * request.planes; ++row) {
    const Kokkos::View<char*, Kokkos::HostSpace, Unmanaged> host(
        reinterpret_cast<char*>(request.host_row(row)), request.row_bytes);
    const Kokkos::View<char*, DeviceExec::memory_space, Unmanaged> device(
        reinterpret_cast<char*>(request.device + row * request.row_bytes), request.row_bytes);
    if (direction == Direction::upload) {
      Kokkos::deep_copy(exec, device, host);
    } else {
      Kokkos::deep_copy(exec, host, device);
    }
  }
}

inline bool is_done_with(const DeviceExec& /*exec*/, const std::byte* /*host*/) { return false; }

/// Both queues are the caller's instance, and a mark is set by fencing it. So there is never
/// anything to wait for, and nothing overlaps.
class Queues {
 public:
  static void attach(const DeviceExec& /*exec*/) {}
  static void send(const DeviceExec& exec, const Transfer& request, Direction direction) {
    transfer_on(exec, request, direction);
  }
  static void set(const DeviceExec& exec, Mark /*mark*/) { exec.fence(); }
  static void wait(const DeviceExec& /*exec*/, Queue /*queue*/, Mark /*mark*/) {}
  static void wait_on_host(Mark /*mark*/) {}
  static void drain() noexcept {}
};

#endif

}  // namespace restride::detail::transfer

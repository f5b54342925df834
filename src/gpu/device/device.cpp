#include "gpu/device/device.hpp"

#include <Kokkos_Core.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <cuda.h>
#endif

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include <restride/detail/spaces.hpp>

#include "gpu/device/bounds.hpp"

namespace restride::detail {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)

namespace {

#ifdef KOKKOS_ENABLE_SYCL

std::size_t device_of(const DeviceExec& exec) {
  return std::hash<sycl::device>()(exec.sycl_queue().get_device());
}

// SYCL tells neither what a compute unit holds nor its registers. Kokkos takes it for two teams.
GpuModel read_device(const DeviceExec& exec) {
  namespace info = sycl::info::device;
  const sycl::device device = exec.sycl_queue().get_device();
  const int threads = 2 * static_cast<int>(device.get_info<info::max_work_group_size>());
  const auto widths = device.get_info<info::sub_group_sizes>();
  return {{.warp_size = static_cast<int>(*std::max_element(widths.begin(), widths.end())),
           .multiprocessors = static_cast<int>(device.get_info<info::max_compute_units>()),
           .multiprocessor_threads = threads,
           .multiprocessor_registers = 32 * threads,
           .multiprocessor_scratch = static_cast<int>(device.get_info<info::local_mem_size>()),
           .team_size = 0,
           .team_scratch = 0},
          tuning_for(device.get_info<info::name>())};
}

#else

#ifdef KOKKOS_ENABLE_CUDA
std::size_t device_of(const DeviceExec& exec) { return exec.cuda_device(); }
#else
std::size_t device_of(const DeviceExec& exec) { return exec.hip_device(); }
#endif

GpuModel read_device(const DeviceExec& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  const cudaDeviceProp& device = exec.cuda_device_prop();
  const std::size_t scratch = device.sharedMemPerMultiprocessor;
  const int registers = device.regsPerMultiprocessor;
#else
  const hipDeviceProp_t& device = exec.hip_device_prop();
  const std::size_t scratch = device.maxSharedMemoryPerMultiProcessor;
  const int registers = device.regsPerBlock;
#endif
  return {{device.warpSize, device.multiProcessorCount, device.maxThreadsPerMultiProcessor,
           registers, static_cast<int>(scratch), 0, 0},
          tuning_for(device.name)};
}

#endif

struct Nothing {
  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& /*member*/) const {}
};

/// Kokkos's maxima under the tightest launch bounds, with scratch that even the largest team gets.
void ask_kokkos(const DeviceExec& exec, GpuLimits& limits) {
  Kokkos::TeamPolicy<DeviceExec, Bounds<max_resident_threads>> policy(exec, 1, 1);
  const auto largest_team = [&](int scratch) {
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch));
    return std::min<int>(max_team_size, policy.team_size_max(Nothing{}, Kokkos::ParallelForTag()));
  };
  limits.team_size = largest_team(0);
  limits.team_scratch = policy.scratch_size_max(0);
  while (largest_team(limits.team_scratch) < limits.team_size) limits.team_scratch -= 64;
}

}  // namespace

const GpuModel& model_of(const Executor& exec) {
  const auto& space = exec.as<DeviceExec>();
  const std::size_t device = device_of(space);
  thread_local const std::pair<const std::size_t, GpuModel>* last = nullptr;
  if (last != nullptr && last->first == device) return last->second;

  static std::mutex guard;
  static std::map<std::size_t, GpuModel> models;
  const KeepsDevice keeps;
  const std::scoped_lock lock(guard);
  if (!models.contains(device)) {
    GpuModel model = read_device(space);
    ask_kokkos(space, model.limits);
    models.emplace(device, model);
  }
  last = &*models.find(device);
  return last->second;
}

#else

const GpuModel& model_of(const Executor& /*exec*/) { return reference_gpu(); }

#endif

// Contexts, since selecting a device would create one on a GPU that this thread has never used.
#ifdef KOKKOS_ENABLE_CUDA

KeepsDevice::KeepsDevice(bool needed) {
  CUcontext context = nullptr;
  if (needed && cuCtxGetCurrent(&context) == CUDA_SUCCESS)
    current_ = reinterpret_cast<std::intptr_t>(context);
}

void KeepsDevice::restore() const {
  const auto before = reinterpret_cast<CUcontext>(current_);
  CUcontext now = nullptr;
  if (cuCtxGetCurrent(&now) == CUDA_SUCCESS && now != before) cuCtxSetCurrent(before);
}

#elif defined(KOKKOS_ENABLE_HIP)

KeepsDevice::KeepsDevice(bool needed) {
  int device = 0;
  if (needed && hipGetDevice(&device) == hipSuccess) current_ = device + 1;
}

void KeepsDevice::restore() const {
  static_cast<void>(hipSetDevice(static_cast<int>(current_ - 1)));
}

#else

KeepsDevice::KeepsDevice(bool /*needed*/) {}
void KeepsDevice::restore() const {}

#endif

bool queue_copy_run([[maybe_unused]] const Executor& exec, [[maybe_unused]] void* to,
                    [[maybe_unused]] const void* from, [[maybe_unused]] std::size_t bytes) {
#ifdef KOKKOS_ENABLE_CUDA
  const auto& space = exec.as<DeviceExec>();
  int current = -1;
  // A default stream is that of the current GPU.
  if (cudaGetDevice(&current) != cudaSuccess || current != space.cuda_device()) return false;
  const cudaError_t status =
      from != nullptr ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, space.cuda_stream())
                      : cudaMemsetAsync(to, 0, bytes, space.cuda_stream());
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("restride: ") + cudaGetErrorString(status));
  return true;
#else
  return false;
#endif
}

bool is_capturing([[maybe_unused]] const Executor& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(exec.as<DeviceExec>().cuda_stream(), &status) != cudaSuccess)
    cudaGetLastError();
  return status != cudaStreamCaptureStatusNone;
#else
  return false;
#endif
}

}  // namespace restride::detail

#include "runtime/runtime.hpp"

#include <pthread.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include <restride/detail/spaces.hpp>
#include <restride/error.hpp>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "gpu/device/device.hpp"
#include "gpu/planner/kernels.hpp"

namespace restride::runtime {
namespace {

// One thread at a time may use an instance. With a lock for each side, a long copy on the CPU holds
// up no launch on the GPU. Both are held to start or end Kokkos, and for a copy between the sides,
// in which the host's instance packs and unpacks.
std::mutex host_mutex;
std::mutex device_mutex;

std::atomic<bool> wanted = false;  // Set before any lock is taken.
std::atomic<bool> started = false;
std::atomic<pid_t> owner = 0;  // The process that started Kokkos here; 0 if other code did.
bool stopped = false;

// Neither OpenMP's threads, nor a CUDA context, nor the holder of a lock survives a fork. Even a
// child that could start Kokkos may have lost another library's OpenMP threads.
bool forked = false;
bool lost = false;

/// There Kokkos's OpenMP back end would abort, at its start or at a kernel.
bool in_parallel_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_level() > 0;
#else
  return false;
#endif
}

/// Unlike the other obstacles, it passes.
constexpr const char* in_parallel = "Kokkos can't start inside an OpenMP parallel region";

/// Returns why Kokkos can't start, or null if it runs.
const char* try_to_start() {
  if (started) return nullptr;
  if (in_parallel_region() && !Kokkos::is_initialized()) return in_parallel;
  wanted = true;
  const std::scoped_lock lock(host_mutex, device_mutex);
#if KOKKOS_VERSION >= 30700
  if (Kokkos::is_finalized()) started = true;
#endif
  if (!started && !Kokkos::is_initialized()) {
    const detail::KeepsDevice keeps;
    // Kokkos's warnings advise on thread binding, which is the application's to choose.
    std::vector<std::string> arguments{"restride", "--kokkos-disable-warnings"};
#ifdef KOKKOS_ENABLE_CUDA
    int device = 0;
    // Kokkos would abort the program over this.
    cudaError_t status = cudaGetDevice(&device);
    if (status == cudaSuccess) status = cudaSetDevice(device);
    if (status != cudaSuccess) {
      cudaGetLastError();
      return cudaGetErrorString(status);
    }
    arguments.push_back("--kokkos-device-id=" + std::to_string(device));
    if (forked) arguments.emplace_back("--kokkos-num-threads=1");
#elif defined(KOKKOS_ENABLE_HIP)
    int device = 0;
    if (const hipError_t status = hipGetDevice(&device); status != hipSuccess)
      return hipGetErrorString(status);
    arguments.push_back("--kokkos-device-id=" + std::to_string(device));
#endif
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) argv.push_back(argument.data());
    int argc = static_cast<int>(argv.size());
    argv.push_back(nullptr);
    Kokkos::initialize(argc, argv.data());
    owner = getpid();
  }
  started = true;
  return nullptr;
}

/// Needs either lock.
void require_not_stopped() {
  if (stopped || !Kokkos::is_initialized())
    throw std::runtime_error("restride: called after Kokkos has ended");
}

/// Making one for each call would allocate. It is never destroyed, since Kokkos may end first.
template <class Space>
const Space& default_instance() {
  static const Space& space = *new Space;
  return space;
}

/// It may not have been checked yet.
bool has_elements(const Array& array) {
  return array.data != nullptr && array.rank >= 0 && array.rank <= max_rank &&
         !detail::is_empty(array);
}

bool reaches_host(const Job& job) {
  const detail::Memories memories = job.memories();
  return memories.has(Memory::host) || memories.has(Memory::pinned);
}

/// Starts Kokkos if need be, and has the GPU's instances to itself for as long as it lives.
class Turn {
 public:
  explicit Turn(bool with_host) {
    if (const char* obstacle = try_to_start())
      throw std::runtime_error(std::string("restride: the GPU can't be used: ") + obstacle);
    if (with_host) host_ = std::unique_lock(host_mutex);
    device_ = std::unique_lock(device_mutex);
    require_not_stopped();
  }

 private:
  std::unique_lock<std::mutex> host_;
  std::unique_lock<std::mutex> device_;
};

#ifdef KOKKOS_ENABLE_CUDA

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw std::runtime_error(std::string("restride: CUDA failed: ") + cudaGetErrorString(status));
}

/// The number of the capture that a stream is part of.
std::optional<unsigned long long> capture_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long number = 0;
  if (cudaStreamGetCaptureInfo(stream, &status, &number) != cudaSuccess) cudaGetLastError();
  return status != cudaStreamCaptureStatusNone ? std::optional(number) : std::nullopt;
}

/// Making an instance allocates, so each stream's is kept. None is ever destroyed: that would
/// use its stream, which the caller may have destroyed first.
class Instances {
 public:
  /// Does all that a later capture would not allow.
  Instances() {
    check(cudaSetDevice(default_instance<Kokkos::Cuda>().cuda_device()));
    check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    while (spares_.size() < most_captures) {
      cudaStream_t stream = nullptr;
      check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
      spares_.emplace_back(stream);
    }
    const detail::Executor exec(spares_.front());
    static_cast<void>(exec.gpu());
    exec.kernels().warm_up(exec);
    exec.fence();
  }

  /// Queues the job's work on the stream.
  void queue(const Job& job, cudaStream_t stream) {
    auto found = kept_.find(stream);
    if (found == kept_.end()) {
      if (const auto capture = capture_of(stream)) return queue_aside(job, stream, capture);
      // Kokkos asks for the stream's context, and a default stream has none on a thread new to
      // CUDA.
      check(cudaSetDevice(spares_.front().cuda_device()));
      found = kept_.emplace(stream, Kokkos::Cuda(stream)).first;
    }
    job.work(detail::Executor(found->second));
  }

 private:
  static constexpr std::size_t most_captures = 4;

  /// No instance can be made during a capture. So the capture branches to a spare one's stream,
  /// which stays a part of it until it ends.
  void queue_aside(const Job& job, cudaStream_t stream, std::optional<unsigned long long> capture) {
    const auto spare = std::find_if(spares_.begin(), spares_.end(), [&](const Kokkos::Cuda& each) {
      const auto own = capture_of(each.cuda_stream());
      return !own || own == capture;
    });
    if (spare == spares_.end())
      throw std::runtime_error(detail::text("restride: at most ", most_captures,
                                            " CUDA graphs can be captured at once"));
    order(stream, spare->cuda_stream());
    std::exception_ptr failure;
    try {
      job.work(detail::Executor(*spare));
    } catch (...) {
      failure = std::current_exception();
    }
    order(spare->cuda_stream(), stream);
    if (failure) std::rethrow_exception(failure);
  }

  void order(cudaStream_t first, cudaStream_t then) const {
    check(cudaEventRecord(event_, first));
    check(cudaStreamWaitEvent(then, event_, 0));
  }

  cudaEvent_t event_ = nullptr;
  std::vector<Kokkos::Cuda> spares_;
  std::unordered_map<cudaStream_t, Kokkos::Cuda> kept_;
};

std::atomic<Instances*> instances = nullptr;

cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, address) != cudaSuccess) cudaGetLastError();
  return attributes;
}

/// Whether the GPU reaches this byte of host memory, and at the same address. The driver tells
/// that only on a thread that has set its GPU.
bool is_pinned(const std::byte* address) {
  const cudaPointerAttributes attributes = attributes_of(address);
  return attributes.type == cudaMemoryTypeHost && attributes.devicePointer == address;
}

/// DLPack may call pinned memory plain, and NumPy can't know. A registration may cover only a part.
void mark_if_pinned(Array& array) {
  if (array.memory != Memory::host || !has_elements(array)) return;
  const auto* first = static_cast<const std::byte*>(array.data);
  const auto* last = first + array.element_size - 1;
  for (int axis = 0; axis < array.rank; ++axis) {
    const std::int64_t reach = (array.extents[axis] - 1) * detail::byte_stride(array, axis);
    (reach < 0 ? first : last) += reach;
  }
  if (is_pinned(first) && is_pinned(last)) array.memory = Memory::pinned;
}

void refuse_capture(const Job& job) {
  const char* const why =
      job.memories().has(Memory::host)
          ? "work on the CPU's pageable memory waits, so a CUDA graph can't capture it; pin it"
      : job.allocates
          ? "planning a batch allocates, so a CUDA graph can't capture it; run it once before"
      : instances == nullptr ? "the first call on the GPU allocates, so a CUDA graph can't capture "
                               "it; make one call before the capture, on any stream"
                             : nullptr;
  if (why != nullptr) throw std::runtime_error(std::string("restride: ") + why);
}

void run_on_stream(const Job& job, const Stream& given) {
  const bool blocks = given.handle == Stream::blocking;
  const cudaStream_t stream =
      blocks ? cudaStreamLegacy : reinterpret_cast<cudaStream_t>(given.handle);
  const bool crosses = reaches_host(job);

  // The default streams are those of the current GPU.
  int current = 0;
  if (cudaGetDevice(&current) != cudaSuccess) cudaGetLastError();
  const int device = given.device != Stream::kokkos_device ? given.device
                     : Kokkos::is_initialized() ? default_instance<Kokkos::Cuda>().cuda_device()
                                                : current;
  if ((device != current || crosses) && cudaSetDevice(device) != cudaSuccess) cudaGetLastError();
  if (crosses) std::for_each(job.operands.begin(), job.operands.end(), mark_if_pinned);
  const bool captured =
      (crosses || job.allocates || instances == nullptr) && !blocks && capture_of(stream);
  if (captured) refuse_capture(job);

  const Turn turn(crosses);
  if (const int own = default_instance<Kokkos::Cuda>().cuda_device(); device != own) {
    throw Error("restride: the arrays are on GPU " + std::to_string(device) +
                ", but Kokkos serves one GPU a process and was started on GPU " +
                std::to_string(own));
  }
  if (instances == nullptr) instances = new Instances;
  if (blocks) check(cudaDeviceSynchronize());
  instances.load()->queue(job, stream);
  if (blocks || (crosses && !captured)) check(cudaStreamSynchronize(stream));
}

#else

void run_on_stream(const Job& job, const Stream& stream) {
  if (stream.handle != Stream::blocking)
    throw Error("restride: this build's Kokkos has no CUDA back end, so it takes no GPU stream");
  const Turn turn(reaches_host(job));
  const detail::Executor exec(default_instance<detail::DeviceExec>());
  Kokkos::fence();
  job.work(exec);
  exec.fence();
}

#endif

}  // namespace

void run_on_gpu(const Job& job, const Stream& stream) {
  if (lost) {
    throw std::runtime_error(
        "restride: a process forked after the first call can't use the GPU; start it with spawn");
  }
  const detail::KeepsDevice keeps;
  run_on_stream(job, stream);
}

void find_pinned([[maybe_unused]] std::span<Array> arrays) {
#ifdef KOKKOS_ENABLE_CUDA
  const auto on_gpu = std::find_if(arrays.begin(), arrays.end(), [](const Array& array) {
    return !detail::on_host(array.memory) && array.data != nullptr;
  });
  if (lost || on_gpu == arrays.end() || !detail::Memories(arrays).has(Memory::host)) return;
  const detail::KeepsDevice keeps;
  if (cudaSetDevice(attributes_of(on_gpu->data).device) != cudaSuccess) cudaGetLastError();
  std::for_each(arrays.begin(), arrays.end(), mark_if_pinned);
#endif
}

bool is_pageable(Array array) {
#ifdef KOKKOS_ENABLE_CUDA
  mark_if_pinned(array);
#endif
  return array.memory == Memory::host && has_elements(array);
}

bool kokkos_is_lost() { return lost; }

bool has_cuda() {
#ifdef KOKKOS_ENABLE_CUDA
  return true;
#else
  return false;
#endif
}

void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] {
    forked = true;
    lost = wanted || Kokkos::is_initialized();
  });
}

bool start() {
  static std::atomic<bool> refused = false;
  if (forked || (refused && !started)) return false;
  const char* const obstacle = try_to_start();
  if (obstacle != nullptr && obstacle != in_parallel) refused = true;
  return started;
}

bool run_on_host_threads(const Job& job) {
  if (in_parallel_region() || !start()) return false;
  const std::scoped_lock lock(host_mutex);
  require_not_stopped();
  // A host space's kernels are done when their launch returns.
  job.work(detail::Executor(default_instance<Kokkos::DefaultHostExecutionSpace>()));
  return true;
}

void stop() {
  // A forked child has neither its parent's threads nor its GPU context to end.
  if (owner != getpid()) return;
  const std::scoped_lock lock(host_mutex, device_mutex);
  if (stopped) return;
  stopped = true;
  const detail::KeepsDevice keeps;
  if (Kokkos::is_initialized()) Kokkos::finalize();
}

}  // namespace restride::runtime

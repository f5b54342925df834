#include "runtime/runtime.hpp"

#include <pthread.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include <restride/detail/spaces.hpp>
#include <restride/error.hpp>

#include "core/strides.hpp"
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
bool kokkos_is_lost = false;

/// Returns why Kokkos can't start, or null if it runs.
const char* try_to_start() {
  if (started) return nullptr;
  wanted = true;
  const std::scoped_lock lock(host_mutex, device_mutex);
#if KOKKOS_VERSION >= 30700
  if (Kokkos::is_finalized()) started = true;
#endif
  if (!started && !Kokkos::is_initialized()) {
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

#ifdef KOKKOS_ENABLE_CUDA

/// Kokkos changes the thread's current GPU, which is also PyTorch's and CuPy's.
class DeviceGuard {
 public:
  explicit DeviceGuard(int device) : device_(device) {
    cudaGetDevice(&previous_);
    if (device_ == Stream::kokkos_device)
      device_ = Kokkos::is_initialized() ? Kokkos::Cuda().cuda_device() : previous_;
    if (previous_ != device_) cudaSetDevice(device_);
  }
  ~DeviceGuard() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;

 private:
  int device_;
  int previous_ = 0;
};

cudaStream_t handle_of(const Stream& stream) {
  return reinterpret_cast<cudaStream_t>(stream.handle);
}

bool is_capturing(const Stream& stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(handle_of(stream), &status) != cudaSuccess) cudaGetLastError();
  return status != cudaStreamCaptureStatusNone;
}

/// Making an instance allocates, so each stream's is kept. None is ever destroyed: that would
/// use its stream, which the caller may have destroyed first.
class Instances {
 public:
  /// Does all that a later capture would not allow.
  Instances() : spare_(make(cudaStreamLegacy)) {
    const detail::Executor exec(spare_);
    static_cast<void>(exec.gpu());
    exec.kernels().warm_up(exec);
  }

  const Kokkos::Cuda& on(const Stream& stream) {
    if (const auto found = kept_.find(stream.handle); found != kept_.end()) return found->second;
    if (!is_capturing(stream)) {
      return kept_.emplace(stream.handle, make(handle_of(stream))).first->second;
    }
    // Kokkos has no public way to move an instance to another stream. It is sound because these
    // kernels use none of an instance's memory, and the lock is held until they are queued.
    spare_.impl_internal_space_instance()->m_stream = handle_of(stream);
    return spare_;
  }

 private:
  static Kokkos::Cuda make(cudaStream_t stream) {
    // Kokkos asks for the stream's context, and a default stream has none on a thread new to CUDA.
    cudaSetDevice(Kokkos::Cuda().cuda_device());
    return Kokkos::Cuda(stream);
  }

  Kokkos::Cuda spare_;
  std::unordered_map<std::uintptr_t, Kokkos::Cuda> kept_;
};

std::atomic<bool> warm = false;

/// Needs the device's lock.
const Kokkos::Cuda& instance_for(const Stream& stream) {
  static const int kokkos_device = Kokkos::Cuda().cuda_device();
  if (stream.device != kokkos_device && stream.device != Stream::kokkos_device) {
    throw Error("restride: the arrays are on GPU " + std::to_string(stream.device) +
                ", but Kokkos serves one GPU a process and was started on GPU " +
                std::to_string(kokkos_device));
  }
  static Instances& instances = *new Instances;
  warm = true;
  return instances.on(
      stream.handle == Stream::blocking
          ? Stream{stream.device, reinterpret_cast<std::uintptr_t>(cudaStreamLegacy)}
          : stream);
}

/// Whether the GPU reaches this byte of host memory, and at the same address.
bool is_pinned(const std::byte* address) {
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, address) != cudaSuccess) cudaGetLastError();
  return attributes.type == cudaMemoryTypeHost && attributes.devicePointer == address;
}

/// DLPack may call pinned memory plain, and NumPy can't know. A registration may cover only a part.
void find_pinned(Array& array) {
  if (array.memory != Memory::host || detail::is_empty(array) || array.data == nullptr) return;
  const auto* first = static_cast<const std::byte*>(array.data);
  const auto* last = first + array.element_size - 1;
  for (int axis = 0; axis < array.rank; ++axis) {
    const std::int64_t reach = (array.extents[axis] - 1) * detail::byte_stride(array, axis);
    (reach < 0 ? first : last) += reach;
  }
  if (is_pinned(first) && is_pinned(last)) array.memory = Memory::pinned;
}

#endif

void start_for_gpu() {
  if (const char* obstacle = try_to_start())
    throw std::runtime_error(std::string("restride: the GPU can't be used: ") + obstacle);
}

}  // namespace

void run_on_gpu(const Job& job, const Stream& stream) {
  if (kokkos_is_lost) {
    throw std::runtime_error(
        "restride: a process forked after the first call can't use the GPU; start it with spawn");
  }
  const bool blocks = stream.handle == Stream::blocking;
  const bool crosses =
      std::any_of(job.operands.begin(), job.operands.end(),
                  [](const Array& array) { return detail::on_host(array.memory); });
#ifdef KOKKOS_ENABLE_CUDA
  const DeviceGuard guard(stream.device);
  if ((crosses || job.allocates || !warm) && !blocks && is_capturing(stream)) {
    throw std::runtime_error(
        crosses ? "restride: a copy to or from the CPU waits, so a CUDA graph can't capture it"
        : job.allocates
            ? "restride: planning a batch allocates, so a CUDA graph can't capture it; run it once "
              "before"
            : "restride: the first call on the GPU allocates, so a CUDA graph can't capture "
              "it; make one call before the capture, on any stream");
  }
#else
  if (!blocks)
    throw Error("restride: this build's Kokkos has no CUDA back end, so it takes no GPU stream");
#endif
  start_for_gpu();

  std::unique_lock host_lock(host_mutex, std::defer_lock);
  if (crosses) host_lock.lock();
  const std::scoped_lock device_lock(device_mutex);
  require_not_stopped();
#ifdef KOKKOS_ENABLE_CUDA
  const Kokkos::Cuda& exec = instance_for(stream);
  if (crosses) {
    // On a thread new to CUDA, the driver gives no device pointer until there is a context.
    cudaSetDevice(exec.cuda_device());
    std::for_each(job.operands.begin(), job.operands.end(), find_pinned);
  }
#else
  const detail::DeviceExec exec;
#endif
  if (blocks) Kokkos::fence();
  job.work(detail::Executor(exec));
  if (crosses || blocks) exec.fence();
}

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
    kokkos_is_lost = wanted || Kokkos::is_initialized();
  });
}

bool start() {
  static std::atomic<bool> refused = false;
  if (forked || (refused && !started)) return false;
  if (try_to_start() != nullptr) refused = true;
  return started;
}

bool run_on_host_threads(const Job& job) {
  if (!start()) return false;
  const std::scoped_lock lock(host_mutex);
  require_not_stopped();
  const Kokkos::DefaultHostExecutionSpace space;
  const detail::Executor exec(space);
  job.work(exec);
  exec.fence();
  return true;
}

void stop() {
  // A forked child has neither its parent's threads nor its GPU context to end.
  if (owner != getpid()) return;
  const std::scoped_lock lock(host_mutex, device_mutex);
  if (stopped) return;
  stopped = true;
  if (Kokkos::is_initialized()) Kokkos::finalize();
}

}  // namespace restride::runtime

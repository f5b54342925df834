#include "runtime.hpp"

#include <unistd.h>

#include <Kokkos_Core.hpp>

#include <array>
#include <mutex>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include <restride/error.hpp>

namespace restride::python {
namespace {

// Older versions of Kokkos let only one thread at a time use an instance. With a lock for each
// side, a long copy on the CPU holds up no launch on the GPU.
std::mutex host_mutex;
std::mutex device_mutex;

std::once_flag started;
pid_t owner = 0;  // The process that started Kokkos here; 0 if other code did.
bool stopped = false;

void initialize_kokkos() {
  // Kokkos's warnings advise on thread binding, which is the application's to choose.
  std::string program = "restride";
  std::string quiet = "--kokkos-disable-warnings";
  std::array<char*, 4> argv{program.data(), quiet.data()};
  int argc = 2;
#ifdef KOKKOS_ENABLE_CUDA
  int device = 0;
  // Kokkos would abort the interpreter over this.
  if (const cudaError_t status = cudaGetDevice(&device); status != cudaSuccess) {
    throw std::runtime_error(std::string("restride: this build is for CUDA and needs a GPU: ") +
                             cudaGetErrorString(status));
  }
  std::string on_device = "--kokkos-device-id=" + std::to_string(device);
  argv[argc++] = on_device.data();
#endif
  Kokkos::initialize(argc, argv.data());
  owner = getpid();
}

void require_running() {
  if (stopped) throw std::runtime_error("restride: called after the interpreter began to exit");
  std::call_once(started, [] {
    if (!Kokkos::is_initialized()) initialize_kokkos();
  });
}

#ifdef KOKKOS_ENABLE_CUDA

/// Kokkos changes the thread's current GPU, which is also PyTorch's and CuPy's.
class DeviceGuard {
 public:
  explicit DeviceGuard(int device) : device_(device) {
    cudaGetDevice(&previous_);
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

/// Making an instance allocates, so each stream's is kept. None is ever destroyed: that would
/// use its stream, which the caller may have destroyed first.
const Kokkos::Cuda& instance_for(const Stream& stream) {
  static const int kokkos_device = Kokkos::Cuda().cuda_device();
  if (stream.device != kokkos_device) {
    throw Error("restride: the arrays are on GPU " + std::to_string(stream.device) +
                ", but Kokkos serves one GPU a process and was started on GPU " +
                std::to_string(kokkos_device));
  }
  static auto& instances = *new std::unordered_map<std::uintptr_t, Kokkos::Cuda>;
  if (const auto found = instances.find(stream.handle); found != instances.end()) {
    return found->second;
  }
  // Kokkos asks for the stream's context, and a default stream has none on a thread new to CUDA.
  cudaSetDevice(stream.device);
  return instances.try_emplace(stream.handle, reinterpret_cast<cudaStream_t>(stream.handle))
      .first->second;
}

void run_on(const Stream& stream, const detail::Call& call, const Options& options) {
  const std::scoped_lock lock(device_mutex);
  const DeviceGuard guard(stream.device);
  require_running();
  const Kokkos::Cuda& exec = instance_for(stream);
  detail::submit(detail::Executor(exec), call, options);
  if (detail::on_host(call.dst().memory) ||
      detail::on_host(call.arrays[detail::src_operand].memory))
    exec.fence();
}

#else

void run_on(const Stream&, const detail::Call&, const Options&) {
  throw Error("restride: an array is on a GPU, but this build's Kokkos has no CUDA back end");
}

#endif

}  // namespace

bool has_cuda() {
#ifdef KOKKOS_ENABLE_CUDA
  return true;
#else
  return false;
#endif
}

void run(const detail::Call& call, const Options& options, const std::optional<Stream>& stream) {
  if (stream) return run_on(*stream, call, options);
  const std::scoped_lock lock(host_mutex);
  require_running();
  const Kokkos::DefaultHostExecutionSpace exec;
  detail::submit(detail::Executor(exec), call, options);
  exec.fence();
}

void stop() {
  // A forked child has neither its parent's threads nor its GPU context to end.
  if (owner != getpid()) return;
  const std::scoped_lock lock(host_mutex, device_mutex);
  if (stopped) return;
  stopped = true;
  Kokkos::finalize();
}

}  // namespace restride::python

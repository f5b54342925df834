#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include <native/harness.hpp>
#include <native/native.hpp>

#include "errors.hpp"
#include "kokkos/oracle.hpp"
#include "kokkos/runtime.hpp"
#include "measure/gpu.hpp"
#include "measure/host_memory.hpp"

namespace restride::bench {
namespace {

namespace native = restride_native;
using native::check;

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, current_device()), "cudaDeviceGetAttribute");
  return value;
}

std::int64_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<std::int64_t>(free);
}

std::shared_ptr<std::byte> allocate_on_peer(int step, std::int64_t bytes) {
  const int own = current_device();
  const int peer = (own + step) % gpu_count();
  // Without direct access, or if it is on already, this fails and the copy works all the same.
  cudaDeviceEnablePeerAccess(peer, 0);
  void* data = nullptr;
  cudaError_t status = cudaSetDevice(peer);
  if (status == cudaSuccess) {
    cudaDeviceEnablePeerAccess(own, 0);
    status = cudaMalloc(&data, bytes);
  }
  cudaGetLastError();
  check(cudaSetDevice(own), "cudaSetDevice");
  if (status != cudaSuccess)
    throw Skip(fmt::format("can't use GPU {}: {}", peer, cudaGetErrorString(status)));
  return {static_cast<std::byte*>(data), cudaFree};
}

/// Device or pinned memory. It only grows, since allocating costs more than a case's measurements.
class CudaBuffer {
 public:
  CudaBuffer() = default;
  /// Of pinned memory.
  explicit CudaBuffer(const HostShare& share) : pinned_(share) {}
  ~CudaBuffer() { release(); }
  CudaBuffer(const CudaBuffer&) = delete;
  CudaBuffer& operator=(const CudaBuffer&) = delete;

  std::byte* reserve(std::int64_t bytes) {
    if (bytes > bytes_) {
      release();
      const char* kind = pinned_ ? "pinned" : "device";
      if (pinned_) {
        taken_ = pinned_->take(bytes, kind);
      } else {
        require_memory(bytes, free_device_bytes(), kind);
      }
      if ((pinned_ ? cudaMallocHost(&data_, bytes) : cudaMalloc(&data_, bytes)) != cudaSuccess) {
        data_ = nullptr;
        throw Skip(fmt::format("can't allocate {:.2f} GB of {} memory: {}", bytes / 1e9, kind,
                               cudaGetErrorString(cudaGetLastError())));
      }
      bytes_ = bytes;
    }
    return static_cast<std::byte*>(data_);
  }

  void release() {
    if (data_ != nullptr) pinned_ ? cudaFreeHost(data_) : cudaFree(data_);
    data_ = nullptr;
    bytes_ = 0;
    taken_.reset();
  }

 private:
  std::optional<HostShare> pinned_;
  std::shared_ptr<void> taken_;
  void* data_ = nullptr;
  std::int64_t bytes_ = 0;
};

class CudaSpace final : public Space {
 public:
  explicit CudaSpace(int sharers) : share_(sharers) {
    check(cudaEventCreate(&start_), "cudaEventCreate");
    check(cudaEventCreate(&stop_), "cudaEventCreate");
    zeros_ = scratch_.reserve(flush_bytes_ + sizeof(int));
    set(zeros_, std::byte{0}, flush_bytes_);
    // An idle GPU has lowered its clocks.
    for (const double end = now() + 0.05; now() < end; fence()) flush_cache();
  }

  ~CudaSpace() override {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }

  [[nodiscard]] Place place() const override { return Place::device; }

  [[nodiscard]] Hardware hardware() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, current_device()), "cudaGetDeviceProperties");
    std::array<char, 32> bus{};
    check(cudaDeviceGetPCIBusId(bus.data(), bus.size(), current_device()), "cudaDeviceGetPCIBusId");
    int driver = 0;
    check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
    const auto id = [&](int from, int count) {
      const auto* bytes = reinterpret_cast<const unsigned char*>(properties.uuid.bytes);
      return fmt::format("{:02x}", fmt::join(bytes + from, bytes + from + count, ""));
    };
    Hardware found{
        properties.name,
        fmt::format("GPU-{}-{}-{}-{}-{}", id(0, 4), id(4, 2), id(6, 2), id(8, 2), id(10, 6)),
        bus.data(),
        fmt::format("CUDA {}.{}", driver / 1000, driver % 1000 / 10),
        {}};
    // The clock is in kHz and the bus in bits, and data moves on both edges of the clock.
    const double nominal = 2e3 * attribute(cudaDevAttrMemoryClockRate) *
                           attribute(cudaDevAttrGlobalMemoryBusWidth) / 8 / 1e9;
    if (nominal > 0) found.nominal_gb_per_s = nominal;
    return found;
  }

  std::byte* buffer(Memory memory, std::int64_t bytes) override {
    fence();
    if (memory == Memory::host) return pageable_.resize(bytes);
    return (memory == Memory::pinned ? pinned_ : arrays_).reserve(bytes);
  }

  Claim claim_free_memory() override {
    arrays_.release();
    const auto buffer = std::make_shared<CudaBuffer>();
    const std::int64_t free = free_device_bytes();
    return {{buffer, buffer->reserve(usable_part(free))}, usable_part(free), free};
  }

  void fill(std::byte* data, std::int64_t bytes, const Pattern& pattern) override {
    native::fill(stream_, data, bytes, pattern);
  }

  void set(std::byte* data, std::byte value, std::int64_t bytes) override {
    check(cudaMemsetAsync(data, static_cast<int>(value), bytes, stream_), "cudaMemsetAsync");
  }

  void copy(std::byte* dst, const std::byte* src, std::int64_t bytes) override {
    check(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, stream_), "cudaMemcpyAsync");
  }

  bool equal(const std::byte* a, const std::byte* b, std::int64_t bytes) override {
    std::byte* flag = zeros_ + flush_bytes_;
    set(flag, std::byte{0}, sizeof(int));
    native::flag_difference(stream_, a, b, bytes, reinterpret_cast<int*>(flag));
    int differs = 1;
    copy(reinterpret_cast<std::byte*>(&differs), flag, sizeof(int));
    fence();
    return differs == 0;
  }

  void oracle(const Operands& operands) override {
    if (!native_serves(operands)) return kokkos_oracle(Place::device, operands);
    const auto& [dst, src, addend, value] = operands;
    const Nest nest = nest_of(operands);
    if (addend) {
      native::plain_add(stream_, native_type(dst.dtype), dst.data, src.data, addend->data, nest);
    } else if (dst.dtype != src.dtype) {
      native::plain_convert(stream_, native_type(dst.dtype), dst.data, native_type(src.dtype),
                            src.data, nest);
    } else {
      native::plain_copy(stream_, dst.data, src.data, dst.element_size, nest);
    }
  }

  void wait(double seconds) override {
    native::wait(stream_, static_cast<std::int64_t>(seconds * 1e9));
  }

  void fence() override { check(cudaStreamSynchronize(stream_), "the GPU faulted"); }

  void flush_cache() override { native::read_zeros(stream_, zeros_, flush_bytes_); }

  [[nodiscard]] bool has_own_clock() const override { return true; }

  // The stream is kept busy while the task is queued, so that the time that the host takes to
  // launch counts against nobody. The wait ends by itself: one that the host had to release would
  // deadlock on a task that fences or loads a kernel.
  double time(const Task& task, bool cold) override {
    constexpr double first_lead = 50e-6;
    constexpr double longest_lead = 800e-6;
    for (double lead = first_lead;; lead *= 4) {
      wait(lead);
      if (cold) flush_cache();
      check(cudaEventRecord(start_, stream_), "cudaEventRecord");
      task();
      check(cudaEventRecord(stop_, stream_), "cudaEventRecord");
      const bool queued_in_time = cudaEventQuery(start_) == cudaErrorNotReady;
      cudaGetLastError();  // "Not ready" must not be taken for the next launch's error.
      fence();
      if (queued_in_time || lead >= longest_lead) break;
    }
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_, stop_), "cudaEventElapsedTime");
    return milliseconds / 1e3;
  }

 private:
  cudaStream_t stream_ = static_cast<cudaStream_t>(device_stream());
  cudaEvent_t start_{};
  cudaEvent_t stop_{};
  HostShare share_;
  CudaBuffer arrays_;
  CudaBuffer scratch_;
  CudaBuffer pinned_{share_};
  HostBuffer pageable_{share_};
  // L2 does not replace strictly the oldest line, so reading its size once would leave some.
  std::int64_t flush_bytes_ = std::int64_t{3} * attribute(cudaDevAttrL2CacheSize);
  std::byte* zeros_ = nullptr;
};

}  // namespace

bool built_for_gpu() { return true; }

int gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

std::optional<int> choose_gpu(std::optional<int> wanted, int local_rank) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    throw std::runtime_error(fmt::format(
        "no usable GPU ({}). This CUDA {}.{} build needs one even for --space host. Run it on a "
        "GPU "
        "node (with Slurm, ask for --gpus=1), and check that nvidia-smi shows a driver for this "
        "CUDA "
        "and that CUDA_VISIBLE_DEVICES hides nothing; or build against a CPU-only Kokkos",
        cudaGetErrorString(status), CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10));
  }
  const int device = pick_gpu(wanted, local_rank, count);
  check(cudaSetDevice(device), "opening the GPU");
  if (const cudaError_t image = native::probe_kernel_image(); image != cudaSuccess) {
    throw std::runtime_error(fmt::format(
        "this build can't run on GPU {0}, which has compute capability {1}.{2} ({3}). Rebuild "
        "Kokkos "
        "and restride for it: with Spack, cuda_arch={1}{2}; with CMake, the Kokkos_ARCH_ option "
        "that ends in {1}{2}",
        device, attribute(cudaDevAttrComputeCapabilityMajor),
        attribute(cudaDevAttrComputeCapabilityMinor), cudaGetErrorString(image)));
  }
  return device;
}

PeerAllocator peer_allocator() { return allocate_on_peer; }

std::unique_ptr<Space> make_gpu_space(int sharers) { return std::make_unique<CudaSpace>(sharers); }

}  // namespace restride::bench

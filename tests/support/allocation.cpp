#include "support/allocation.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <limits>
#include <new>
#include <stdexcept>
#include <string>

#ifdef RESTRIDE_TEST_CUDA
#include <cuda_runtime_api.h>
#endif

namespace restride::test {
namespace {

constexpr std::align_val_t host_alignment{64};

/// The number that follows `key` in a file, or that opens it if `key` is empty.
std::uint64_t number_in(const char* path, const std::string& key, std::uint64_t absent) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  std::uint64_t number = 0;
  return file >> number ? number : absent;
}

#ifdef RESTRIDE_TEST_CUDA

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void* allocate_for_device(Memory memory, std::size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = memory == Memory::pinned    ? cudaMallocHost(&data, bytes)
                             : memory == Memory::managed ? cudaMallocManaged(&data, bytes)
                                                         : cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw std::bad_alloc();
  }
  check(status);
  return data;
}

void free_for_device(Memory memory, void* data, std::size_t /*bytes*/) {
  memory == Memory::pinned ? cudaFreeHost(data) : cudaFree(data);
}

void copy_with_device(void* dst, const void* src, std::size_t bytes) {
  check(cudaMemcpy(dst, src, bytes, cudaMemcpyDefault));
  // From pageable memory, cudaMemcpy may return before the bytes have arrived.
  check(cudaStreamSynchronize(nullptr));
}

std::uint64_t available_on_device() {
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total));
  return available;
}

#elif defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)

using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

template <class Body>
auto with_memory_space(Memory memory, const Body& body) {
  if (memory == Memory::pinned) return body(Kokkos::SharedHostPinnedSpace());
  if (memory == Memory::managed) return body(Kokkos::SharedSpace());
  return body(DeviceMemory());
}

// A memory space's own `allocate` adds no header and no padding, as a View's would.
void* allocate_for_device(Memory memory, std::size_t bytes) {
  // SYCL gives a null pointer for no bytes, which Kokkos takes for a failure.
  if (bytes == 0) return nullptr;
  try {
    return with_memory_space(memory, [&](const auto& space) { return space.allocate(bytes); });
  } catch (const std::runtime_error&) {
    throw std::bad_alloc();
  }
}

void free_for_device(Memory memory, void* data, std::size_t bytes) {
  if (data == nullptr) return;
  with_memory_space(memory, [&](const auto& space) { space.deallocate(data, bytes); });
}

void copy_with_device(void* dst, const void* src, std::size_t bytes) {
  // Kokkos hands this to the back end's memcpy, which tells the kinds of memory by their addresses.
  const Kokkos::DefaultExecutionSpace exec;
  Kokkos::deep_copy(exec, Kokkos::View<char*, DeviceMemory>(static_cast<char*>(dst), bytes),
                    Kokkos::View<const char*, DeviceMemory>(static_cast<const char*>(src), bytes));
  exec.fence();
}

std::uint64_t available_on_device() {
#ifdef KOKKOS_ENABLE_HIP
  std::size_t available = 0;
  std::size_t total = 0;
  return hipMemGetInfo(&available, &total) == hipSuccess ? available : 0;
#else
  const sycl::device device = Kokkos::DefaultExecutionSpace().sycl_queue().get_device();
  return device.get_info<sycl::info::device::max_mem_alloc_size>();
#endif
}

#else

// Without a device, host memory plays every part.
void* allocate_for_device(Memory /*memory*/, std::size_t bytes) {
  return operator new(bytes, host_alignment);
}
void free_for_device(Memory /*memory*/, void* data, std::size_t /*bytes*/) {
  operator delete(data, host_alignment);
}
void copy_with_device(void* dst, const void* src, std::size_t bytes) {
  std::memcpy(dst, src, bytes);
}
std::uint64_t available_on_device() { return 0; }

#endif

void copy_bytes(Memory memory, void* dst, const void* src, std::size_t bytes) {
  if (bytes == 0) return;
  if (memory == Memory::host) {
    std::memcpy(dst, src, bytes);
  } else {
    copy_with_device(dst, src, bytes);
  }
}

}  // namespace

Allocation::Allocation(Memory memory, std::size_t bytes)
    : memory_(memory),
      size_(bytes),
      data_(static_cast<std::byte*>(memory == Memory::host ? operator new(bytes, host_alignment)
                                                           : allocate_for_device(memory, bytes))) {}

Allocation::~Allocation() {
  if (memory_ == Memory::host) {
    operator delete(data_, host_alignment);
  } else {
    free_for_device(memory_, data_, size_);
  }
}

void Allocation::write(std::size_t offset, std::span<const std::byte> bytes) const {
  copy_bytes(memory_, data_ + offset, bytes.data(), bytes.size());
}

void Allocation::read(std::size_t offset, std::span<std::byte> bytes) const {
  copy_bytes(memory_, bytes.data(), data_ + offset, bytes.size());
}

std::uint64_t available_bytes(Memory memory) {
  if (memory == Memory::device) return available_on_device();
  // Linux grants more memory than it has, so a successful allocation would prove nothing.
  constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
  return std::min({number_in("/proc/meminfo", "MemAvailable:", 0) * 1024,
                   number_in("/sys/fs/cgroup/memory.max", "", unlimited),
                   number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", unlimited)});
}

}  // namespace restride::test

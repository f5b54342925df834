#include "kokkos/device.hpp"

#include <algorithm>
#include <tuple>

#include "errors.hpp"
#include "kokkos/for_each.hpp"

namespace restride::bench::device {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Word = std::uint64_t;

constexpr std::int64_t word_bytes = sizeof(Word);

template <class Byte>
Kokkos::View<Byte*, Exec::memory_space> view_of(Byte* data, std::int64_t bytes) {
  return Kokkos::View<Byte*, Exec::memory_space>(data, bytes);
}

template <class MemorySpace>
std::shared_ptr<std::byte> allocate_in(std::int64_t bytes) {
  return {static_cast<std::byte*>(MemorySpace().allocate(bytes)),
          [bytes](std::byte* data) { MemorySpace().deallocate(data, bytes); }};
}

}  // namespace

#ifdef KOKKOS_ENABLE_HIP

int count() {
  // Kokkos would abort if there were none.
  int devices = 0;
  return hipGetDeviceCount(&devices) == hipSuccess && devices > 0 ? Kokkos::num_devices() : 0;
}

Facts facts() {
  const auto check = [](hipError_t status) {
    if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
  };
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, Exec().hip_device()));
  hipUUID uuid{};
  check(hipDeviceGetUuid(&uuid, Exec().hip_device()));
  int driver = 0;
  check(hipDriverGetVersion(&driver));
  std::size_t available = 0;
  std::size_t total = 0;
  check(hipMemGetInfo(&available, &total));
  // HIP reports the L2, behind which an MI300 has this much more.
  constexpr std::int64_t infinity_cache_bytes = std::int64_t{256} << 20;
  return {properties.name,
          "HIP " + std::to_string(driver),
          {std::begin(uuid.bytes), std::end(uuid.bytes)},
          std::max<std::int64_t>(properties.l2CacheSize, infinity_cache_bytes),
          static_cast<std::int64_t>(available)};
}

std::function<std::shared_ptr<std::byte>(int, std::int64_t)> peer_allocator() {
  return [](int step, std::int64_t bytes) -> std::shared_ptr<std::byte> {
    const int own = Exec().hip_device();
    const int peer = (own + step) % count();
    // Without direct access, or if it is on already, this fails and the copy works all the same.
    std::ignore = hipDeviceEnablePeerAccess(peer, 0);
    void* data = nullptr;
    const bool had = hipSetDevice(peer) == hipSuccess && hipMalloc(&data, bytes) == hipSuccess;
    std::ignore = hipGetLastError();
    if (hipSetDevice(own) != hipSuccess || !had)
      throw Skip("can't use GPU " + std::to_string(peer));
    return {static_cast<std::byte*>(data), [](std::byte* held) { std::ignore = hipFree(held); }};
  };
}

#else

int count() {
  // Kokkos would abort if there were none.
  return sycl::device::get_devices().empty() ? 0 : Kokkos::num_devices();
}

Facts facts() {
  namespace info = sycl::info::device;
  const sycl::device device = Exec().sycl_queue().get_device();
  Facts found{device.get_info<info::name>(),
              "SYCL " + device.get_info<info::driver_version>(),
              {},
              static_cast<std::int64_t>(device.get_info<info::global_mem_cache_size>()),
              static_cast<std::int64_t>(device.get_info<info::max_mem_alloc_size>())};
  if (device.has(sycl::aspect::ext_intel_device_info_uuid)) {
    const auto uuid = device.get_info<sycl::ext::intel::info::device::uuid>();
    found.uuid.assign(uuid.begin(), uuid.end());
  }
  return found;
}

std::function<std::shared_ptr<std::byte>(int, std::int64_t)> peer_allocator() { return {}; }

#endif

std::shared_ptr<std::byte> allocate(Memory memory, std::int64_t bytes) {
  return memory == Memory::pinned ? allocate_in<Kokkos::SharedHostPinnedSpace>(bytes)
                                  : allocate_in<Exec::memory_space>(bytes);
}

void copy(std::byte* dst, const std::byte* src, std::int64_t bytes) {
  // Kokkos hands this to the back end's memcpy, which tells the kinds of memory by their addresses.
  Kokkos::deep_copy(Exec(), view_of(reinterpret_cast<char*>(dst), bytes),
                    view_of(reinterpret_cast<const char*>(src), bytes));
}

void set(std::byte* data, std::byte value, std::int64_t bytes) {
  for_each_index(
      "restride-bench::set", Exec(), bytes, KOKKOS_LAMBDA(std::int64_t i) { data[i] = value; });
}

void fill(std::byte* data, std::int64_t bytes, const restride_native::Pattern& pattern) {
  auto* words = reinterpret_cast<Word*>(data);
  for_each_index(
      "restride-bench::fill", Exec(), bytes / word_bytes,
      KOKKOS_LAMBDA(std::int64_t i) { words[i] = pattern.word(i); });
}

void flag_difference(const std::byte* a, const std::byte* b, std::int64_t bytes, std::byte* flag) {
  const std::int64_t words = bytes / word_bytes;
  for_each_index(
      "restride-bench::compare", Exec(), words + bytes % word_bytes, KOKKOS_LAMBDA(std::int64_t i) {
        const std::int64_t tail = words * word_bytes + (i - words);
        const bool same =
            i < words ? reinterpret_cast<const Word*>(a)[i] == reinterpret_cast<const Word*>(b)[i]
                      : a[tail] == b[tail];
        if (!same) *flag = std::byte{1};
      });
}

void fence() { Exec().fence(); }

}  // namespace restride::bench::device

#include "harness.hpp"

#include "common.cuh"

namespace restride_native {
namespace {

constexpr int threads = LaunchShape{}.threads;

__global__ void fill_words(std::uint64_t* data, std::int64_t count, Pattern pattern) {
  for (std::int64_t i = thread_index(); i < count; i += thread_count()) data[i] = pattern.word(i);
}

__global__ void compare_packs(const uint4* a, const uint4* b, std::int64_t bytes, int* flag) {
  const std::int64_t count = bytes / pack_bytes;
  for (std::int64_t i = thread_index(); i < count; i += thread_count()) {
    const uint4 x = a[i];
    const uint4 y = b[i];
    if (x.x != y.x || x.y != y.y || x.z != y.z || x.w != y.w) *flag = 1;
  }
  const std::int64_t tail = count * pack_bytes + thread_index();
  if (tail < bytes &&
      reinterpret_cast<const char*>(a)[tail] != reinterpret_cast<const char*>(b)[tail]) {
    *flag = 1;
  }
}

__global__ void read_packs(uint4* zeros, std::int64_t count) {
  for (std::int64_t i = thread_index(); i < count; i += thread_count()) {
    const uint4 x = zeros[i];
    // Never true, but the compiler can't know, and so keeps the load.
    if ((x.x | x.y | x.z | x.w) != 0) zeros[i] = uint4{};
  }
}

__device__ std::int64_t now() {
  std::int64_t nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

__global__ void spin(std::int64_t nanoseconds) {
  const std::int64_t start = now();
  while (now() - start < nanoseconds) {
  }
}

}  // namespace

void fill(cudaStream_t stream, void* data, std::size_t bytes, Pattern pattern) {
  const std::int64_t count = bytes / sizeof(std::uint64_t);
  fill_words<<<blocks_for(count), threads, 0, stream>>>(static_cast<std::uint64_t*>(data), count,
                                                        pattern);
  check(cudaGetLastError(), "filling the inputs");
}

void flag_difference(cudaStream_t stream, const void* a, const void* b, std::size_t bytes,
                     int* flag) {
  const std::int64_t count = bytes / pack_bytes;
  compare_packs<<<blocks_for(count), threads, 0, stream>>>(
      static_cast<const uint4*>(a), static_cast<const uint4*>(b), bytes, flag);
  check(cudaGetLastError(), "comparing the outputs");
}

void read_zeros(cudaStream_t stream, void* zeros, std::size_t bytes) {
  const std::int64_t count = bytes / pack_bytes;
  read_packs<<<blocks_for(count), threads, 0, stream>>>(static_cast<uint4*>(zeros), count);
  check(cudaGetLastError(), "flushing the cache");
}

void wait(cudaStream_t stream, std::int64_t nanoseconds) {
  spin<<<1, 1, 0, stream>>>(nanoseconds);
  check(cudaGetLastError(), "native wait");
}

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, spin);
}

}  // namespace restride_native

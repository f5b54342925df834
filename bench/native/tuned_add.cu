#include "common.cuh"

namespace restride_native {
namespace {

/// One pack a thread. The first threads also take the elements past the last whole pack.
template <class T>
__global__ void add_packs(T* c, const T* a, const T* b, std::int64_t count) {
  const std::int64_t packs = count / Pack<T>::size;
  const std::int64_t i = thread_index();
  if (i < packs) {
    Pack<T> x = unpack<T>(reinterpret_cast<const uint4*>(a)[i]);
    const Pack<T> y = unpack<T>(reinterpret_cast<const uint4*>(b)[i]);
#pragma unroll
    for (int k = 0; k < Pack<T>::size; ++k) x.item[k] = sum(x.item[k], y.item[k]);
    reinterpret_cast<uint4*>(c)[i] = bits_of(x);
  }
  const std::int64_t tail = packs * Pack<T>::size + i;
  if (tail < count) c[tail] = sum(a[tail], b[tail]);
}

}  // namespace

void tuned_add(cudaStream_t stream, Type type, void* c, const void* a, const void* b,
               std::int64_t count) {
  if (!aligned(c, pack_bytes) || !aligned(a, pack_bytes) || !aligned(b, pack_bytes)) {
    return grid_stride_add(stream, type, c, a, b, count);
  }
  with_type(type, [&]<class T>(T) {
    // Blocks of 1,024 gain 0.5% on an H100, but leave multiprocessors idle on short arrays.
    constexpr std::int64_t many_packs = 1 << 22;
    const std::int64_t packs = count / Pack<T>::size;
    const LaunchShape launch{0, packs >= many_packs ? 1024 : 256};
    add_packs<<<blocks_for(packs, launch), launch.threads, 0, stream>>>(
        static_cast<T*>(c), static_cast<const T*>(a), static_cast<const T*>(b), count);
  });
  check(cudaGetLastError(), "native tuned add");
}

}  // namespace restride_native

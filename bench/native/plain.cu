// The oracles.
#include <string>

#include "common.cuh"

namespace restride_native {
namespace {

constexpr int threads = LaunchShape{}.threads;

template <class Word>
__global__ void copy_nest(Word* dst, const Word* src, int words, Nest nest, std::int64_t count) {
  for (std::int64_t i = thread_index(); i < count; i += thread_count()) {
    const Offsets at = locate(nest, i);
    for (int w = 0; w < words; ++w) dst[at.dst * words + w] = src[at.src * words + w];
  }
}

template <class T>
__global__ void add_nest(T* c, const T* a, const T* b, Nest nest, std::int64_t count) {
  for (std::int64_t i = thread_index(); i < count; i += thread_count()) {
    const Offsets at = locate(nest, i);
    c[at.dst] = sum(a[at.src], b[at.addend]);
  }
}

__device__ double widen(double x) { return x; }
__device__ double widen(float x) { return x; }
__device__ double widen(__half x) { return __half2float(x); }
__device__ double widen(__nv_bfloat16 x) { return __bfloat162float(x); }

__device__ void store_rounded(double* to, double x) { *to = x; }
__device__ void store_rounded(float* to, double x) { *to = __double2float_rn(x); }
__device__ void store_rounded(__half* to, double x) { *to = __double2half(x); }
__device__ void store_rounded(__nv_bfloat16* to, double x) { *to = __double2bfloat16(x); }

template <class To, class From>
__global__ void convert_nest(To* dst, const From* src, Nest nest, std::int64_t count) {
  for (std::int64_t i = thread_index(); i < count; i += thread_count()) {
    const Offsets at = locate(nest, i);
    store_rounded(dst + at.dst, widen(src[at.src]));
  }
}

template <class Word>
__global__ void copy_dense(Word* dst, const Word* src, std::int64_t count) {
  for (std::int64_t i = thread_index(); i < count; i += thread_count()) dst[i] = src[i];
}

template <class T>
__global__ void add_dense(T* c, const T* a, const T* b, std::int64_t count) {
  for (std::int64_t i = thread_index(); i < count; i += thread_count()) c[i] = sum(a[i], b[i]);
}

}  // namespace

void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(what) + ": " + cudaGetErrorString(status));
}

void plain_copy(cudaStream_t stream, void* dst, const void* src, std::size_t element_size,
                const Nest& nest) {
  std::size_t word = pack_bytes;
  while (element_size % word != 0 || !aligned(dst, word) || !aligned(src, word)) word /= 2;
  const std::int64_t count = steps(nest);
  with_word(word, [&]<class Word>(Word) {
    copy_nest<<<blocks_for(count), threads, 0, stream>>>(
        static_cast<Word*>(dst), static_cast<const Word*>(src),
        static_cast<int>(element_size / word), nest, count);
  });
  check(cudaGetLastError(), "native copy");
}

void plain_add(cudaStream_t stream, Type type, void* c, const void* a, const void* b,
               const Nest& nest) {
  const std::int64_t count = steps(nest);
  with_type(type, [&]<class T>(T) {
    add_nest<<<blocks_for(count), threads, 0, stream>>>(
        static_cast<T*>(c), static_cast<const T*>(a), static_cast<const T*>(b), nest, count);
  });
  check(cudaGetLastError(), "native add");
}

void plain_convert(cudaStream_t stream, Type dst_type, void* dst, Type src_type, const void* src,
                   const Nest& nest) {
  const std::int64_t count = steps(nest);
  with_real(dst_type, [&]<class To>(To) {
    with_real(src_type, [&]<class From>(From) {
      convert_nest<<<blocks_for(count), threads, 0, stream>>>(
          static_cast<To*>(dst), static_cast<const From*>(src), nest, count);
    });
  });
  check(cudaGetLastError(), "native conversion");
}

void grid_stride_copy(cudaStream_t stream, void* dst, const void* src, std::size_t element_size,
                      std::int64_t count, LaunchShape launch) {
  with_word(element_size, [&]<class Word>(Word) {
    copy_dense<<<blocks_for(count, launch), launch.threads, 0, stream>>>(
        static_cast<Word*>(dst), static_cast<const Word*>(src), count);
  });
  check(cudaGetLastError(), "native grid-stride copy");
}

void grid_stride_add(cudaStream_t stream, Type type, void* c, const void* a, const void* b,
                     std::int64_t count, LaunchShape launch) {
  with_type(type, [&]<class T>(T) {
    add_dense<<<blocks_for(count, launch), launch.threads, 0, stream>>>(
        static_cast<T*>(c), static_cast<const T*>(a), static_cast<const T*>(b), count);
  });
  check(cudaGetLastError(), "native grid-stride add");
}

}  // namespace restride_native

// What the kernels share: index arithmetic, element types and launch shapes.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>

#include "native.hpp"

namespace restride_native {

inline constexpr int pack_bytes = 16;
inline constexpr std::int64_t max_blocks = std::numeric_limits<int>::max();

__device__ inline std::int64_t thread_index() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::int64_t thread_count() { return std::int64_t{gridDim.x} * blockDim.x; }

struct Offsets {
  std::int64_t dst = 0;
  std::int64_t src = 0;
  std::int64_t addend = 0;
};

/// Where step `index` of the nest lies in each operand.
template <class Index>
__device__ Offsets locate(const Nest& nest, Index index) {
  Offsets at;
#pragma unroll
  for (int k = 0; k < max_rank; ++k) {
    if (k == nest.rank) break;
    const auto extent = static_cast<Index>(nest.extent[k]);
    const std::int64_t i = index % extent;
    index /= extent;
    at.dst += i * nest.dst[k];
    at.src += i * nest.src[k];
    at.addend += i * nest.addend[k];
  }
  return at;
}

inline std::int64_t steps(const Nest& nest) {
  std::int64_t count = 1;
  for (int k = 0; k < nest.rank; ++k) count *= nest.extent[k];
  return count;
}

inline std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

inline unsigned blocks_for(std::int64_t count, LaunchShape launch = {}) {
  if (launch.blocks > 0) return launch.blocks;
  return std::clamp<std::int64_t>(ceil_div(count, launch.threads), 1, max_blocks);
}

inline bool aligned(const void* pointer, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0;
}

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;
};

template <class T>
__device__ T sum(T a, T b) {
  return a + b;
}

template <class Real>
__device__ Complex<Real> sum(Complex<Real> a, Complex<Real> b) {
  return {a.re + b.re, a.im + b.im};
}

// Devices before Ampere have no bf16 add. Float is wide enough that rounding twice does no harm.
__device__ inline __nv_bfloat16 sum(__nv_bfloat16 a, __nv_bfloat16 b) {
  return __float2bfloat16(__bfloat162float(a) + __bfloat162float(b));
}

/// Calls `body` with a value of the floating-point type.
template <class Body>
void with_real(Type type, Body body) {
  if (type == Type::f16) return body(__half{});
  if (type == Type::bf16) return body(__nv_bfloat16{});
  if (type == Type::f32) return body(float{});
  if (type == Type::f64) return body(double{});
  throw std::invalid_argument("native: the type must be f16, bf16, f32 or f64");
}

/// Calls `body` with a value of the type. Integers are unsigned, so that their sums wrap.
template <class Body>
void with_type(Type type, Body body) {
  if (type == Type::i32) return body(std::uint32_t{});
  if (type == Type::i64) return body(std::uint64_t{});
  if (type == Type::c64) return body(Complex<float>{});
  if (type == Type::c128) return body(Complex<double>{});
  with_real(type, body);
}

/// Calls `body` with a value of `size` bytes.
template <class Body>
void with_word(std::size_t size, Body body) {
  if (size == 1) return body(std::uint8_t{});
  if (size == 2) return body(std::uint16_t{});
  if (size == 4) return body(std::uint32_t{});
  if (size == 8) return body(std::uint64_t{});
  if (size == pack_bytes) return body(uint4{});
  throw std::invalid_argument("native: an element must have 1, 2, 4, 8 or 16 bytes");
}

/// The elements of one 16-byte access.
template <class T>
struct alignas(pack_bytes) Pack {
  static constexpr int size = pack_bytes / sizeof(T);
  T item[size];
};

// Going through uint4 keeps the compiler from splitting the access by element.
template <class T>
__device__ Pack<T> unpack(uint4 bits) {
  Pack<T> pack;
  memcpy(&pack, &bits, pack_bytes);
  return pack;
}

template <class T>
__device__ uint4 bits_of(const Pack<T>& pack) {
  uint4 bits;
  memcpy(&bits, &pack, pack_bytes);
  return bits;
}

}  // namespace restride_native

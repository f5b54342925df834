// How the native kernels are told what to do. Host code can use this without CUDA.
#pragma once

#include <cstdint>

namespace restride_native {

inline constexpr int max_rank = 8;

enum class Type { f16, bf16, i32, f32, i64, f64, c64, c128 };

/// A nest of loops, axis 0 innermost. Strides count elements. Only an add reads `addend`.
struct Nest {
  int rank = 0;
  std::int64_t extent[max_rank] = {};
  std::int64_t dst[max_rank] = {};
  std::int64_t src[max_rank] = {};
  std::int64_t addend[max_rank] = {};
};

/// A nest whose operands start this many bytes into one allocation.
struct Box {
  std::int64_t dst = 0;
  std::int64_t src = 0;
  Nest nest;
};

/// The shape of a grid-stride launch. Zero blocks means one thread an element.
struct LaunchShape {
  int blocks = 0;
  int threads = 256;
};

}  // namespace restride_native

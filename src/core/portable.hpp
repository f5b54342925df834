// Marks for code that both the planner, which has no Kokkos, and the kernels compile.
#pragma once

// nvcc includes its runtime's header by itself. HIP's compilers don't, and `__forceinline__` and
// the device's `memcpy` are there.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define RESTRIDE_FUNCTION __host__ __device__ __forceinline__
#else
#define RESTRIDE_FUNCTION inline
#endif

// A GPU keeps an array in registers only if every loop over it is unrolled.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define RESTRIDE_UNROLL _Pragma("unroll")
#define RESTRIDE_NO_UNROLL _Pragma("unroll 1")
#else
#define RESTRIDE_UNROLL
#define RESTRIDE_NO_UNROLL
#endif

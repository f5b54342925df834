// Native CUDA references. They use neither Kokkos nor any code of the library.
//
// Every function queues its work on `stream`, takes pointers that the device can reach, and throws
// `std::runtime_error` if CUDA refuses the launch.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "nest.hpp"

namespace restride_native {

// The oracles: one element a step, with nothing clever to get wrong.

/// Elements may have any size and alignment.
void plain_copy(cudaStream_t stream, void* dst, const void* src, std::size_t element_size,
                const Nest& nest);
void plain_add(cudaStream_t stream, Type type, void* c, const void* a, const void* b,
               const Nest& nest);
/// Between f16, bf16, f32 and f64, rounding once, to nearest even.
void plain_convert(cudaStream_t stream, Type dst_type, void* dst, Type src_type, const void* src,
                   const Nest& nest);

/// Dense arrays, of elements of 1, 2, 4, 8 or 16 bytes that are aligned to their size.
void grid_stride_copy(cudaStream_t stream, void* dst, const void* src, std::size_t element_size,
                      std::int64_t count, LaunchShape launch = {});
void grid_stride_add(cudaStream_t stream, Type type, void* c, const void* a, const void* b,
                     std::int64_t count, LaunchShape launch = {});

// The bandwidth rivals.

/// Dense arrays, by 16-byte accesses where all three start on a multiple of 16 bytes.
void tuned_add(cudaStream_t stream, Type type, void* c, const void* a, const void* b,
               std::int64_t count);

/// A shared-memory transpose, or a copy of rows where both sides have the same fastest axis, by
/// 16-byte accesses where the alignment allows. Elements are as for `grid_stride_copy`. It is at
/// its best on a nest that is sorted by `dst` and has no axes left to merge.
void tuned_copy(cudaStream_t stream, void* dst, const void* src, std::size_t element_size,
                const Nest& nest);

/// Makes a table for boxes of up to four axes with positive strides, and returns what queues their
/// copies in one launch. `base` is aligned to 16 bytes.
std::function<void()> chunk_table(cudaStream_t stream, void* base, std::size_t element_size,
                                  std::span<const Box> boxes);

/// Throws `std::runtime_error`, naming `what`, unless `status` is success.
void check(cudaError_t status, const char* what);

}  // namespace restride_native

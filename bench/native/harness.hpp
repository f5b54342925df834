// The kernels that prepare, check and pace a measurement. Buffers are aligned to 16 bytes.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "pattern.hpp"

namespace restride_native {

/// `bytes` is a multiple of 8.
void fill(cudaStream_t stream, void* data, std::size_t bytes, Pattern pattern);

/// Sets `*flag` to 1 if the buffers differ, and leaves it alone otherwise.
void flag_difference(cudaStream_t stream, const void* a, const void* b, std::size_t bytes,
                     int* flag);

/// Reads a buffer of zeros, which pushes everything else out of L2 and leaves no dirty line.
void read_zeros(cudaStream_t stream, void* zeros, std::size_t bytes);

/// Keeps the stream busy for this long.
void wait(cudaStream_t stream, std::int64_t nanoseconds);

/// Whether this program holds code that the current device can run.
cudaError_t probe_kernel_image();

}  // namespace restride_native

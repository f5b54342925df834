// NVIDIA's own libraries as rivals.
#pragma once

#include "native.hpp"

namespace restride_native {

/// `DeviceTransform` came with CUB 2.8, in CUDA 12.9.
bool has_cub_transform();

/// `cub::DeviceTransform` over dense arrays.
void cub_add(cudaStream_t stream, Type type, void* c, const void* a, const void* b,
             std::int64_t count);

/// Whether cuBLAS's `geam` can do this copy, or this add: a matrix of f32, f64 or complex elements
/// with a unit stride in every operand.
bool geam_serves(Type type, const Nest& nest, bool add);

/// `c = a + b`, or `c = a` if `b` is null.
void geam(cudaStream_t stream, Type type, void* c, const void* a, const void* b, const Nest& nest);

}  // namespace restride_native

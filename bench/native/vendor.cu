#include "vendor.hpp"

#include <cublas_v2.h>

#include <optional>
#include <string>

#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>
#define RESTRIDE_NATIVE_HAS_CUB 1
#else
#define RESTRIDE_NATIVE_HAS_CUB 0
#endif

#include "common.cuh"

namespace restride_native {

struct Sum {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return sum(a, b);
  }
};

bool has_cub_transform() { return RESTRIDE_NATIVE_HAS_CUB; }

#if RESTRIDE_NATIVE_HAS_CUB
void cub_add(cudaStream_t stream, Type type, void* c, const void* a, const void* b,
             std::int64_t count) {
  with_type(type, [&]<class T>(T) {
    const auto inputs = cuda::std::make_tuple(static_cast<const T*>(a), static_cast<const T*>(b));
    check(cub::DeviceTransform::Transform(inputs, static_cast<T*>(c), count, Sum{}, stream), "CUB");
  });
}
#else
void cub_add(cudaStream_t, Type, void*, const void*, const void*, std::int64_t) {
  throw std::runtime_error("this CUDA toolkit's CUB has no DeviceTransform");
}
#endif

namespace {

constexpr std::int64_t int_max = std::numeric_limits<int>::max();

struct Matrix {
  cublasOperation_t operation;
  int leading;
};

/// How cuBLAS sees an operand with these strides, if it can.
std::optional<Matrix> as_matrix(const Nest& nest, const std::int64_t* stride) {
  if (nest.rank == 1 && stride[0] == 1) return Matrix{CUBLAS_OP_N, int(nest.extent[0])};
  if (nest.rank != 2 || std::max(stride[0], stride[1]) > int_max) return {};
  if (stride[0] == 1) return Matrix{CUBLAS_OP_N, int(stride[1])};
  if (stride[1] == 1) return Matrix{CUBLAS_OP_T, int(stride[0])};
  return {};
}

void check_blas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

/// Made on first use, since loading cuBLAS's kernels takes a while, and kept until the exit.
cublasHandle_t handle_on(cudaStream_t stream) {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made;
    check_blas(cublasCreate(&made));
    return made;
  }();
  check_blas(cublasSetStream(handle, stream));
  return handle;
}

}  // namespace

bool geam_serves(Type type, const Nest& nest, bool add) {
  const bool blas_type =
      type == Type::f32 || type == Type::f64 || type == Type::c64 || type == Type::c128;
  return blas_type && nest.dst[0] == 1 && std::max(nest.extent[0], nest.extent[1]) <= int_max &&
         as_matrix(nest, nest.dst) && as_matrix(nest, nest.src) &&
         (!add || as_matrix(nest, nest.addend));
}

void geam(cudaStream_t stream, Type type, void* c, const void* a, const void* b, const Nest& nest) {
  const Matrix to = as_matrix(nest, nest.dst).value();
  const Matrix first = as_matrix(nest, nest.src).value();
  // With a factor of zero the second matrix is not read, and `c` may stand in for it.
  const Matrix second = b ? as_matrix(nest, nest.addend).value() : to;
  const auto call = [&]<class T>(auto function, T one) {
    const T beta = b ? one : T{};
    check_blas(function(handle_on(stream), first.operation, second.operation, int(nest.extent[0]),
                        nest.rank == 2 ? int(nest.extent[1]) : 1, &one, static_cast<const T*>(a),
                        first.leading, &beta, static_cast<const T*>(b ? b : c), second.leading,
                        static_cast<T*>(c), to.leading));
  };
  if (type == Type::f32) return call(cublasSgeam, 1.0F);
  if (type == Type::f64) return call(cublasDgeam, 1.0);
  if (type == Type::c64) return call(cublasCgeam, cuComplex{1, 0});
  call(cublasZgeam, cuDoubleComplex{1, 0});
}

}  // namespace restride_native

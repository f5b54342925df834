// The vocabulary that every part of the benchmark shares.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <native/nest.hpp>
#include <restride/array.hpp>

namespace restride::bench {

using restride_native::LaunchShape;
using restride_native::Nest;

enum class Place { host, device };

/// Queues one run of an operation.
using Task = std::function<void()>;

/// `dst = src`, `dst = src + addend`, or `dst = value`, which reads no array.
struct Operands {
  Array dst;
  Array src;
  std::optional<Array> addend = {};
  std::optional<double> value = {};
};

/// The operands' axes, sorted by the destination's stride and merged where they can be. The library
/// is never given this: it is for the native oracles and the rivals. Throws `std::logic_error` past
/// `restride_native::max_rank`.
Nest nest_of(const Operands& operands);

/// Whether the operands have a nest, and it is one run of elements in each.
bool is_flat(const Operands& operands);

std::int64_t element_count(const Array& array);

/// Whether the array has a factor, or is complex and conjugated.
bool is_scaled_or_conjugated(const Array& array);

/// Whether the native CUDA oracles know the operation, its types and its rank.
bool native_serves(const Operands& operands);

/// Whether the native kernels and the plain loops have arithmetic on the type.
bool has_native_type(Dtype dtype);
restride_native::Type native_type(Dtype dtype);

}  // namespace restride::bench

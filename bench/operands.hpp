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

/// `dst = src`, or `dst = src + addend`.
struct Operands {
  Array dst;
  Array src;
  std::optional<Array> addend = {};
};

/// The operands' axes, sorted by the destination's stride and merged where they can be. The library
/// is never given this: it is for the native oracles and the rivals.
Nest nest_of(const Operands& operands);

/// Whether every operand is one run of elements, in the same order.
bool is_flat(const Operands& operands);

std::int64_t element_count(const Array& array);

/// Whether the native CUDA oracles know the operation, its types and its rank.
bool native_serves(const Operands& operands);

/// The type must be neither `u8` nor `opaque`.
restride_native::Type native_type(Dtype dtype);

}  // namespace restride::bench

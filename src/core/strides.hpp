// An Array's geometry in bytes.
#pragma once

#include <algorithm>
#include <cstdint>

#include <restride/array.hpp>

namespace restride::detail {

inline bool is_empty(const Array& array) {
  return std::count(array.extents.begin(), array.extents.begin() + array.rank, 0) > 0;
}

inline std::int64_t element_count(const Array& array) {
  if (is_empty(array)) return 0;
  std::int64_t count = 1;
  for (int axis = 0; axis < array.rank; ++axis) count *= array.extents[axis];
  return count;
}

inline std::int64_t element_bytes(const Array& array) {
  return static_cast<std::int64_t>(array.element_size);
}

inline std::int64_t stride_unit(const Array& array) {
  return static_cast<std::int64_t>(array.stride_unit > 0 ? array.stride_unit : array.element_size);
}

/// Zero along an axis that is never stepped along, whose stride may be any number.
inline std::int64_t byte_stride(const Array& array, int axis) {
  return array.extents[axis] > 1 ? array.strides[axis] * stride_unit(array) : 0;
}

/// Whether its values are other than its elements.
inline bool is_scaled(const Array& array) {
  return array.factor != 1.0 || (array.conjugate && is_complex(array.dtype));
}

}  // namespace restride::detail

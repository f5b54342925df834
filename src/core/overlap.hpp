// Decides exactly whether strided arrays share bytes, so that interleaved ones are accepted.
#pragma once

#include <restride/array.hpp>

namespace restride::detail {

/// Zero along an axis that is never stepped along, whose stride may be any number.
inline std::int64_t byte_stride(const Array& array, int axis) {
  return array.extents[axis] > 1
             ? array.strides[axis] * static_cast<std::int64_t>(array.element_size)
             : 0;
}

/// The question is NP-hard in general. Strides that no View has can exhaust the search.
enum class Overlap { no, yes, undecided };

/// Both take valid arrays that are not empty.
Overlap overlap(const Array& a, const Array& b);
Overlap self_overlap(const Array& array);

/// The same elements at the same indices.
bool identical(const Array& a, const Array& b);

}  // namespace restride::detail
